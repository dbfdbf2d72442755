#include <fmt/core.h>

#include "classifier_options.hpp"
#include "commands.hpp"
#include "model_report.hpp"
#include "protocol_options.hpp"
#include "sclpp/io/class_file.hpp"
#include "sclpp/io/model_file.hpp"
#include "sclpp/io/scan_list.hpp"
#include "volume_options.hpp"

namespace sclpp::cli {
namespace {

/// What train and evaluate share: the labelled scans and how to learn from them.
class LearningJob : public Job {
 protected:
  void add_options(Command& command) override {
    Option data = command.option("DATA", data_, "A scan");
    command.option("LABELS", labels_, "Its labels, on the same grid");
    command.option("--list", list_, "Several scans: a CSV file with the columns data, labels and group")
        .excludes(data);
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

  [[nodiscard]] std::vector<io::ScanEntry> entries() const {
    if (!list_.empty()) return io::read_scan_list(list_);
    if (labels_.empty()) throw UsageError("give DATA and LABELS, or --list");
    return {{data_, labels_, {}, {}, {}}};
  }

  [[nodiscard]] std::vector<Path> inputs(const std::vector<io::ScanEntry>& scans) const {
    std::vector<Path> paths{list_, class_file_};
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
  Path data_;
  Path labels_;
  Path list_;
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
    check_output(model_, inputs(list));
    const std::vector<LabelledScan> scans = read(list);
    stopwatch.lap("read");
    VolumeModel model = train_volume(open_device({}), scans, options(), progress_bar("training"));
    stopwatch.lap("train");
    name_classes(model.classes);
    io::write_model(model_, model);
    Report report = describe_model(model);
    stopwatch.add_to(report);
    return report;
  }

  Path model_;
};

class EvaluateJob final : public LearningJob {
  enum class Grouping : std::uint8_t { group, data };

  void add_options(Command& command) override {
    static constexpr std::array<std::string_view, 2> columns{"group", "data"};
    LearningJob::add_options(command);
    protocol_.add_options(
        command, "Score on other scans: DATA LABELS, or a CSV list",
        command.choice<Grouping>(
            "--group", grouping_, columns,
            "Leave out each value of this column of the list; the default if it has groups"));
    add_decoding_option(command, decoding_);
  }

  /// Appends the test scans to `list`, if there are any.
  Protocol plan(std::vector<io::ScanEntry>& list) const {
    using Scheme = Protocol::Scheme;
    const bool has_groups =
        std::ranges::any_of(list, [](const io::ScanEntry& entry) { return !entry.group.empty(); });
    // If all the strokes are for training, sampling would leave nothing to score.
    const bool all_strokes = options().unlabelled && !options().sample;
    Protocol protocol = protocol_.protocol(grouping_ || has_groups ? Scheme::groups
                                           : all_strokes           ? Scheme::folds
                                                                   : Scheme::sampling);
    if (protocol.scheme == Scheme::test_set) {
      const std::vector<std::string>& test = protocol_.test();
      protocol.first_test = list.size();
      if (test.size() == 2) {
        list.push_back({test[0], test[1], {}, {}, {}});
      } else if (io::has_volume_header(test[0])) {
        throw UsageError("--test takes a scan and its labels, or a CSV list");
      } else {
        std::ranges::copy(io::read_scan_list(test[0]), std::back_inserter(list));
      }
    } else if (protocol.scheme == Scheme::groups) {
      for (const io::ScanEntry& entry : list) {
        protocol.groups.push_back(grouping_ == Grouping::data ? entry.data.string() : entry.group);
        if (protocol.groups.back().empty()) fail("{} has no group", entry.data.string());
      }
    }
    return protocol;
  }

  Report run() override {
    std::vector<io::ScanEntry> list = entries();
    const Protocol protocol = plan(list);
    const std::vector<LabelledScan> scans = read(list);
    Evaluation evaluation =
        evaluate_volume(open_device({}), scans, protocol, options(), decoding_, progress_bar("evaluating"));
    name_classes(evaluation.classes);
    return describe_evaluation(evaluation);
  }

  ProtocolOptions protocol_;
  std::optional<Grouping> grouping_;
  ecoc::Decoding decoding_ = ecoc::Decoding::loss_weighted;
};

}  // namespace

void add_volume_training(Command volume) {
  Job::attach(volume.command("train", "Learn from labelled scans"), std::make_shared<TrainJob>());
  Job::attach(volume.command("evaluate", "Train, and score on what was left out"),
              std::make_shared<EvaluateJob>());
}

}  // namespace sclpp::cli
