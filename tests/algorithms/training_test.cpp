#include <cmath>

#include "algorithms/fixtures.hpp"
#include "algorithms/reference.hpp"
#include "sclpp/phantom.hpp"
#include "sclpp/volume_labeller.hpp"

using namespace sclpp;
using test::cpu;
using test::ids_of;

namespace {

double margin_of(const ecoc::Duel& duel, std::span<const float> features) {
  double margin = duel.bias;
  for (const ecoc::Stump& stump : duel.stumps)
    margin += features[stump.feature] > stump.threshold ? stump.weight : -stump.weight;
  return margin;
}

/// Two overlapping classes of unequal size, on features with `levels` values each.
TrainingSet overlapping_set(std::size_t rows, unsigned levels, std::uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<float> values;
  std::vector<std::uint8_t> classes;
  for (std::size_t row = 0; row < rows; ++row) {
    for (int feature = 0; feature < 3; ++feature) values.push_back(static_cast<float>(random() % levels));
    const float* last = &values[row * 3];
    const double lean = last[0] + 0.7 * last[1] + std::abs(last[2] - levels / 2.0) +
                        static_cast<double>(random() % (levels / 2));
    classes.push_back(lean > 1.7 * levels ? 1 : 0);
  }
  return test::make_set(3, values, classes, 2);
}

double accuracy_on(const Volume& scan, const VolumeModel& model, const LabelOptions& options = {}) {
  return test::share_equal(ids_of(classify_volume(cpu(), scan, model, options)),
                           ids_of(test::phantom().labels));
}

/// The phantom with `change(value)` in each voxel.
Volume with_values(const std::function<float(float)>& change) {
  std::vector<float> values = test::values_of(test::phantom().scan);
  for (float& value : values) value = change(value);
  Volume scan = test::make_volume(test::phantom().scan.shape, values);
  scan.geometry = test::phantom().scan.geometry;
  return scan;
}

/// The phantom as an MRI might store it.
Volume as_mri(float gain) {
  return with_values([=](float value) { return (value + 1200) * gain; });
}

VolumeModel train_on(const Volume& scan, const LabelVolume& labels, const VolumeTrainOptions& options = {}) {
  const LabelledScan pair{scan, labels};
  return train_volume(cpu(), {&pair, 1}, options);
}

LabelVolume relabelled(const std::function<std::int64_t(std::size_t voxel, std::int64_t id)>& change) {
  std::vector<std::int64_t> ids = ids_of(test::phantom().labels);
  for (std::size_t voxel = 0; voxel < ids.size(); ++voxel) ids[voxel] = change(voxel, ids[voxel]);
  return test::make_labels(test::phantom().labels.shape, ids);
}

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("boosting gives the textbook's margins, and records its recalls") {
  for (const std::uint32_t seed : {1, 2, 3}) {
    const TrainingSet set = overlapping_set(1500, 24, seed);
    const ecoc::Duel duel = ecoc::train(set, {.stumps = 60}).duels.at(0);
    const std::vector<double> expected = reference::adaboost_margins(set, 60);
    Confusion confusion(2);
    double worst = 0;
    for (std::size_t row = 0; row < set.samples.rows; ++row) {
      const double margin = margin_of(duel, set.samples.row(row));
      worst = std::max(worst, std::abs(margin / ecoc::most_weight - expected[row]));
      confusion.add(set.classes[row], margin >= 0 ? 0 : 1);
    }
    CHECK(worst < 1e-3);
    CHECK(confusion.recall(0) == duel.lower_recall);
    CHECK(confusion.recall(1) == duel.upper_recall);
  }
}

TEST_CASE("the model does not depend on the number of threads") {
  const TrainingSet one_large_pair = overlapping_set(150'000, 1000, 4);
  CHECK(ecoc::train(one_large_pair, {}, 1) == ecoc::train(one_large_pair, {}, 3));
  const std::span<const LabelledScan> scans(&test::phantom(), 1);
  const VolumeModel model = train_volume(Device::open("cpu", {.threads = 1}), scans);
  CHECK(model == train_volume(Device::open("cpu", {.threads = 5}), scans));
  VolumeTrainOptions reseeded;
  reseeded.classifier.seed = 1;
  CHECK(model != train_volume(cpu(), scans, reseeded));
}

TEST_CASE("stumps split values one ulp apart, near the largest float, and missing") {
  constexpr float largest = std::numeric_limits<float>::max();
  for (const auto& [low, high] : {std::pair{1.0F, std::nextafter(1.0F, 2.0F)},
                                  {0.0F, 1e-7F},
                                  {-largest, largest},
                                  {std::nextafter(largest, 0.0F), largest},
                                  {-INFINITY, INFINITY}}) {
    const TrainingSet set = test::make_set(1, {low, high, NAN, high}, {0, 1, 0, 1}, 2);
    const ecoc::Model model = ecoc::train(set);
    model.validate();
    for (std::size_t row = 0; row < 4; ++row)
      CHECK((margin_of(model.duels[0], set.samples.row(row)) < 0) == (row % 2 == 1));
  }
}

TEST_CASE("constant features and empty classes give the commonest class") {
  const TrainingSet set = test::make_set(1, {7, 7, 7, 7}, {3, 1, 3, 3}, 5);
  const ecoc::Model model = ecoc::train(set);
  model.validate();
  const auto scores =
      reference::ecoc_scores(model, set.samples.row(0), std::vector(5, true), ecoc::Decoding::hamming);
  CHECK(std::ranges::max_element(scores) - scores.begin() == 3);
}

TEST_CASE("a selection uses the classifiers that involve it") {
  CHECK(ecoc::duels_in_use(6, 2) == 9);
  CHECK(ecoc::duels_in_use(9, 2) == 15);
  CHECK(ecoc::duels_in_use(9, 9) == 36);
}

TEST_CASE("a model applies to a scan of another resolution and noise") {
  const LabelledScan finer = make_phantom({.shape = {64, 50, 57}, .classes = 6, .seed = 9});
  const LabelVolume labels = classify_volume(cpu(), finer.scan, test::phantom_model());
  CHECK(score_labels(finer.labels, labels).pooled().balanced_accuracy() > 0.93);
}

TEST_CASE("ids come back as given, and leave the model as it is") {
  constexpr std::array<std::int64_t, 6> ids{-3, 0, 4, 300, 70'000, 5'000'000'000};
  const VolumeModel model =
      train_on(test::phantom().scan, relabelled([&](std::size_t, std::int64_t id) { return ids[id]; }));
  const VolumeModel plain = train_on(test::phantom().scan, test::phantom().labels);
  CHECK(model.classifier == plain.classifier);
  std::vector<std::int64_t> expected = ids_of(classify_volume(cpu(), test::phantom().scan, plain));
  for (std::int64_t& id : expected) id = ids[id];
  CHECK(ids_of(classify_volume(cpu(), test::phantom().scan, model)) == expected);
}

TEST_CASE("brush strokes are all used, and their surroundings are no class") {
  const LabelledScan strokes{test::phantom().scan, relabelled([](std::size_t voxel, std::int64_t id) {
                               return voxel / 45 % 13 == 0 ? id : -1;
                             })};
  VolumeTrainOptions options;
  options.unlabelled = -1;
  const VolumeModel model = train_volume(cpu(), {&strokes, 1}, options);
  CHECK(model.classes.size() == 6);
  CHECK(accuracy_on(strokes.scan, model) > 0.98);
  options.sample = 1;
  CHECK(model == train_volume(cpu(), {&strokes, 1}, options));
}

TEST_CASE("scans that are not in Hounsfield units are scaled by their own percentiles") {
  CHECK(test::phantom_model().scale.intensity == Intensity::hu);
  const std::vector<LabelledScan> scans{{as_mri(0.125F), test::phantom().labels},
                                        {as_mri(64), test::phantom().labels}};
  const VolumeModel model = train_volume(cpu(), scans);
  CHECK(model.scale.intensity == Intensity::percentile);
  std::vector<float> sorted = test::values_of(scans[0].scan);
  std::ranges::sort(sorted);
  const std::size_t outside = (sorted.size() - 1) / 100;
  CHECK(model.scale.reference == std::array<double, 2>{sorted[outside], sorted[sorted.size() - 1 - outside]});
  CHECK(accuracy_on(as_mri(1000), model) > 0.98);
  CHECK(accuracy_on(test::phantom().scan, model) > 0.98);
  CHECK(accuracy_on(as_mri(1000), model, {Intensity::hu}) < 0.95);
}

TEST_CASE("a model of Hounsfield units refuses a scan that cannot be in them, unless told") {
  CHECK_ERROR(accuracy_on(as_mri(1), test::phantom_model()), "Hounsfield");
  CHECK(accuracy_on(as_mri(1), test::phantom_model(), {Intensity::percentile}) > 0.98);
  const Volume dips_below_zero = with_values([](float value) { return value + 1000; });
  CHECK_ERROR(accuracy_on(dips_below_zero, test::phantom_model()), "neither air nor fat");

  const LabelVolume dense_organs =
      relabelled([](std::size_t, std::int64_t id) { return id == 2 || id == 5 ? id : 0; });
  VolumeTrainOptions strokes;
  strokes.unlabelled = 0;
  CHECK_ERROR(accuracy_on(as_mri(1), train_on(test::phantom().scan, dense_organs, strokes)), "Hounsfield");
}

TEST_CASE("a CT without air is known by its fat and muscle, and noise around 0 is not") {
  const Volume clipped = with_values([](float value) { return std::max(value, -160.0F); });
  const VolumeModel model = train_on(clipped, test::phantom().labels);
  CHECK(model.scale.intensity == Intensity::hu);
  CHECK(accuracy_on(test::phantom().scan, model) == accuracy_on(clipped, model));

  std::uint64_t voxel = 0;
  const Volume noise = with_values([&](float) { return 80 * static_cast<float>(phantom_noise(1, voxel++)); });
  CHECK(train_on(noise, test::phantom().labels).scale.intensity == Intensity::percentile);
}

TEST_CASE("a scan masked with NaN is labelled like one masked with 0") {
  const auto masked = [](float outside) {
    return with_values([=](float value) { return value < -900 ? outside : value + 1200; });
  };
  for (const float outside : {0.0F, NAN}) {
    const VolumeModel model = train_on(masked(outside), test::phantom().labels);
    CHECK(ids_of(classify_volume(cpu(), masked(NAN), model)) ==
          ids_of(classify_volume(cpu(), masked(0), model)));
  }
}

TEST_CASE("padding far below air does not coarsen the features") {
  std::vector<float> values = test::values_of(test::phantom().scan);
  std::fill_n(values.begin(), values.size() / 20, -32768.0F);
  CHECK(train_on(test::make_volume(test::phantom().scan.shape, values), test::phantom().labels)
            .scale.window[0] == -1024);
}

TEST_CASE("unusable labels are refused with the cause") {
  const Volume& scan = test::phantom().scan;
  CHECK_ERROR(train_on(scan, relabelled([](std::size_t, std::int64_t) { return 4; })), "single class, 4");
  CHECK_ERROR(train_on(scan, test::make_labels({2, 1, 1}, {0, 1})),
              "shape 2x1x1, but the volume has 45x38x31");
  CHECK_ERROR(relabelled([](std::size_t voxel, std::int64_t) { return voxel; }), "more than 256");
  CHECK_ERROR(to_labels(test::make_volume<float>({2, 1, 1}, {0, 0.5F})), "whole numbers");
  // As nibabel stores the floats 1 and 2 in bytes.
  Volume scaled = test::make_volume<std::uint8_t>({2, 1, 1}, {127, 255});
  scaled.slope = 2.0 / 255;
  CHECK(to_labels(scaled).ids == std::vector<std::int64_t>{1, 2});

  LabelVolume moved = test::phantom().labels;
  moved.geometry.affine[0][3] += 1e-3;
  CHECK(train_on(scan, moved).classes.size() == 6);
  moved.geometry.affine[0][0] *= -1;
  CHECK_ERROR(train_on(scan, moved), "orientation is LAS");
  CHECK_ERROR(train_on(scan, moved), "volume's is RAS");
}

TEST_CASE("unusable selections are refused, and the labeller keeps working") {
  const VolumeModel& model = test::phantom_model();
  const Selection all = select_all(model.classes);
  CHECK_ERROR(find_class(model.classes, "17"), "the classes are 0, 1, 2, 3, 4, 5");
  VolumeLabeller labeller(cpu(), test::phantom().scan, model, {{}, ecoc::Decoding::hamming});
  CHECK_ERROR(labeller.select({all[1]}), "Hamming");
  CHECK_ERROR(labeller.select({all[1], all[1]}), "two groups have the id 1");
  CHECK_ERROR(labeller.select({{all[1].label, {1, 2}}, all[2]}), "class 2 is selected twice");
  CHECK_ERROR(labeller.select({{all[1].label, {1}, 1.5}}), "opacity");
  CHECK(test::share_equal(ids_of(labeller.labels()), ids_of(test::phantom().labels)) > 0.98);
}

TEST_CASE("training can be cancelled from inside its threads") {
  CHECK_THROWS_AS(train_volume(cpu(), {&test::phantom(), 1}, {}, [](double) { return false; }), Cancelled);
}

TEST_SUITE_END();
