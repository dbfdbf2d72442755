#include <cmath>
#include <numeric>

#include "algorithms/fixtures.hpp"
#include "algorithms/reference.hpp"
#include "sclpp/array.hpp"
#include "sclpp/volume_labeller.hpp"

using namespace sclpp;
using test::ids_of;

namespace {

/// Random stumps disagree far more than trained ones, so many voxels need the full decoding. Small weights
/// make margins of exactly 0 common, and large ones fill the 16 bits.
VolumeModel random_model(std::size_t classes, int stumps, bool heavy, std::mt19937& random) {
  ecoc::Model classifier{classes, 8, std::vector<ecoc::Duel>(classes * (classes - 1) / 2)};
  const auto weight = [&] {
    const int size = heavy ? ecoc::most_weight / (stumps + 1) - static_cast<int>(random() % 2)
                           : static_cast<int>(random() % 3);
    return random() % 2 == 0 ? size : -size;
  };
  for (ecoc::Duel& duel : classifier.duels) {
    for (int stump = 0; stump < stumps; ++stump) {
      duel.stumps.push_back(
          {static_cast<std::uint32_t>(random() % 8), static_cast<float>(random() % 255 * 16 + 7), weight()});
    }
    duel.bias = weight();
    duel.lower_recall = 0.5 + static_cast<double>(random() % 1000) / 2000;
    duel.upper_recall = 0.5 + static_cast<double>(random() % 1000) / 2000;
  }
  VolumeModel model{{}, {Intensity::hu, {0, 1}, {3, 110}, 40}, classifier};
  for (std::size_t index = 0; index < classes; ++index) model.classes.push_back(default_class(index, index));
  return model;
}

Volume random_volume(const Shape& shape, ElementType type, std::mt19937& random) {
  Volume volume = visit_type(type, [&]<class T>(T) {
    std::vector<T> values(voxel_count(shape));
    for (T& value : values) {
      value = static_cast<T>(static_cast<double>(random() % 12000) / 100);
      if (random() % 50 == 0)
        value = random() % 2 == 0 ? std::numeric_limits<T>::max() : std::numeric_limits<T>::lowest();
      if (random() % 50 == 0)
        value = random() % 2 == 0 ? std::numeric_limits<T>::quiet_NaN() : std::numeric_limits<T>::infinity();
    }
    return test::make_volume(shape, values);
  });
  volume.geometry.affine[0][0] = 0.7;
  volume.geometry.affine[2][2] = 2.5;
  return volume;
}

/// How many voxels have a label that no best-scoring class would give.
std::size_t count_wrong(const LabelVolume& labels, const Volume& scan, const VolumeModel& model,
                        const std::vector<bool>& selected, ecoc::Decoding decoding) {
  const auto features = reference::voxel_features(scan, model.scale);
  const std::vector<std::int64_t> ids = ids_of(labels);
  std::size_t wrong = 0;
  for (std::size_t voxel = 0; voxel < ids.size(); ++voxel) {
    const auto scores =
        reference::ecoc_scores(std::get<ecoc::Model>(model.classifier), features[voxel], selected, decoding);
    const double best = std::ranges::max(scores);
    bool right = false;
    for (std::size_t index = 0; index < scores.size() && !right; ++index) {
      if (scores[index] < best - 1e-5) continue;
      right = ids[voxel] == (selected[index] ? model.classes[index].id : 0);
      // Hamming scores are exact, so their ties must go to the lower class.
      if (decoding == ecoc::Decoding::hamming) break;
    }
    wrong += right ? 0 : 1;
  }
  return wrong;
}

struct Case {
  Shape shape;
  ElementType type;
  std::size_t classes;
  int stumps = 12;
  bool heavy = false;
};

const std::vector<Case> cases{{{1, 1, 1}, ElementType::u8, 2},
                              {{1, 1, 301}, ElementType::i16, 3},
                              {{1, 97, 1}, ElementType::u16, 4},
                              {{1031, 3, 2}, ElementType::f32, 9},
                              {{513, 2, 3}, ElementType::i8, 10},
                              {{37, 19, 23}, ElementType::i16, 9, 30, true},
                              {{16, 16, 5}, ElementType::u8, 2, 0, true},
                              {{13, 11, 7}, ElementType::f64, 17, 4, true},
                              {{11, 7, 9}, ElementType::i32, 32},
                              {{5, 4, 3}, ElementType::u16, 255, 2}};

/// The scan with stored axis `axis` taken from its axis `order[axis]`, reversed if that bit of `flips` is
/// set. `sources` gets the index that each voxel had.
Volume rearranged(const Volume& scan, const std::array<std::size_t, 3>& order, unsigned flips,
                  std::vector<std::size_t>& sources) {
  const Shape shape{scan.shape[order[0]], scan.shape[order[1]], scan.shape[order[2]]};
  const std::array<std::size_t, 3> strides{1, scan.shape[0], scan.shape[0] * scan.shape[1]};
  const std::vector<float> values = test::values_of(scan);
  std::vector<std::int16_t> moved(values.size());
  sources.assign(values.size(), 0);
  for (std::size_t voxel = 0; voxel < values.size(); ++voxel) {
    for (std::size_t axis = 0, rest = voxel; axis < 3; rest /= shape[axis++]) {
      const std::size_t at = rest % shape[axis];
      sources[voxel] += ((flips >> axis & 1) != 0 ? shape[axis] - 1 - at : at) * strides[order[axis]];
    }
    moved[voxel] = static_cast<std::int16_t>(values[sources[voxel]]);
  }
  Volume result = test::make_volume(shape, moved);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t row = 0; row < 3; ++row) {
      result.geometry.affine[row][axis] =
          scan.geometry.affine[row][order[axis]] * ((flips >> axis & 1) != 0 ? -1 : 1);
    }
  }
  return result;
}

}  // namespace

