#include "slide_batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sclpp/io/output_group.hpp"
#include "sclpp/io/slide_file.hpp"

namespace sclpp::cli {
namespace {

/// Libraries name the file in most messages.
std::string naming(const Path& slide, std::string_view message) {
  return message.find(slide.string()) != std::string_view::npos
             ? std::string(message)
             : fmt::format("{}: {}", slide.string(), message);
}

void add_result(Report& report, const Path& slide, const io::SlideSummary& summary, bool was_done,
                double seconds) {
  report.json["slides"].push_back({{"slide", slide.string()},
                                   {"status", was_done ? "already done" : "done"},
                                   {"name", summary.name},
                                   {"nuclei", summary.nuclei},
                                   {"mpp", summary.mpp},
                                   {"mpp_source", summary.mpp_source},
                                   {"files", summary.files},
                                   {"seconds", seconds}});
  std::string found = fmt::format("{} nuclei", summary.nuclei);
  if (!summary.measures.empty()) {
    Json& measures = report.json["slides"].back()["measures"];
    for (const NamedMeasure<Tissue>& measure : slide_measures()) {
      const std::string name(measure.name);
      const std::optional<double> value =
          summary.measures.contains(name) ? summary.measures.at(name) : std::nullopt;
      measures[name] = !value ? Json() : measure.decimals == 0 ? Json(std::llround(*value)) : Json(*value);
    }
    found = fmt::format("{} glands, {} µm of surface and {}", measures["glands"].dump(),
                        measures["surface_length_um"].dump(), found);
  }
  report.text +=
      fmt::format("{}: {} at {:g} µm a pixel{}, as {}.*, {}\n", slide.string(), found, summary.mpp,
                  summary.mpp_source == "assumed" ? " (assumed)" : "", summary.name,
                  was_done ? "already done (--force does it again)" : fmt::format("{:.2f} s", seconds));
}

}  // namespace

void SlideBatchJob::add_options(Command& command) {
  command.option("IN", inputs_, "Whole slides, or PNG, JPEG or TIFF images").called("FILE");
  command.option("--out", output_, "The folder for the results").required().called("DIR");
  command.option("--params", list_, "A CSV with a row of settings for each slide");
  command.option("--db", database_path_, "An SQLite file that gets the results too");
  command.option("--region", defaults_.region, "X,Y,WIDTH,HEIGHT in pixels, or GeoJSON from QuPath")
      .not_empty();
  for (const io::NumberSetting& setting : io::number_settings) {
    std::string name = fmt::format("--{}", setting.name);
    std::ranges::replace(name, '_', '-');
    command.option(name, defaults_.*setting.value, std::string(setting.help))
        .within(setting.low, setting.high);
  }
  command.option("--tile", tile_, "The side of a tile in pixels; the result is the same").within(64, 16384);
  command.flag("--force", force_, "Do finished slides again");
}

std::vector<io::SlideEntry> SlideBatchJob::list_entries() const {
  if (inputs_.empty() && list_.empty()) throw UsageError("give one or more slides, or --params");
  try {
    io::options_of(defaults_);
  } catch (const Error& error) {
    if (std::filesystem::path(defaults_.region).extension().string().ends_with("json")) throw;
    throw UsageError(error.what());
  }
  const std::vector<Path> inputs(inputs_.begin(), inputs_.end());
  if (!list_.empty()) {
    const io::SlideList list = io::read_slide_list(list_, defaults_, inputs);
    for (const std::string& column : list.ignored_columns)
      fmt::print(stderr, "sclpp: {}: the column \"{}\" is no setting, and is ignored\n", list_.string(),
                 column);
    return list.entries;
  }
  std::vector<io::SlideEntry> entries;
  entries.reserve(inputs.size());
  for (const Path& input : inputs) entries.push_back({.slide = input, .settings = defaults_});
  return entries;
}

void SlideBatchJob::start_device(double pixels) {
  device_ = std::async(std::launch::async, [this, pixels] { return open_device(nuclei_cost(pixels)); });
}

void SlideBatchJob::process(const io::SlideEntry& entry, const NucleiOptions& options,
                            io::SlideSummary& summary, std::size_t slides_left) {
  const std::shared_ptr<const Slide> slide = io::open_slide(entry.slide, threads());
  const SlideDescription& about = slide->description();
  const Box whole{0, 0, static_cast<double>(about.width), static_cast<double>(about.height)};
  if (options.region && !options.region->may_meet(whole))
    fail("the region lies outside the slide's {}x{} pixels", about.width, about.height);
  if (!options.microns_per_pixel && !about.microns_per_pixel) {
    fmt::print(stderr,
               "sclpp: {} does not give its scale, so {} µm a pixel (40x) is assumed; --mpp sets it\n",
               entry.slide.string(), assumed_microns_per_pixel);
  }

  // A slide too small for a GPU may be followed by a large one.
  if (device_names().empty() && (!device_.valid() || device_.get().description().api == Api::cpu)) {
    const Box box = options.region ? options.region->bounds() : whole;
    start_device(std::min(box.right - box.left, whole.right) * std::min(box.bottom - box.top, whole.bottom) *
                 static_cast<double>(slides_left));
  }

  const NucleusMethod method = plan_nuclei(*slide, options, threads());
  summary.describe(about, entry.settings, method);
  const std::unique_ptr<io::NucleusWriter> rows = database_ ? database_->open_writer(summary) : nullptr;
  io::OutputGroup outputs;
  folder_->reserve(summary);
  analyse({.slide = *slide,
           .method = method,
           .device = {device_, threads()},
           .scan = {.region = options.region ? &*options.region : nullptr,
                    .tile = tile_,
                    .progress = progress_bar(summary.name)},
           .prefix = folder_->prefix(summary.name),
           .rows = rows.get(),
           .summary = summary});
  folder_->settle_earlier_files(summary, outputs);
  summary.complete = true;
  folder_->store(summary);
  outputs.commit([&] {
    if (rows) rows->commit();
  });
}

Report SlideBatchJob::run() {
  const std::vector<io::SlideEntry> entries = list_entries();
  if (!device_names().empty()) start_device(0);
  std::vector<Path> inputs{list_, database_path_};
  for (const io::SlideEntry& entry : entries)
    inputs.insert(inputs.end(), {entry.slide, entry.settings.region});
  folder_.emplace(output_, inputs, command_name(), output_kinds());
  if (!database_path_.empty()) {
    database_.emplace(database_path_, [this] {
      fmt::print(stderr, "sclpp: waiting for another program to let go of {}\n", database_path_.string());
    });
  }

  Report report{{{"slides", Json::array()}}, {}};
  std::size_t failures = 0;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const io::SlideEntry& entry = entries[index];
    if (folder_->is_own_output(entry.slide)) {
      report.json["passed_over"].push_back(entry.slide.string());
      report.text += fmt::format("{}: passed over, as an earlier run's output\n", entry.slide.string());
      continue;
    }
    const auto start = std::chrono::steady_clock::now();
    try {
      const NucleiOptions options = io::options_of(entry.settings);
      std::optional<io::SlideSummary> summary = folder_->claim(entry, options);
      if (!summary) continue;
      const std::string wanted = entry.name.empty() ? entry.slide.stem().string() : entry.name;
      if (summary->name != wanted) {
        report.text +=
            fmt::format("{}: the name {} is taken, by another slide or by files that sclpp did not write\n",
                        entry.slide.string(), wanted);
      }
      const std::optional<io::SlideSummary> earlier = folder_->finished(*summary);
      const bool was_done = !force_ && earlier && (!database_ || database_->holds(*summary));
      if (!was_done) process(entry, options, *summary, entries.size() - index);
      add_result(report, entry.slide, was_done ? *earlier : *summary, was_done,
                 std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    } catch (const std::exception& error) {
      // A missing device is no fault of this slide, and ends the batch.
      if (device_.valid()) device_.get();
      const std::string message = naming(entry.slide, error.what());
      fmt::print(stderr, "sclpp: {}\n", message);
      report.json["slides"].push_back(
          {{"slide", entry.slide.string()}, {"status", "failed"}, {"error", message}});
      ++failures;
    }
    print_so_far(report);
  }
  if (device_.valid()) add_device(report, device_.get());
  if (failures > 0)
    report.json["error"] = report.failure = fmt::format("{} of {} slides failed", failures, entries.size());
  return report;
}

}  // namespace sclpp::cli
