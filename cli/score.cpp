#include <fmt/format.h>
#include <strings.h>

#include "commands.hpp"
#include "model_report.hpp"
#include "sclpp/instances.hpp"
#include "sclpp/io/cube_file.hpp"
#include "sclpp/io/image_file.hpp"
#include "sclpp/io/mat_file.hpp"
#include "table_options.hpp"
#include "volume_options.hpp"

namespace sclpp::cli {
namespace {

class ScoreJob final : public Job {
  void add_options(Command& command) override {
    command.option("TRUTH", truth_, "The true labels").required();
    command.option("PREDICTED", predicted_, "Labels on the same grid").required();
    const Option unlabelled = command
                                  .option("--unlabelled", unlabelled_,
                                          "Leave out this true id; 0 by default if a file is ENVI or MAT")
                                  .called("ID");
    command
        .flag("--instances", instances_, "Each id is an object, and 0 is background: give AJI, F1 and Dice")
        .excludes(unlabelled);
    command.option("--variable", variable_, "Which array of a MAT file").called("NAME");
    reader_.add_options(command);
  }

  Report run() override {
    if (instances_) return run_instances();
    const LabelVolume truth = classes(truth_);
    const LabelVolume predicted = classes(predicted_);
    Evaluation evaluation =
        score_labels(truth, predicted, are_of_cubes() ? unlabelled_.value_or(0) : unlabelled_, threads());
    if (are_of_cubes()) {
      const io::LabelImage named = label_image(truth_);
      label_image(predicted_).check_same_ids(named);
      named.name(evaluation.classes);
    }
    Report report = describe_evaluation(evaluation);
    const std::size_t zero = class_indices(evaluation.classes, std::array<std::int64_t, 1>{0})[0];
    const Confusion& counts = evaluation.rounds[0].confusion;
    if (!unlabelled_ && zero != no_class && 10 * counts.predicted_count(zero) < counts.true_count(zero))
      add_note(report,
               "0 is scored as a class but is seldom predicted; if it means unlabelled, give --unlabelled 0");
    return report;
  }

  /// Only cubes come in these formats.
  [[nodiscard]] bool are_of_cubes() const {
    const auto is_of_cube = [&](const Path& path) {
      return !reader_.is_raw(path) && (io::is_envi_file(path) || io::is_mat_file(path));
    };
    return is_of_cube(truth_) || is_of_cube(predicted_);
  }

  [[nodiscard]] io::LabelImage label_image(const Path& path) const {
    return io::read_label_image(path, {.variable = variable_, .threads = threads()});
  }

  [[nodiscard]] Report run_instances() const {
    const Volume truth = ids(truth_);
    const InstanceScore score = score_instances(truth, ids(predicted_), threads());
    return {{{"aji", score.aji},
             {"f1", score.f1},
             {"dice", score.dice},
             {"true_objects", score.true_objects},
             {"predicted_objects", score.predicted_objects},
             {"matched_objects", score.matched_objects}},
            fmt::format("AJI {:.3f} F1 {:.3f} Dice {:.3f}\nobjects: {} true, {} predicted, {} matched\n",
                        score.aji, score.f1, score.dice, score.true_objects, score.predicted_objects,
                        score.matched_objects)};
  }

  [[nodiscard]] Volume ids(const Path& path) const {
    if (are_of_cubes()) {
      const auto labels = std::make_shared<io::LabelImage>(label_image(path));
      return {{labels->shape.samples, labels->shape.lines, 1},
              ElementType::i64,
              {labels, labels->ids.data()},
              1,
              0,
              {},
              {}};
    }
    if (!io::is_image_file(path)) return reader_.scan(path, threads());
    const Image image = io::read_image(path, {.as_labels = true, .threads = threads()});
    const auto is_npy = [](const Path& file) { return strcasecmp(file.extension().c_str(), ".npy") == 0; };
    try {
      return slice_of_ids(image, is_npy(truth_) || is_npy(predicted_));
    } catch (const Error& error) {
      fail("{}: {}", path.string(), error.what());
    }
  }

  [[nodiscard]] LabelVolume classes(const Path& path) const {
    if (!io::is_image_file(path) && !are_of_cubes()) return reader_.labels(path, threads());
    const Volume slice = ids(path);
    try {
      return to_labels(slice, threads());
    } catch (const Error& error) {
      fail("{}: {}; if its ids are objects, give --instances", path.string(), error.what());
    }
  }

  Path truth_;
  Path predicted_;
  std::string variable_;
  std::optional<std::int64_t> unlabelled_;
  bool instances_ = false;
  VolumeReader reader_;
};

}  // namespace

void add_score(Command program) {
  Job::attach(program.command("score", "Compare labels with the truth"), std::make_shared<ScoreJob>());
}

}  // namespace sclpp::cli
