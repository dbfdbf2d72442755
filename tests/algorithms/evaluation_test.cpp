#include <cmath>
#include <map>
#include <numeric>

#include "algorithms/fixtures.hpp"
#include "classifier/bin_finder.hpp"
#include "classifier/quantiles.hpp"
#include "evaluation/rounds.hpp"
#include "evaluation/sampling.hpp"
#include "math/scores.h"
#include "sclpp/statistics.hpp"
#include "sclpp/volume_labeller.hpp"

using namespace sclpp;
using doctest::Approx;

namespace {

/// 1000, 100 and 1 of three classes and 50 unlabelled, shuffled.
std::vector<std::uint8_t> uneven_classes() {
  std::vector<std::uint8_t> classes(1000, 0);
  classes.insert(classes.end(), 100, 1);
  classes.push_back(2);
  classes.insert(classes.end(), 50, no_class);
  std::shuffle(classes.begin(), classes.end(), std::mt19937(1));
  return classes;
}

}  // namespace

TEST_SUITE_BEGIN("host");

TEST_CASE("scores equal those worked out by hand") {
  const Evaluation scored = score_labels(test::make_labels({9, 1, 1}, {0, 0, 0, 0, 5, 5, 5, 7, 9}),
                                         test::make_labels({9, 1, 1}, {0, 0, 0, 5, 5, 5, -2, 0, 0}), 9);
  REQUIRE(scored.classes.size() == 4);
  CHECK(scored.classes[0].id == -2);
  const Confusion confusion = scored.pooled();
  CHECK(confusion.accuracy() == 5.0 / 8);
  CHECK(confusion.balanced_accuracy().value_or(0) == Approx((0.75 + 2.0 / 3 + 0) / 3));
  CHECK(confusion.dice(2) == 2.0 / 3);
  CHECK(confusion.specificity(2) == 0.8);
  CHECK(confusion.dice(0) == 0);
  CHECK(!confusion.recall(0));
}

TEST_CASE("a stratified sample takes its share of each class, with every member equally likely") {
  const std::vector<std::uint8_t> classes = uneven_classes();
  std::vector<int> drawn(classes.size());
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    const std::vector<std::size_t> sample = stratified_sample(classes, 0.1, seed);
    REQUIRE(std::ranges::adjacent_find(sample, std::greater_equal{}) == sample.end());
    std::array<int, 3> counts{};
    for (const std::size_t entry : sample) ++counts.at(classes[entry]), ++drawn[entry];
    REQUIRE(counts == std::array{100, 10, 1});
  }
  for (std::size_t entry = 0; entry < classes.size(); ++entry) {
    if (classes[entry] < 2) CHECK(std::abs(drawn[entry] - 200) < 65);
  }
  CHECK(stratified_sample(classes, 1, 0).size() == 1101);
  CHECK_ERROR(stratified_sample(classes, NAN, 0), "above 0");
}

