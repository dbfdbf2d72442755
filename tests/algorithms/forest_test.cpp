#include <cmath>
#include <numeric>
#include <set>

#include "algorithms/fixtures.hpp"
#include "algorithms/forest_reference.hpp"
#include "algorithms/reference.hpp"
#include "math/gini.h"
#include "math/random.h"
#include "sclpp/volume_labeller.hpp"

using namespace sclpp;
using doctest::Approx;

namespace {

struct Case {
  std::size_t rows;
  std::size_t features;
  std::size_t classes;
  /// Distinct values of a feature.
  unsigned levels;
  /// One in this many values is missing; 0 for none.
  unsigned missing;
  forest::Options options;
};

/// Features 0 and 1 decide the class of three rows in four. Every third feature is nearly constant.
TrainingSet make_table(const Case& entry, std::uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<float> values;
  std::vector<std::uint8_t> classes;
  for (std::size_t row = 0; row < entry.rows; ++row) {
    double lean = 0;
    for (std::size_t feature = 0; feature < entry.features; ++feature) {
      const unsigned level = feature % 3 == 2 && random() % 20 != 0 ? 0 : random() % entry.levels;
      lean += feature < 2 ? level / (2.0 * entry.levels) : 0;
      const bool missing = entry.missing > 0 && feature != 1 && random() % entry.missing == 0;
      values.push_back(missing ? NAN : static_cast<float>(level) * 0.37F - 3);
    }
    classes.push_back(random() % 4 == 0 ? random() % entry.classes
                                        : static_cast<std::size_t>(lean * entry.classes));
  }
  return test::make_set(entry.features, values, classes, entry.classes);
}

/// Between them they reach every way of searching, on every back end.
const std::vector<Case> cases{{1, 1, 2, 5, 0, {.trees = 2}},
                              {7, 3, 3, 2, 3, {.trees = 40}},
                              {50, 4, 3, 1, 0, {.trees = 2}},
                              {1800, 5, 2, 12, 0, {.trees = 2}},
                              {300, 20, 4, 256, 0, {.trees = 1, .mtry = 19}},
                              {400, 9, 3, 100'000, 0, {.trees = 2, .exact = true}},
                              {380, 4, 5, 100'000, 6, {.trees = 2, .min_node_size = 7, .exact = true}},
                              {500, 12, 26, 9, 5, {.trees = 2, .mtry = 1, .replace = false}},
                              {400, 3, 255, 200, 0, {.trees = 1, .depth = 6, .sample_fraction = 0.8}},
                              {1700, 6, 3, 30, 9, {.trees = 2, .depth = 5, .class_weights = {1, 5, 720720}}},
                              {70'000, 2, 5, 6, 0, {.trees = 1, .mtry = 2, .depth = 2}}};

const std::vector<forest::Model>& reference_forests() {
  static const auto models = [] {
    std::vector<forest::Model> all;
    all.reserve(cases.size());
    for (const Case& entry : cases)
      all.push_back(reference::grow_forest(make_table(entry, 1), entry.options, 7));
    return all;
  }();
  return models;
}

void check_forests(const Device& device) {
  for (std::size_t index = 0; index < cases.size(); ++index) {
    CAPTURE(index);
    const forest::Model model = forest::train(device, make_table(cases[index], 1), cases[index].options, 7);
    const forest::Model& expected = reference_forests()[index];
    CHECK(model.tree_starts == expected.tree_starts);
    CHECK(std::ranges::equal(model.all_splits(), expected.all_splits()));
    for (std::size_t feature = 0; feature < model.features; ++feature) {
      CHECK(model.impurity_importance[feature] ==
            Approx(expected.impurity_importance[feature]).epsilon(1e-4));
    }
  }
}

const Case continuous{3000, 10, 4, 100'000, 30, {.trees = 24}};

}  // namespace

TEST_SUITE_BEGIN("device");

TEST_CASE("forests equal the brute-force reference") {
  check_forests(test::device());
}

TEST_CASE("a binned forest is the CPU's, also when memory allows only a few trees at a time") {
  const TrainingSet set = make_table(continuous, 2);
  const forest::Model expected =
      forest::train(Device::open("cpu", {.threads = 1}), set, continuous.options, 3);
  CHECK(forest::train(test::device(), set, continuous.options, 3) == expected);
  CHECK(forest::train(test::open_device({.threads = 3, .memory_limit = 2'000'000}), set, continuous.options,
                      3) == expected);
  CHECK(forest::train(test::device(), set, continuous.options, 4) != expected);
}

TEST_CASE("the split search equals brute force") {
  const std::vector<std::size_t> candidates{3, 1, 2, 0};
  for (const std::uint32_t rows : {2, 9, 33, 150, 1100}) {
    CAPTURE(rows);
    const TrainingSet set = make_table({rows, 4, 3, rows % 2 == 0 ? 100'000U : 4U, 8, {}}, rows);
    std::vector<std::size_t> all(rows);
    std::iota(all.begin(), all.end(), 0);
    const forest::BestSplit none{99};
    const forest::BestSplit expected = reference::best_split(set, all, candidates, {}).value_or(none);
    const forest::BestSplit found =
        forest::best_split(test::device(), set, candidates, {.exact = true}).value_or(none);
    CHECK(std::tie(found.feature, found.threshold, found.missing_above) ==
          std::tie(expected.feature, expected.threshold, expected.missing_above));
    CHECK(found.gain == Approx(expected.gain));
  }
  CHECK(
      !forest::best_split(test::device(), test::make_set(1, {2, 2}, {0, 1}, 2), std::vector<std::size_t>{0}));
}

TEST_CASE("trees split values one ulp apart, near the largest float, infinite and missing") {
  constexpr float largest = std::numeric_limits<float>::max();
  const TrainingSet set = test::make_set(
      1,
      {-INFINITY, -1, 0, 1e-7F, 1, std::nextafter(1.0F, 2.0F), std::nextafter(largest, 0.0F), largest, NAN},
      {0, 1, 0, 1, 0, 1, 0, 1, 2}, 3);
  const forest::Model model =
      forest::train(test::device(), set, {.trees = 1, .sample_fraction = 1, .replace = false});
  const Predictor predictor(test::device(), model);
  CHECK(predictor.predict(set.samples).classes == set.classes);
  CHECK(predictor.predict(test::make_set(1, {INFINITY}, {}, 0).samples).classes[0] == 1);
}

TEST_CASE("predictions are the trees' votes, whole or in pieces, on narrow and wide tables") {
  for (const Case& entry : {continuous, Case{150, 700, 3, 50, 0, {.trees = 300}}}) {
    const forest::Model model = forest::train(test::cpu(), make_table(entry, 4), entry.options);
    const Samples samples = make_table(entry, 5).samples;
    Prediction expected;
    for (std::size_t row = 0; row < samples.rows; ++row) {
      std::vector<double> votes(model.classes);
      for (std::size_t tree = 0; tree < model.trees(); ++tree)
        ++votes[reference::tree_vote(model, tree, samples.row(row))];
      expected.classes.push_back(std::ranges::max_element(votes) - votes.begin());
      for (const double count : votes)
        expected.probabilities.push_back(static_cast<float>(count / model.trees()));
    }
    for (const Device& device : {test::device(), test::open_device({.memory_limit = 70'000})}) {
      const Prediction prediction = Predictor(device, model).predict(samples, true);
      CHECK(prediction.classes == expected.classes);
      CHECK(prediction.probabilities == expected.probabilities);
    }
  }
}

TEST_CASE("out-of-bag error and permutation importance follow their definitions") {
  const TrainingSet set = make_table(continuous, 6);
  const forest::Model model = forest::train(test::cpu(), set, continuous.options, 8);
  std::vector<std::array<int, 4>> votes(set.samples.rows);
  std::vector<double> falls(model.features);
  std::mt19937 random(1);
  for (std::size_t tree = 0; tree < model.trees(); ++tree) {
    const std::vector<std::size_t> rows =
        reference::drawn_rows(set.samples.rows, continuous.options, 8, tree);
    const std::set<std::size_t> drawn(rows.begin(), rows.end());
    std::vector<std::size_t> undrawn;
    for (std::size_t row = 0; row < set.samples.rows; ++row) {
      if (!drawn.contains(row)) undrawn.push_back(row);
    }
    std::vector<std::size_t> partners = undrawn;
    std::shuffle(partners.begin(), partners.end(), random);
    for (std::size_t index = 0; index < undrawn.size(); ++index) {
      const std::size_t row = undrawn[index];
      const std::size_t vote = reference::tree_vote(model, tree, set.samples.row(row));
      ++votes[row][vote];
      for (std::size_t feature = 0; feature < model.features; ++feature) {
        std::vector<float> values(set.samples.row(row).begin(), set.samples.row(row).end());
        values[feature] = set.samples.row(partners[index])[feature];
        const int fall =
            (vote == set.classes[row]) - (reference::tree_vote(model, tree, values) == set.classes[row]);
        falls[feature] += 1.0 * fall / undrawn.size() / model.trees();
      }
    }
  }
  Confusion confusion(4);
  for (std::size_t row = 0; row < votes.size(); ++row) {
    if (std::ranges::max(votes[row]) > 0)
      confusion.add(set.classes[row], std::ranges::max_element(votes[row]) - votes[row].begin());
  }

  const forest::OutOfBag result = forest::out_of_bag(test::open_device({.memory_limit = 200'000}), model, set,
                                                     continuous.options, 8, true);
  CHECK(result.error.value_or(-1) == Approx(1 - confusion.accuracy().value_or(0)).epsilon(1e-12));
  CHECK(falls[1] > 0.1);
  // The shuffles differ, so they agree only as samples do.
  for (std::size_t feature = 0; feature < model.features; ++feature)
    CHECK(std::abs(result.permutation_importance[feature] - falls[feature]) < 0.012);
  CHECK(result.permutation_importance ==
        forest::out_of_bag(test::cpu(), model, set, continuous.options, 8, true).permutation_importance);
}

TEST_CASE("ECOC classifies rows as the reference does") {
  const TrainingSet set = make_table({600, 7, 11, 1000, 20, {}}, 9);
  const ecoc::Model model = ecoc::train(set, {.stumps = 10});
  const Prediction prediction = Predictor(test::device(), model).predict(set.samples, true);
  for (std::size_t row = 0; row < set.samples.rows; ++row) {
    const auto scores = reference::ecoc_scores(model, set.samples.row(row), std::vector(11, true),
                                               ecoc::Decoding::loss_weighted);
    CHECK(scores[prediction.classes[row]] > std::ranges::max(scores) - 1e-5);
    CHECK(prediction.probabilities[row * 11 + 3] ==
          Approx((scores[3] + 1) / std::accumulate(scores.begin(), scores.end(), 11.0)).epsilon(1e-4));
  }
}

TEST_CASE("a forest labels a volume by the reference's features, whole or in slabs") {
  VolumeTrainOptions options;
  options.classifier = {.method = Method::forest, .forest = {.trees = 9}};
  const Volume& scan = test::phantom().scan;
  const VolumeModel model = train_volume(test::device(), {&test::phantom(), 1}, options);
  const auto features = reference::voxel_features(scan, model.scale);
  const Samples samples{features.size(), 8, borrow(features[0].data())};
  const std::vector<std::uint8_t> classes = Predictor(test::cpu(), model.classifier).predict(samples).classes;
  std::vector<std::int64_t> expected(classes.begin(), classes.end());
  CHECK(test::share_equal(expected, test::ids_of(test::phantom().labels)) > 0.97);
  CHECK(test::ids_of(classify_volume(test::device(), scan, model)) == expected);

  VolumeLabeller labeller(test::open_device({.memory_limit = 60'000}), scan, model);
  labeller.select({select_all(model.classes)[2]});
  std::ranges::replace_if(
      expected, [](std::int64_t id) { return id != 2; }, 0);
  CHECK(test::ids_of(labeller.labels()) == expected);
}

TEST_CASE("growing can be cancelled") {
  CHECK_THROWS_AS(
      forest::train(test::device(), make_table(continuous, 1), {.trees = 4}, 0, [](double) { return false; }),
      Cancelled);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("host");

TEST_CASE("threads that share a few trees grow those of one thread") {
  const TrainingSet set = make_table(continuous, 2);
  const auto grown = [&](int threads) {
    return forest::train(Device::open("cpu", {.threads = threads}), set, {.trees = 5}, 3);
  };
  const forest::Model expected = grown(1);
  for (const int threads : {2, 3, 8}) CHECK(grown(threads) == expected);
}

TEST_CASE("forests equal the reference on every SIMD target") {
  test::on_each_simd_target([] { check_forests(test::cpu()); });
}

TEST_CASE("Gini ranking tells splits of 2^28 rows apart by one row") {
  const auto sides = [](std::uint32_t first_below, std::uint32_t second_below) {
    math::GiniSides made{};
    math::gini_add_class(&made, 128, first_below, 1 << 27);
    math::gini_add_class(&made, 128, second_below, 1 << 27);
    return made;
  };
  std::mt19937 random(1);
  for (int trial = 0; trial < 1000; ++trial) {
    // The first class leans below and the second above, so swapping a row of each is a strict gain.
    const std::uint32_t first = (1 << 26) + random() % ((1 << 26) - 1);
    const std::uint32_t second = 1 + random() % (1 << 26);
    CHECK(math::gini_compare(sides(first + 1, second - 1), sides(first, second), false) > 0);
    CHECK(math::gini_compare(sides(first, second), sides(first + 1, second - 1), false) < 0);
    CHECK(math::gini_compare(sides(first, second), sides((1 << 27) - first, (1 << 27) - second), false) == 0);
  }
  CHECK(math::gini_gain(sides(0, 0), sides(1 << 27, 0)) == std::uint64_t{128} << 27
                                                                              << math::GAIN_FRACTION_BITS);
}

TEST_CASE("random permutations are one-to-one, and draw every pair about as often") {
  for (const std::uint32_t count : {1, 2, 3, 5, 16, 36, 128}) {
    CAPTURE(count);
    std::vector<int> pairs(count * count);
    const std::uint32_t trials = 100 * count * (count - 1);
    for (std::uint32_t trial = 0; trial < trials; ++trial) {
      const math::Permutation order = math::random_permutation(math::random_bits(1, trial), count);
      ++pairs[math::permuted(&order, 0) * count + math::permuted(&order, 1)];
    }
    for (std::uint32_t pair = 0; pair < pairs.size(); ++pair)
      REQUIRE(std::abs(pairs[pair] - (pair % (count + 1) == 0 ? 0 : 100)) < 55);
    const math::Permutation order = math::random_permutation(count, count);
    std::set<std::uint32_t> places;
    for (std::uint32_t place = 0; place < count; ++place) places.insert(math::permuted(&order, place));
    CHECK((places.size() == count && *places.rbegin() == count - 1));
  }
}

TEST_CASE("bad settings and unsound forests are refused") {
  const TrainingSet set = make_table(cases[1], 1);
  CHECK_ERROR(forest::train(test::cpu(), set, {.mtry = 4}), "mtry is 4, but there are 3 features");
  CHECK_ERROR(forest::train(test::cpu(), set, {.trees = 0}), "trees");
  CHECK_ERROR(forest::train(test::cpu(), set, {.sample_fraction = NAN}), "fraction");
  CHECK_ERROR(forest::train(test::cpu(), set, {.class_weights = {1, 0, 1}}), "above 0");
  forest::Model model = forest::train(test::cpu(), set, {.trees = 1});
  CHECK_ERROR(Predictor(test::cpu(), model).predict(make_table(cases[2], 1).samples),
              "3 features, but the samples have 4");
  model.tree_starts = {0, 1};
  for (const forest::Split& split : {forest::Split{0, 0, {0, forest::leaf_bit}},
                                     {0, 0, {1, forest::leaf_bit}},
                                     {0, 3, {forest::leaf_bit, forest::leaf_bit}},
                                     {0, 0, {forest::leaf_bit, forest::leaf_bit | 3}}}) {
    model.splits = borrow(&split);
    CHECK_ERROR(Predictor(test::cpu(), model), "invalid split");
  }
}

TEST_SUITE_END();
