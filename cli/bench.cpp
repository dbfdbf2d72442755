#include <fmt/format.h>

#include <charconv>

#include "bench_report.hpp"
#include "commands.hpp"
#include "cube_options.hpp"
#include "sclpp/io/image_file.hpp"
#include "sclpp/io/output_file.hpp"
#include "sclpp/io/table_file.hpp"
#include "volume_options.hpp"

namespace sclpp::cli {
namespace {

bench::Size size_called(const std::string& name) {
  const std::array<bench::Size, 4> named{{{"small", 0.01}, {"usual", 1}, {"large", 10}, {"own", 0}}};
  if (const auto* found = std::ranges::find(named, name, &bench::Size::name); found != named.end())
    return *found;
  double scale = 0;
  const auto parsed = std::from_chars(name.data(), name.data() + name.size(), scale);
  if (parsed.ptr != name.data() + name.size() || !(scale >= 1e-4 && scale <= 100))
    throw UsageError(
        fmt::format("the size '{}' is not small, usual, large, own or a factor from 0.0001 to 100", name));
  return {fmt::format("{}x", scale), scale};
}

TrainingSet training_set_of(const Table& table) {
  const TextColumn labels = table.labels.value_or(TextColumn());
  if (std::ranges::count(labels.indices, TextColumn::missing) > 0)
    fail("every row of the table needs a label");
  if (labels.texts.size() > most_classes)
    fail("the table has {} classes, past the limit of {}", labels.texts.size(), most_classes);
  TrainingSet set;
  set.samples = table.samples;
  set.classes.assign(labels.indices.begin(), labels.indices.end());
  set.class_count = labels.texts.size();
  return set;
}

class BenchJob final : public Job {
  void add_options(Command& command) override {
    plan_.seconds = 100;
    command.option("NAME", plan_.names,
                   fmt::format("Some of {}, or their first words. By default all but launch and transfer",
                               fmt::join(bench::algorithm_names(), ", ")));
    command
        .option("--size", sizes_,
                "small, usual, large (10 times), own, or a factor. By default the first three, or own with a "
                "file")
        .list();
    command.option("--seconds", plan_.seconds, "Leave out what would not fit in this time; 0 is no limit")
        .within(0, 1e6);
    command.flag("--shapes", plan_.shapes, "Add shapes of input that the code was not tuned on");
    command.flag("--stages", plan_.stages, "Add the parts of each algorithm, and plain ways to do the same");
    command.flag("--together", together_, "Add the named devices working together");
    command.option("--svg", chart_, "Draw a chart");
    command.option("--image", images_, "Your picture to blur, or H&E pictures to segment").called("FILE");
    command.option("--scan", scan_, "DATA LABELS: your scan").values(2, 2).called("FILE");
    command.option("--cube", cube_, "DATA LABELS: your cube").values(2, 2).called("FILE");
    command.option("--table", table_, "Your table, with the label last");
  }

  Report run() override {
    if (!chart_.empty() && chart_.extension() != ".svg" && chart_.extension() != ".SVG")
      throw UsageError("--svg: the name must end in .svg");
    complete_plan();
    read_inputs();
    const std::vector<bench::Target> targets = bench::find_targets(plan_);
    Report report;
    add_targets(report, targets);
    std::vector<bench::Group> groups;
    bench::run(plan_, targets, [&](const bench::Group& group) {
      add_group(report, groups.emplace_back(group));
      print_so_far(report);
    });
    if (groups.empty()) throw UsageError("none of these algorithms has a file to take at its own size");
    if (!chart_.empty()) {
      io::OutputFile file(chart_);
      file.write(bench::svg_chart(groups));
      file.commit();
    }
    return report;
  }

  void complete_plan() {
    for (const std::string& name : plan_.names) {
      if (!bench::is_known_name(name))
        throw UsageError(
            fmt::format("'{}' is not one of {}", name, fmt::join(bench::algorithm_names(), ", ")));
    }
    const bool cannot_be_resized = !table_.empty() || !cube_.empty();
    if (sizes_.empty()) {
      const bool has_files = cannot_be_resized || !scan_.empty() || !images_.empty();
      sizes_ =
          has_files ? std::vector<std::string>{"own"} : std::vector<std::string>{"small", "usual", "large"};
    }
    for (const std::string& name : sizes_) {
      if (plan_.sizes.emplace_back(size_called(name)).scale != 0 && cannot_be_resized)
        throw UsageError("a table or a cube is timed at its own size");
    }
    plan_.devices = device_names();
    if (together_ && plan_.devices.size() < 2) throw UsageError("--together needs a list in --device");
    if (together_) plan_.devices.push_back(fmt::format("{}", fmt::join(device_names(), ",")));
    plan_.threads = threads();
    plan_.seed = seed();
  }

  void read_inputs() {
    bench::Inputs& inputs = plan_.inputs;
    JobFiles files;
    for (const auto* names : {&images_, &scan_}) files.add_inputs({names->begin(), names->end()});
    files.add_inputs({table_});
    for (const std::string& file : images_) inputs.images.push_back(io::read_image(file));
    if (!table_.empty()) inputs.table = training_set_of(io::read_table(table_).table);
    if (!scan_.empty()) {
      inputs.scan.emplace().scan = VolumeReader().scan(scan_[0], threads());
      inputs.scan->labels = VolumeReader().labels(scan_[1], threads());
      check_same_grid(inputs.scan->scan.shape, inputs.scan->scan.geometry, inputs.scan->labels);
    }
    if (!cube_.empty()) {
      io::LabelImage labels = io::read_label_image(cube_[1]);
      files.add_inputs(labels.files);
      inputs.cube.emplace().raw.cube = loaded(CubeReader().open(cube_[0], files, threads()).raw.cube);
      inputs.cube->ids = std::move(labels.ids);
    }
    if (!chart_.empty()) files.add_outputs({chart_});
  }

  bench::Plan plan_;
  std::vector<std::string> sizes_;
  bool together_ = false;
  Path chart_;
  std::vector<std::string> images_;
  std::vector<std::string> scan_;
  std::vector<std::string> cube_;
  Path table_;
};

}  // namespace

void add_bench(Command program) {
  Job::attach(program.command("bench", "Compare the devices, every one by default"),
              std::make_shared<BenchJob>());
}

}  // namespace sclpp::cli