TEST_CASE("threads draw a long list's sample with one member from each stretch of a class") {
  std::mt19937 random(2);
  std::vector<std::uint8_t> classes;
  while (classes.size() < 100'000) classes.insert(classes.end(), random() % 40, random() % 4 - 1);
  const std::vector<std::size_t> sample = stratified_sample(classes, 0.03, 5, 3);
  CHECK(std::ranges::is_sorted(sample));
  for (const int own : {0, 1, 2}) {
    std::vector<std::size_t> ranks;
    std::size_t size = 0;
    for (std::size_t entry = 0; entry < classes.size(); ++entry) {
      if (classes[entry] != own) continue;
      if (std::ranges::binary_search(sample, entry)) ranks.push_back(size);
      ++size;
    }
    REQUIRE(std::ssize(ranks) == std::llround(0.03 * static_cast<double>(size)));
    for (std::size_t draw = 0; draw < ranks.size(); ++draw)
      REQUIRE((ranks[draw] >= draw * size / ranks.size() && ranks[draw] < (draw + 1) * size / ranks.size()));
  }
}

TEST_CASE("no scheme scores what it trained on, and folds and groups score everything once") {
  const std::vector<std::uint8_t> classes = uneven_classes();
  const std::vector<std::size_t> starts{0, 400, 500, classes.size()};
  const Dataset data{{default_class(0, 0), default_class(1, 1), default_class(2, 2)}, classes, starts, 0.5};
  const Learner memorise = [&](const Split& split, std::span<std::uint8_t> predicted, const Progress&) {
    std::ranges::fill(predicted, 0);
    for (const std::size_t entry : split.train) predicted[entry] = classes[entry];
  };
  using Scheme = Protocol::Scheme;
  const auto evaluate = [&](const Protocol& protocol) {
    Evaluation evaluation = run_rounds(data, protocol, memorise, {});
    CHECK(evaluation.pooled().predicted_count(0) == evaluation.pooled().total());
    return evaluation;
  };
  CHECK(evaluate({.scheme = Scheme::sampling, .runs = 3}).pooled().total() == 3 * 550);
  CHECK(evaluate({.scheme = Scheme::test_set, .first_test = 2}).pooled().total() ==
        std::count_if(&classes[500], &classes.back() + 1, [](std::uint8_t own) { return own != no_class; }));

  const Evaluation folds = evaluate({.scheme = Scheme::folds, .folds = 4});
  CHECK(folds.pooled().total() == 1101);
  CHECK(folds.spread(&Confusion::recall, 2).mean == 0);
  for (const Evaluation::Round& round : folds.rounds) CHECK(round.confusion.true_count(1) == 25);

  const Evaluation groups = evaluate({.scheme = Scheme::groups, .groups = {"b", "a", "b"}});
  CHECK(groups.pooled().total() == 1101);
  REQUIRE(groups.rounds.size() == 2);
  CHECK(groups.rounds[1].name == "a");
  const double gap =
      groups.rounds[0].confusion.accuracy().value_or(0) - groups.rounds[1].confusion.accuracy().value_or(0);
  CHECK(groups.spread(&Confusion::accuracy).deviation.value_or(0) == Approx(std::abs(gap) / std::sqrt(2)));
  CHECK_ERROR(evaluate({.scheme = Scheme::groups, .groups = {"a", "a", "a"}}), "two groups");
}

TEST_CASE("evaluation on a test scan scores the model that training gives") {
  const std::vector<LabelledScan> twice{test::phantom(), test::phantom()};
  const Evaluation evaluation =
      evaluate_volume(test::cpu(), twice, {.scheme = Protocol::Scheme::test_set, .first_test = 1});
  const LabelVolume labels =
      classify_volume(test::cpu(), twice[1].scan, train_volume(test::cpu(), {twice.data(), 1}));
  CHECK(evaluation.pooled().accuracy() ==
        test::share_equal(test::ids_of(labels), test::ids_of(twice[1].labels)));
}

TEST_CASE("quantile bins are even, and a frequent value takes only one") {
  std::vector<float> values(2560);
  std::iota(values.begin(), values.end(), 1.0F);
  values.resize(20'000, 0);
  const std::vector<float> thresholds = quantile_bins(values, 256).thresholds();
  REQUIRE(thresholds.size() == 255);
  std::vector<int> counts(256);
  for (int value = 1; value <= 2560; ++value)
    ++counts[math::bin_of(thresholds.data(), 255, static_cast<float>(value))];
  CHECK(counts[0] == 0);
  CHECK(std::all_of(counts.begin() + 1, counts.end(), [](int count) { return count == 10 || count == 11; }));
}

TEST_CASE("a quantile bin ends at the run nearest to its share, or leaves a run for each later bin") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<float> values(1 + random() % 200);
    for (float& value : values) value = static_cast<float>(random() % (1 + random() % (1 + trial)));
    const std::size_t most = 1 + random() % 30;
    std::map<float, std::size_t> runs;
    for (const float value : values) ++runs[value];
    std::vector<float> highest;
    std::size_t left = values.size();
    std::size_t held = 0;
    for (auto run = runs.begin(); run != runs.end(); ++run) {
      const std::size_t bins_left = most - highest.size();
      held += run->second;
      if (static_cast<std::size_t>(std::distance(run, runs.end())) <= bins_left ||
          (2 * held + std::next(run)->second) * bins_left >= 2 * left) {
        highest.push_back(run->first);
        left -= std::exchange(held, 0);
      }
    }
    values.insert(values.begin(), trial % 3, NAN);
    REQUIRE(quantile_bins(values, most).highest == highest);
  }
}

TEST_CASE("values fall into the same bins on every SIMD target") {
  test::on_each_simd_target([] {
    for (const std::size_t count : {0, 1, 2, 16, 100, 255, 256, 1500}) {
      std::vector<float> thresholds(count);
      std::iota(thresholds.begin(), thresholds.end(), 0.0F);
      std::vector<float> values{NAN, INFINITY, -INFINITY};
      while (values.size() < 2 * count + 8 || values.size() % BinFinder::multiple != 0)
        values.push_back(static_cast<float>(values.size()) / 2 - 2);
      std::vector<std::int32_t> found(values.size());
      BinFinder(thresholds).find(values.data(), values.size(), found.data());
      CHECK(std::ranges::equal(found, values, [&](std::uint32_t bin, float value) {
        return bin == math::bin_of(thresholds.data(), count, value);
      }));
    }
  });
}

TEST_CASE("statistics leave out what is not finite") {
  const std::vector<float> values{2, NAN, -1, INFINITY, 4};
  const Statistics statistics = statistics_of(values.data(), ElementType::f32, values.size()).scaled(-2, 1);
  CHECK(std::tuple(statistics.count, statistics.min, statistics.max, statistics.sum) ==
        std::tuple(3U, -7.0, 3.0, -7.0));
}

TEST_SUITE_END();
