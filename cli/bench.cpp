#include <fmt/format.h>

#include "commands.hpp"
#include "sclpp/bench.hpp"
#include "sclpp/io/image_file.hpp"
#include "sclpp/io/table_file.hpp"
#include "volume_options.hpp"

namespace sclpp::cli {
namespace {

std::string readable(double seconds) {
  if (seconds < 1e-3) return fmt::format("{:.2f} µs", seconds * 1e6);
  return seconds < 1 ? fmt::format("{:.3f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

TrainingSet training_set_of(const Table& table) {
  const TextColumn labels = table.labels.value_or(TextColumn());
  if (std::ranges::count(labels.indices, TextColumn::missing) > 0)
    fail("every row of the table needs a label");
  TrainingSet set;
  set.samples = table.samples;
  set.classes.assign(labels.indices.begin(), labels.indices.end());
  set.class_count = labels.texts.size();
  return set;
}

class BenchJob final : public Job {
  void add_options(Command& command) override {
    command.option("NAME", names_,
                   fmt::format("Some of {}; all by default", fmt::join(bench::case_names(), ", ")));
    command.option("--scale", setup_.scale, "Times the usual amount of data").within(1e-4, 100);
    command.option("--scan", scan_, "DATA LABELS: a scan to resample in place of the phantom")
        .values(2, 2)
        .called("FILE");
    command.option("--tissue", tissue_, "H&E pictures to tile in place of the phantom").called("FILE");
    command.option("--table", table_, "A table for the forest, in place of the generated one");
    command.option("--classes", setup_.classes, "Of the scan; any further ones are merged into the last")
        .within(2, most_classes);
  }

  Report run() override {
    const std::vector<std::string> known = bench::case_names();
    for (const std::string& name : names_) {
      if (std::ranges::find(known, name) == known.end()) {
        throw UsageError(fmt::format("'{}' is not one of {}", name, fmt::join(known, ", ")));
      }
    }
    open_devices();
    setup_.threads = threads();
    setup_.seed = seed();
    for (const std::string& file : tissue_) setup_.tissue.push_back(to_rgb8(io::read_image(file)));
    if (!table_.empty()) setup_.table = training_set_of(io::read_table(table_).table);
    if (!scan_.empty()) {
      setup_.scan.emplace().scan = VolumeReader().scan(scan_[0], threads());
      setup_.scan->labels = VolumeReader().labels(scan_[1], threads());
    }

    Report report{{{"devices", Json::object()}, {"results", Json::array()}}, {}};
    for (const Device& device : setup_.devices) {
      const DeviceDescription& about = device.description();
      report.json["devices"][about.id()] = about.name;
      report.text += fmt::format("{}: {}, {}\n", about.id(), about.name, about.details);
    }
    for (const std::string& name : names_.empty() ? known : names_)
      add_case(report, name, bench::run_case(name, setup_));
    return report;
  }

  void open_devices() {
    std::vector<std::string> names = device_names();
    for (const DeviceDescription& device :
         names.empty() ? list_devices() : std::vector<DeviceDescription>{}) {
      if (device.problem.empty()) names.push_back(device.id());
    }
    for (const std::string& name : names)
      setup_.devices.push_back(Device::open(name, {.threads = threads()}));
  }

  static void add_case(Report& report, const std::string& name, const bench::Results& results) {
    std::vector<std::vector<std::string>> rows{{"", "device", "median", "spread", "GB/s", "speed-up"}};
    for (const bench::Result& result : results.rows) {
      const bench::Timing& timing = result.timing;
      Json entry{{"case", name},
                 {"input", results.input},
                 {"what", result.what},
                 {"device", result.device},
                 {"seconds", timing.median},
                 {"spread", timing.spread},
                 {"runs", timing.runs}};
      std::vector<std::string>& row = rows.emplace_back();
      row = {result.what,
             result.device,
             readable(timing.median),
             timing.runs > 1 ? fmt::format("{:.0f}%", 100 * timing.spread / timing.median) : "",
             "",
             ""};
      if (result.bytes > 0) {
        entry["bytes"] = result.bytes;
        row[4] = fmt::format("{:.1f}", result.bytes / timing.median / 1e9);
      }
      if (result.baseline > 0) {
        entry["speed_up"] = result.baseline / timing.median;
        row[5] = fmt::format("{:.2f}x", result.baseline / timing.median);
      }
      report.json["results"].push_back(entry);
    }
    report.text += fmt::format(
        "\n{}: {}\n{}", name, results.input,
        results.rows.empty() ? "skipped: it does not apply to these devices\n" : format_table(rows, 2));
  }

  std::vector<std::string> names_;
  std::vector<std::string> scan_;
  std::vector<std::string> tissue_;
  Path table_;
  bench::Setup setup_;
};

}  // namespace

void add_bench(Command program) {
  Job::attach(program.command("bench", "Time the devices, every one by default"),
              std::make_shared<BenchJob>());
}

}  // namespace sclpp::cli
