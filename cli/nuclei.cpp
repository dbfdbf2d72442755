#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "commands.hpp"
#include "slide_batch.hpp"

namespace sclpp::cli {
namespace {

/// Both commands: tissue is nuclei with another scan, and more outputs.
class NucleiJob final : public SlideBatchJob {
 public:
  explicit NucleiJob(bool with_tissue)
      : with_tissue_(with_tissue),
        names_(std::span<const std::string_view>(io::nucleus_output_names)
                   .first(with_tissue ? io::nucleus_output_names.size()
                                      : static_cast<std::size_t>(io::NucleusOutput::glands))) {
    for (std::size_t kind = 0; kind < names_.size(); ++kind)
      outputs_.insert(static_cast<io::NucleusOutput>(kind));
  }

 private:
  [[nodiscard]] std::string command_name() const override { return with_tissue_ ? "tissue" : "nuclei"; }

  void add_options(Command& command) override {
    SlideBatchJob::add_options(command);
    const auto parse_outputs = [this](const std::string& text) {
      std::istringstream words(text + ",");
      outputs_.clear();
      for (std::string word; std::getline(words, word, ',');) {
        const auto found = std::ranges::find(names_, word);
        if (found == names_.end())
          throw UsageError(fmt::format("'{}' is not one of {}", word, fmt::join(names_, ", ")));
        outputs_.insert(static_cast<io::NucleusOutput>(found - names_.begin()));
      }
    };
    command.parsed("--outputs", parse_outputs, "The files to write; all by default")
        .called(fmt::format("{}", fmt::join(names_, ",")));
  }

  [[nodiscard]] std::vector<std::string> output_kinds() const override {
    std::vector<std::string> kinds;
    for (const io::NucleusOutput kind : outputs_)
      kinds.emplace_back(io::nucleus_output_names[static_cast<std::size_t>(kind)]);
    return kinds;
  }

  void analyse(SlideWork work) const override {
    const io::NucleusFileOptions files{work.prefix,      work.slide, work.method.sizes.microns_per_pixel,
                                       work.scan.region, threads(),  with_tissue_};
    std::vector<std::unique_ptr<io::NucleusWriter>> writers;
    for (const io::NucleusOutput kind : outputs_) writers.push_back(io::open_nucleus_writer(kind, files));

    work.scan.pixels = outputs_ != std::set{io::NucleusOutput::csv};
    const auto take = [&](const NucleusBand& band) {
      for (const auto& writer : writers) writer->add(band);
      if (work.rows != nullptr) work.rows->add(band);
      work.summary.nuclei += static_cast<std::int64_t>(band.nuclei.size());
    };
    if (with_tissue_) {
      const Tissue tissue = scan_tissue(work.device, work.slide,
                                        plan_tissue(work.slide, work.method, threads()), take, work.scan);
      for (const auto& writer : writers) writer->add_tissue(tissue);
      if (work.rows != nullptr) work.rows->add_tissue(tissue);
      work.summary.describe(tissue);
    } else {
      scan_nuclei(work.device, work.slide, work.method, take, work.scan);
    }

    const std::vector<std::string> kinds = output_kinds();
    for (std::size_t index = 0; index < kinds.size(); ++index)
      work.summary.files[kinds[index]] = writers[index]->commit().filename();
  }

  bool with_tissue_;
  std::span<const std::string_view> names_;
  std::set<io::NucleusOutput> outputs_;
};

}  // namespace

void add_nuclei(Command program) {
  Job::attach(program.command("nuclei", "Find and measure the nuclei of H&E slides"),
              std::make_shared<NucleiJob>(false));
  Job::attach(
      program.command("tissue", "Find and measure the glands, surface and nuclei of H&E slides of colon"),
      std::make_shared<NucleiJob>(true));
}

}  // namespace sclpp::cli
