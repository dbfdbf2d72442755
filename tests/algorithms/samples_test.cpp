#include <fmt/core.h>

#include "algorithms/fixtures.hpp"
#include "sclpp/io/volume_file.hpp"
#include "sclpp/volume_labeller.hpp"

using namespace sclpp;

namespace {

LabelledScan read_case(const std::string& name) {
  LabelledScan pair;
  pair.scan = io::read_volume(test::sample("volumes/" + name + ".nii.gz"));
  pair.labels = to_labels(io::read_volume(test::sample("volumes/" + name + ".truth.nii.gz")));
  return pair;
}

/// Gives each voxel the label that most other cases have at its relative position; ties go to the lower
/// label.
LabelVolume atlas_labels(const std::vector<LabelledScan>& cases, std::size_t left_out) {
  const Shape& shape = cases[left_out].labels.shape;
  std::vector<std::int64_t> ids(voxel_count(shape));
  for (std::size_t voxel = 0; voxel < ids.size(); ++voxel) {
    std::array<int, 3> votes{};
    for (std::size_t other = 0; other < cases.size(); ++other) {
      const LabelVolume& labels = cases[other].labels;
      std::size_t index = 0;
      for (std::size_t axis = 0, rest = voxel, stride = 1; axis < 3;
           rest /= shape[axis], stride *= labels.shape[axis++]) {
        index += (2 * (rest % shape[axis]) + 1) * labels.shape[axis] / (2 * shape[axis]) * stride;
      }
      if (other != left_out) ++votes.at(labels.ids[labels.indices[index]]);
    }
    ids[voxel] = std::ranges::max_element(votes) - votes.begin();
  }
  return test::make_labels(shape, ids);
}

}  // namespace

TEST_SUITE_BEGIN("samples");

TEST_CASE("the defaults label an abdominal CT and a brain MRI") {
  const LabelledScan abdomen = read_case("abdomen_ct");
  const Evaluation on_abdomen = evaluate_volume(test::cpu(), {&abdomen, 1}, {.runs = 3});
  CHECK(on_abdomen.spread(&Confusion::accuracy).mean >= 0.90);
  CHECK(on_abdomen.spread(&Confusion::balanced_accuracy).mean >= 0.87);
  const LabelledScan brain = read_case("mni152_t1");
  CHECK(evaluate_volume(test::cpu(), {&brain, 1}, {}).spread(&Confusion::accuracy).mean >= 0.99);
}

TEST_CASE("on unseen hippocampus cases the model is about as good as a position-only atlas") {
  const Protocol protocol{.scheme = Protocol::Scheme::groups, .groups = {"001", "015", "033", "065"}};
  std::vector<LabelledScan> cases;
  for (const std::string& name : protocol.groups) cases.push_back(read_case("hippocampus_" + name));
  const Evaluation learnt = evaluate_volume(test::cpu(), cases, protocol);
  Evaluation atlas;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    atlas.rounds.push_back(score_labels(cases[index].labels, atlas_labels(cases, index)).rounds[0]);
  }
  for (const std::size_t part : {1, 2}) {
    const double dice = learnt.spread(&Confusion::dice, part).mean.value_or(0);
    const double atlas_dice = atlas.spread(&Confusion::dice, part).mean.value_or(1);
    MESSAGE(fmt::format("Dice of class {}: {:.3f}; the atlas has {:.3f}", part, dice, atlas_dice));
    CHECK(dice > atlas_dice - 0.06);
  }
}

TEST_SUITE_END();

TEST_CASE("real scans get the CPU's labels" * doctest::test_suite("device-samples")) {
  for (const char* name : {"abdomen_ct", "mni152_t1", "hippocampus_015"}) {
    const LabelledScan pair = read_case(name);
    const VolumeModel model = train_volume(test::device(), {&pair, 1});
    CHECK(model == train_volume(test::cpu(), {&pair, 1}));
    CHECK(test::ids_of(classify_volume(test::device(), pair.scan, model)) ==
          test::ids_of(classify_volume(test::cpu(), pair.scan, model)));
  }
}