TEST_SUITE_BEGIN("device");

TEST_CASE("labels follow the reference, and equal the CPU's") {
  std::mt19937 random(1);
  for (const Case& entry : cases) {
    CAPTURE(entry.shape[0]);
    const VolumeModel model = random_model(entry.classes, entry.stumps, entry.heavy, random);
    const Volume scan = random_volume(entry.shape, entry.type, random);
    for (const auto decoding : {ecoc::Decoding::loss_weighted, ecoc::Decoding::hamming}) {
      const LabelVolume labels = classify_volume(test::device(), scan, model, {{}, decoding});
      CHECK(count_wrong(labels, scan, model, std::vector<bool>(entry.classes, true), decoding) == 0);
      CHECK(ids_of(labels) == ids_of(classify_volume(test::cpu(), scan, model, {{}, decoding})));
    }
  }
}

TEST_CASE("a selection follows the reference, and can change again and again") {
  std::mt19937 random(2);
  const VolumeModel model = random_model(11, 10, false, random);
  const Volume scan = random_volume({21, 17, 9}, ElementType::i16, random);
  VolumeLabeller labeller(test::device(), scan, model);
  const LabelVolume everything = labeller.labels();
  const std::vector<std::int64_t> before = ids_of(everything);
  for (const std::vector<std::string>& names :
       {std::vector<std::string>{"3", "6"}, {"10"}, {"0", "9", "1"}}) {
    labeller.select(select_classes(model.classes, names));
    std::vector<bool> selected(11);
    for (const std::string& name : names) selected[std::stoi(name)] = true;
    CHECK(count_wrong(labeller.labels(), scan, model, selected, ecoc::Decoding::loss_weighted) == 0);
  }
  CHECK(ids_of(everything) == before);
  labeller.select(select_all(model.classes));
  CHECK(ids_of(labeller.labels()) == before);
}

TEST_CASE("slope and intercept apply, also a negative slope") {
  std::mt19937 random(3);
  const VolumeModel model = random_model(5, 20, false, random);
  Volume scan = random_volume({20, 9, 6}, ElementType::u16, random);
  for (const double slope : {0.5, -1.25}) {
    scan.slope = slope;
    scan.intercept = slope > 0 ? 30 : 130;
    CHECK(count_wrong(classify_volume(test::device(), scan, model), scan, model, std::vector<bool>(5, true),
                      ecoc::Decoding::loss_weighted) == 0);
  }
}

