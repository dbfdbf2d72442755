#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "commands.hpp"
#include "slide_batch.hpp"

namespace sclpp::cli {
namespace {

class NucleiJob final : public SlideBatchJob {
  void add_options(Command& command) override {
    SlideBatchJob::add_options(command);
    const auto parse_outputs = [this](const std::string& text) {
      std::istringstream words(text + ",");
      outputs_.clear();
      for (std::string word; std::getline(words, word, ',');) {
        const auto* found = std::ranges::find(io::nucleus_output_names, word);
        if (found == io::nucleus_output_names.end())
          throw UsageError(
              fmt::format("'{}' is not one of {}", word, fmt::join(io::nucleus_output_names, ", ")));
        outputs_.insert(static_cast<io::NucleusOutput>(found - io::nucleus_output_names.begin()));
      }
    };
    command.parsed("--outputs", parse_outputs, "The files to write; all by default")
        .called("csv,labels,geojson,overlay");
  }

  [[nodiscard]] std::vector<std::string> output_kinds() const override {
    std::vector<std::string> kinds;
    for (const io::NucleusOutput kind : outputs_)
      kinds.emplace_back(io::nucleus_output_names[static_cast<std::size_t>(kind)]);
    return kinds;
  }

  void analyse(SlideWork work) const override {
    const io::NucleusFileOptions files{work.prefix, work.slide, work.method.sizes.microns_per_pixel,
                                       work.scan.region, threads()};
    std::vector<std::unique_ptr<io::NucleusWriter>> writers;
    for (const io::NucleusOutput kind : outputs_) writers.push_back(io::open_nucleus_writer(kind, files));
    if (work.database != nullptr) writers.push_back(work.database->open_writer(work.summary));

    work.scan.pixels = outputs_ != std::set{io::NucleusOutput::csv};
    const auto take = [&](const NucleusBand& band) {
      for (const auto& writer : writers) writer->add(band);
      work.summary.nuclei += static_cast<std::int64_t>(band.nuclei.size());
    };
    scan_nuclei(work.device, work.slide, work.method, take, work.scan);

    work.before_commit();
    // The overlay goes first: it reads the slide again, which may yet fail.
    const std::vector<std::string> kinds = output_kinds();
    for (std::size_t index = kinds.size(); index-- > 0;)
      work.summary.files[kinds[index]] = writers[index]->commit().filename();
    if (work.database != nullptr) writers.back()->commit();
  }

  std::set<io::NucleusOutput> outputs_{io::NucleusOutput::csv, io::NucleusOutput::labels,
                                       io::NucleusOutput::geojson, io::NucleusOutput::overlay};
};

}  // namespace

void add_nuclei(Command program) {
  Job::attach(program.command("nuclei", "Find and measure the nuclei of H&E slides"),
              std::make_shared<NucleiJob>());
}

}  // namespace sclpp::cli
