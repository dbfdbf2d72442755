#include <fmt/format.h>
#include <strings.h>

#include "commands.hpp"
#include "model_report.hpp"
#include "sclpp/instances.hpp"
#include "sclpp/io/image_file.hpp"
#include "volume_options.hpp"

namespace sclpp::cli {
namespace {

class ScoreJob final : public Job {
  void add_options(Command& command) override {
    command.option("TRUTH", truth_, "The true labels").required();
    command.option("PREDICTED", predicted_, "Labels on the same grid").required();
    const Option unlabelled =
        command.option("--unlabelled", unlabelled_, "Leave out voxels with this true id").called("ID");
    command
        .flag("--instances", instances_, "Each id is an object, and 0 is background: give AJI, F1 and Dice")
        .excludes(unlabelled);
    reader_.add_options(command);
  }

  Report run() override {
    if (instances_) return run_instances();
    const LabelVolume truth = classes(truth_);
    return describe_evaluation(score_labels(truth, classes(predicted_), unlabelled_, threads()));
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
    if (!io::is_image_file(path)) return reader_.labels(path, threads());
    const Volume slice = ids(path);
    try {
      return to_labels(slice, threads());
    } catch (const Error& error) {
      fail("{}: {}; if its ids are objects, give --instances", path.string(), error.what());
    }
  }

  Path truth_;
  Path predicted_;
  std::optional<std::int64_t> unlabelled_;
  bool instances_ = false;
  VolumeReader reader_;
};

}  // namespace

void add_score(Command program) {
  Job::attach(program.command("score", "Compare labels with the truth"), std::make_shared<ScoreJob>());
}

}  // namespace sclpp::cli