TEST_CASE("a scan gets the same labels however it is flipped and permuted") {
  const Volume& scan = test::phantom().scan;
  const std::vector<std::int64_t> expected =
      ids_of(classify_volume(test::cpu(), scan, test::phantom_model()));
  std::array<std::size_t, 3> order{0, 1, 2};
  do {
    for (unsigned flips = 0; flips < 8; ++flips) {
      std::vector<std::size_t> sources;
      const auto ids = ids_of(
          classify_volume(test::device(), rearranged(scan, order, flips, sources), test::phantom_model()));
      std::vector<std::int64_t> restored(ids.size());
      for (std::size_t voxel = 0; voxel < ids.size(); ++voxel) restored[sources[voxel]] = ids[voxel];
      CHECK(restored == expected);
    }
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_CASE("a scan larger than the device is labelled in slabs") {
  const Volume& scan = test::phantom().scan;
  const std::vector<std::int64_t> expected =
      ids_of(classify_volume(test::cpu(), scan, test::phantom_model()));
  const std::size_t slice_bytes = scan.shape[0] * scan.shape[1] * 3;
  for (const std::size_t slices : {3, 12, 30}) {
    const Device small = test::open_device({.memory_limit = slices * slice_bytes});
    CHECK(ids_of(classify_volume(small, scan, test::phantom_model())) == expected);
  }
  CHECK_ERROR(
      classify_volume(test::open_device({.memory_limit = 2 * slice_bytes}), scan, test::phantom_model()),
      "do not fit");
}

TEST_CASE("labelling reports progress, and works again after it is cancelled") {
  VolumeLabeller labeller(test::device(), test::phantom().scan, test::phantom_model());
  CHECK_THROWS_AS(labeller.label([](double) { return false; }), Cancelled);
  double last = 0;
  labeller.label([&](double done) { return (last = done) >= 0; });
  CHECK(last == 1);
  CHECK(test::share_equal(ids_of(labeller.labels()), ids_of(test::phantom().labels)) > 0.98);
}

TEST_CASE("arrays keep their contents, staged or not, and survive a failed allocation") {
  const Device staged = test::open_device(
      {.staging = {.threshold_bytes = 1000, .chunk_bytes = 70'000, .on_unified_memory = true}});
  CHECK_THROWS_AS(RawArray(staged, std::size_t{1} << 50), Error);
  std::vector<std::uint32_t> values(1'000'003);
  std::iota(values.begin(), values.end(), 5);
  const Array<std::uint32_t> array(staged, values);
  array.write(std::span(values).first(300'001), 77);
  std::iota(values.begin() + 77, values.begin() + 77 + 300'001, 5);
  CHECK(array.read() == values);
  CHECK_ERROR(array.write(values, 1), "do not fit");
}

TEST_SUITE_END();

TEST_CASE("every SIMD target and thread count gives the reference's labels" * doctest::test_suite("host")) {
  std::mt19937 random(4);
  const VolumeModel model = random_model(4, 200, true, random);
  for (const ElementType type :
       {ElementType::u8, ElementType::i8, ElementType::u16, ElementType::i16, ElementType::f32}) {
    const Volume scan = random_volume({83, 31, 3}, type, random);
    const LabelVolume expected = classify_volume(Device::open("cpu", {.threads = 1}), scan, model);
    CHECK(count_wrong(expected, scan, model, std::vector<bool>(4, true), ecoc::Decoding::loss_weighted) == 0);
    test::on_each_simd_target([&] {
      CHECK(ids_of(classify_volume(Device::open("cpu", {.threads = 3}), scan, model)) == ids_of(expected));
    });
  }
}

// Takes 5 GiB. The scan repeats every four slices and the model ignores z, so its labels must repeat too.
TEST_CASE("voxels past 2^31 are labelled" * doctest::test_suite("large")) {
  const Device& device = test::device();
  std::mt19937 random(5);
  VolumeModel model = random_model(2, 20, true, random);
  std::erase_if(std::get<ecoc::Model>(model.classifier).duels[0].stumps,
                [](const ecoc::Stump& stump) { return stump.feature == 2; });
  const Volume tile = random_volume({1021, 1019, 4}, ElementType::u8, random);
  const std::size_t period = voxel_count(tile.shape);
  constexpr std::size_t repeats = 520;
  const auto voxels = allocate_host<std::uint8_t>(period * repeats);
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
    std::copy_n(static_cast<const std::uint8_t*>(tile.voxels.get()), period, &voxels[repeat * period]);
  }
  Volume scan = tile;
  scan.voxels = voxels;
  scan.shape[2] = 12;
  const LabelVolume expected = classify_volume(test::cpu(), scan, model);
  CHECK(std::ranges::min(count_labels(expected)) > period / 10);
  scan.shape[2] = 4 * repeats;
  const LabelVolume labels = classify_volume(device, scan, model);
  CHECK(std::equal(&expected.indices[period], &expected.indices[0] + 3 * period,
                   &labels.indices[(repeats - 2) * period]));
}
