#include <fmt/core.h>

#include "classifier_options.hpp"
#include "commands.hpp"
#include "model_report.hpp"
#include "scan_options.hpp"
#include "sclpp/io/class_file.hpp"
#include "sclpp/io/model_file.hpp"
#include "volume_options.hpp"

namespace sclpp::cli {
namespace {

/// What train and evaluate share: the labelled scans and how to learn from them.
class LearningJob : public Job {
 protected:
  void add_options(Command& command) override {
    scans_.add_options(command, "A scan",
                       "Several scans: a CSV file with the columns data, labels and group");
    command
        .option("--sample", options_.sample, "Share of each class to train on: 0.05, or 1 with --unlabelled")
        .within(1e-9, 1);
    command.option("--unlabelled", options_.unlabelled, "The id of voxels without a label").called("ID");
    command.option("--classes", class_file_, "A JSON file of class names and colours");
    command.choice<Intensity>("--intensity", options_.intensity, intensity_names,
                              "Use values as they are, or scale each scan; by default hu for CT");
    add_classifier_options(command, options_.classifier);
    reader_.add_options(command);
  }

  [[nodiscard]] std::vector<io::ScanEntry> entries() const { return scans_.entries(); }

  [[nodiscard]] std::vector<Path> inputs(const std::vector<io::ScanEntry>& scans) const {
    std::vector<Path> paths{scans_.list(), class_file_};
    for (const io::ScanEntry& entry : scans) paths.insert(paths.end(), {entry.data, entry.labels});
    return paths;
  }

  [[nodiscard]] std::vector<LabelledScan> read(const std::vector<io::ScanEntry>& entries) const {
    name_classes({});  // so that a fault in that file shows before the work
    std::vector<LabelledScan> scans;
    for (const io::ScanEntry& entry : entries) {
      LabelledScan& pair = scans.emplace_back();
      pair.scan = reader_.placed_scan(entry.data, threads());
      pair.labels = reader_.labels(entry.labels, threads());
      try {
        check_same_grid(pair.scan.shape, pair.scan.geometry, pair.labels);
      } catch (const Error& error) {
        fail("{} does not fit {}: {}", entry.labels.string(), entry.data.string(), error.what());
      }
    }
    return scans;
  }

  [[nodiscard]] VolumeTrainOptions options() const {
    VolumeTrainOptions seeded = options_;
    seeded.classifier.seed = seed();
    return seeded;
  }

  void name_classes(std::span<ClassInfo> classes) const {
    if (!class_file_.empty()) io::read_class_names(class_file_, classes);
  }

 private:
  ScanOptions scans_;
  Path class_file_;
  VolumeTrainOptions options_;
  VolumeReader reader_;
};

class TrainJob final : public LearningJob {
  void add_options(Command& command) override {
    LearningJob::add_options(command);
    command.option("--model", model_, "Where to write the model").required();
  }

  Report run() override {
    Stopwatch stopwatch;
    const std::vector<io::ScanEntry> list = entries();
    check_model_output(model_, inputs(list));
    const std::vector<LabelledScan> scans = read(list);
    stopwatch.lap("read");
    const Device device = open_device(training_cost(scans, options()));
    stopwatch.lap("start");
    VolumeModel model = train_volume(device, scans, options(), progress_bar("training"));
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
    add_decoding_option(command, decoding_);
  }

  Report run() override {
    check_decoding(decoding_, options().classifier.method);
    std::vector<io::ScanEntry> list = entries();
    // If all the strokes are for training, sampling would leave nothing to score.
    const bool all_strokes = options().unlabelled && !options().sample;
    const Protocol protocol =
        protocol_.plan(list, all_strokes ? Protocol::Scheme::folds : Protocol::Scheme::sampling);
    const std::vector<LabelledScan> scans = read(list);
    Evaluation evaluation = evaluate_volume(open_device(evaluation_cost(scans, protocol, options())), scans,
                                            protocol, options(), decoding_, progress_bar("evaluating"));
    name_classes(evaluation.classes);
    return describe_evaluation(evaluation);
  }

  ScanProtocol protocol_;
  ecoc::Decoding decoding_ = ecoc::Decoding::loss_weighted;
};

}  // namespace

void add_volume_training(Command volume) {
  Job::attach(volume.command("train", "Learn from labelled scans"), std::make_shared<TrainJob>());
  Job::attach(volume.command("evaluate", "Train, and score on what was left out"),
              std::make_shared<EvaluateJob>());
}

}  // namespace sclpp::cli
