#include "commands.hpp"
#include "model_report.hpp"
#include "volume_options.hpp"

namespace sclpp::cli {
namespace {

class ScoreJob final : public Job {
  void add_options(Command& command) override {
    command.option("TRUTH", truth_, "The true labels").required();
    command.option("PREDICTED", predicted_, "Labels on the same grid").required();
    command.option("--unlabelled", unlabelled_, "Leave out voxels with this true id").called("ID");
    reader_.add_options(command);
  }

  Report run() override {
    const LabelVolume truth = reader_.labels(truth_, threads());
    return describe_evaluation(
        score_labels(truth, reader_.labels(predicted_, threads()), unlabelled_, threads()));
  }

  Path truth_;
  Path predicted_;
  std::optional<std::int64_t> unlabelled_;
  VolumeReader reader_;
};

}  // namespace

void add_score(Command program) {
  Job::attach(program.command("score", "Compare labels with the truth"), std::make_shared<ScoreJob>());
}

}  // namespace sclpp::cli
