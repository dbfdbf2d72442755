#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "sclpp/progress.hpp"
#include "sclpp/samples.hpp"

/// Error-correcting output codes, one versus one, over Discrete AdaBoost on decision stumps.
namespace sclpp::ecoc {

/// Adds `weight` to its duel's margin if the feature is above the threshold, and subtracts it otherwise.
struct Stump {
  std::uint32_t feature = 0;
  float threshold = 0;
  std::int32_t weight = 0;

  bool operator==(const Stump&) const = default;
};

/// The classifier of one pair of classes. The lower class wins if `bias` plus the stumps' votes is at least
/// 0.
struct Duel {
  std::vector<Stump> stumps;
  std::int32_t bias = 0;
  /// The share of each class's training samples that this duel gets right.
  double lower_recall = 0;
  double upper_recall = 0;

  bool operator==(const Duel&) const = default;
};

/// The magnitudes of a duel's weights and bias add up to at most this, so its margin is exact in 16 bits.
inline constexpr std::int32_t most_weight = 65535;

struct Model {
  std::size_t classes = 0;
  std::size_t features = 0;
  /// In the order (0, 1), (0, 2), ..., (1, 2), ...
  std::vector<Duel> duels;

  [[nodiscard]] const Duel& duel(std::size_t lower, std::size_t upper) const {
    return duels[lower * (2 * classes - lower - 1) / 2 + upper - lower - 1];
  }
  /// Throws unless the model keeps to the limits above and has at most 255 thresholds on a feature.
  void validate() const;

  bool operator==(const Model&) const = default;
};

struct Options {
  /// For each pair of classes, 1 to 2000. Boosting stops early if a stump separates the pair.
  std::size_t stumps = 100;
  /// Thresholds lie between this many quantiles of a feature, 2 to 256.
  std::size_t quantiles = 256;
};

enum class Decoding : std::uint8_t {
  /// A lost duel counts against a class as much as the duel recalls of that class.
  loss_weighted,
  /// Every lost duel counts alike. It needs all the duels, so it cannot go with a selection.
  hamming
};

/// Trains on the CPU. Weights are integers, so the model does not depend on `threads`. A missing value counts
/// as lower than any other.
Model train(const TrainingSet& set, const Options& options = {}, int threads = 0,
            const Progress& progress = {});

/// How many duels involve one of `selected` classes among `classes`.
constexpr std::size_t duels_in_use(std::size_t classes, std::size_t selected) {
  const std::size_t others = classes - selected;
  return selected * (selected - 1) / 2 + selected * others;
}

}  // namespace sclpp::ecoc
