#include <fmt/core.h>

#include "classifier_options.hpp"
#include "commands.hpp"
#include "cube_options.hpp"
#include "model_report.hpp"
#include "scan_options.hpp"
#include "sclpp/io/model_file.hpp"

namespace sclpp::cli {
namespace {

/// What train and evaluate share: the labelled cubes and how to learn from them.
class LearningJob : public Job {
 protected:
  void add_options(Command& command) override {
    scans_.add_options(command, cube_help,
                       "Several cubes: a CSV file with the columns data, labels, group, white and dark");
    command.option("--label-variable", label_variable_, "Which array of a MAT file is the labels")
        .called("NAME");
    command.option("--sample", options_.sample, "Share of each class to train on: 1, or 0.05 when sampling")
        .within(1e-9, 1);
    command.flag("--any-scale", options_.any_scale, "Let the model take values of any size");
    looks_.add_options(command);
    reader_.add_options(command);
    add_preparation_options(command, options_.preparation);
    options_.classifier.method = Method::svm;
    add_classifier_options(command, options_.classifier);
  }

  [[nodiscard]] std::vector<io::ScanEntry> entries() const { return scans_.entries(); }

  std::vector<LabelledCube> open(const std::vector<io::ScanEntry>& entries, JobFiles& files) {
    files.add_inputs({scans_.list()});
    looks_.check(files);
    std::vector<LabelledCube> cubes;
    for (const io::ScanEntry& entry : entries) {
      const cube::RawCube raw = reader_.open(entry, files, threads()).raw;
      io::LabelImage labels =
          io::read_label_image(entry.labels, {label_variable_, "--label-variable", {}, threads()});
      files.add_inputs(labels.files);
      const CubeShape& shape = raw.cube.shape;
      if (labels.shape.lines != shape.lines || labels.shape.samples != shape.samples) {
        fail("{} has {} lines of {} samples, but {} has {} of {}", entry.labels.string(), labels.shape.lines,
             labels.shape.samples, entry.data.string(), shape.lines, shape.samples);
      }
      add_names(entry.labels, labels);
      cubes.push_back({raw, std::move(labels.ids)});
    }
    return cubes;
  }

  [[nodiscard]] CubeTrainOptions options() const {
    CubeTrainOptions seeded = options_;
    seeded.classifier.seed = seed();
    return seeded;
  }

  [[nodiscard]] Device device_for(const std::vector<LabelledCube>& cubes, double default_sample) const {
    double rows = 0;
    for (const LabelledCube& cube : cubes)
      rows += static_cast<double>(std::ssize(cube.ids) - std::ranges::count(cube.ids, 0));
    return open_device(
        training_cost(static_cast<std::size_t>(rows * options_.sample.value_or(default_sample)),
                      cubes[0].raw.cube.shape.bands, options_.classifier));
  }

  void name_classes(std::span<ClassInfo> classes) const {
    names_.name(classes);
    looks_.apply(classes);
  }

 private:
  /// Label files that number their classes differently would be mixed up without a word.
  void add_names(const Path& path, const io::LabelImage& labels) {
    labels.check_same_ids(names_);
    for (const auto& [id, named] : labels.classes) {
      if (id == 0 || std::ranges::find(labels.ids, id) == labels.ids.end()) continue;
      const std::string& kept = names_.classes.emplace(id, named).first->second.name;
      if (!kept.empty() && !named.name.empty() && kept != named.name) {
        fmt::print(
            stderr,
            "sclpp: class {} is \"{}\" in {}, but \"{}\" in an earlier label file; they are taken as one\n",
            id, named.name, path.string(), kept);
      }
    }
  }

  ScanOptions scans_;
  std::string label_variable_;
  CubeTrainOptions options_;
  CubeReader reader_;
  ClassLooks looks_;
  io::LabelImage names_;
};

class TrainJob final : public LearningJob {
  void add_options(Command& command) override {
    LearningJob::add_options(command);
    command.option("--model", model_, "Where to write the model").required();
  }

  Report run() override {
    Stopwatch stopwatch;
    JobFiles files;
    const std::vector<LabelledCube> cubes = open(entries(), files);
    files.add_outputs({model_});
    check_model_output(model_, {});
    stopwatch.lap("open");
    const Device device = device_for(cubes, 1);
    stopwatch.lap("start");
    CubeModel model = train_cube(device, cubes, options(), progress_bar("training"));
    stopwatch.lap("train");
    name_classes(model.classes);
    io::write_model(model_, model);
    Report report = describe_model(model);
    add_device(report, device);
    stopwatch.add_to(report);
    return report;
  }

  Path model_;
};

class EvaluateJob final : public LearningJob {
  void add_options(Command& command) override {
    LearningJob::add_options(command);
    protocol_.add_options(command);
    add_filter_options(command, filter_);
  }

  Report run() override {
    Stopwatch stopwatch;
    JobFiles files;
    std::vector<io::ScanEntry> list = entries();
    const Protocol protocol = protocol_.plan(list, Protocol::Scheme::sampling);
    const std::vector<LabelledCube> cubes = open(list, files);
    stopwatch.lap("open");
    const Device device = device_for(cubes, protocol.scheme == Protocol::Scheme::sampling ? 0.05 : 1);
    stopwatch.lap("start");
    CubeEvaluation evaluation =
        evaluate_cube(device, cubes, protocol, options(), filter_, progress_bar("evaluating"));
    stopwatch.lap("evaluate");
    name_classes(evaluation.filtered.classes);
    name_classes(evaluation.unfiltered.classes);

    const Report unfiltered = describe_evaluation(evaluation.unfiltered);
    Report report = describe_evaluation(evaluation.filtered);
    report.json["unfiltered"] = unfiltered.json;
    report.text =
        fmt::format("Without the filter\n\n{}\nWith the filter\n\n{}\n", unfiltered.text, report.text);
    add_device(report, device);
    stopwatch.add_to(report);
    return report;
  }

  ScanProtocol protocol_;
  cube::FilterOptions filter_;
};

}  // namespace

void add_cube_training(Command cube) {
  Job::attach(cube.command("train", "Learn from labelled cubes"), std::make_shared<TrainJob>());
  Job::attach(cube.command("evaluate", "Train, and score on what was left out, with and without the filter"),
              std::make_shared<EvaluateJob>());
}

}  // namespace sclpp::cli
