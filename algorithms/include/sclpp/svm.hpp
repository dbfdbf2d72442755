#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sclpp/progress.hpp"
#include "sclpp/samples.hpp"

/// A linear support vector machine for each pair of classes. A Predictor applies it on any device.
namespace sclpp::svm {

/// The score that Predictor::scores() gives to a probability of 1.
inline constexpr std::uint32_t certain_score = std::uint32_t{1} << 24;
inline constexpr std::size_t most_features = std::size_t{1} << 22;
/// The limit on pairs of classes times features.
inline constexpr std::size_t most_weights = std::size_t{1} << 28;

constexpr std::size_t pair_count(std::size_t classes) {
  return classes * (classes - 1) / 2;
}

constexpr bool within_limits(std::size_t classes, std::size_t features) {
  return features <= most_features && features * pair_count(classes) <= most_weights;
}

/// The place of a pair in the order (0, 1), (0, 2), ..., (1, 2), ...
constexpr std::size_t pair_index(std::size_t lower, std::size_t upper, std::size_t classes) {
  return pair_count(classes) - pair_count(classes - lower) + (upper - lower - 1);
}

/// A pair's decision is d = weights . z + bias, for the standardised features z. Its lower class has the
/// probability 1 / (1 + exp(-(slope d + offset))).
struct Pair {
  double bias = 0;
  double slope = 1;
  double offset = 0;

  bool operator==(const Pair&) const = default;
};

struct Model {
  std::size_t classes = 0;
  std::size_t features = 0;
  /// z = (value - mean) / deviation, or 0 for a value that is missing or infinite.
  std::vector<double> means{};
  std::vector<double> deviations{};
  /// A row of features for each pair.
  std::vector<float> weights{};
  std::vector<Pair> pairs{};
  /// The classes that had no samples. They get no probability.
  std::vector<std::uint8_t> absent{};
  /// Empty, except in an imported model that has no sigmoids. Its pairs vote instead, and a tie goes to the
  /// class that comes first here.
  std::vector<std::uint8_t> vote_order{};
  /// The pairs whose training ran into Options::most_steps. They are usable, but not optimal.
  std::size_t unconverged = 0;

  /// Throws unless the sizes agree and every number is finite.
  void validate() const;

  bool operator==(const Model&) const = default;
};

struct Options {
  /// C, the price of each unit by which a sample falls short of its margin.
  double cost = 1;
  /// Training stops when no margin is further than this from optimal.
  double tolerance = 1e-3;
  /// Newton steps for one machine. Some tens are usual.
  std::size_t most_steps = 2000;
};

inline constexpr double least_cost = 1e-6;
inline constexpr double most_cost = 1e6;

/// Minimises |weights|^2 / 2 + C times the hinge loss, with a free bias, and fits each sigmoid to decisions
/// from five-fold cross-validation. A class without samples gets no probability. The model is the same for
/// any number of threads.
Model train(const TrainingSet& set, const Options& options = {}, std::uint64_t seed = 0, int threads = 0,
            const Progress& progress = {});

}  // namespace sclpp::svm
