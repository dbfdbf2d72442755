#pragma once

#include <functional>
#include <span>

#include "sclpp/evaluation.hpp"
#include "sclpp/progress.hpp"

namespace sclpp {

/// Labelled data of any kind, as the evaluation sees it.
struct Dataset {
  std::vector<ClassInfo> classes;
  /// A class, or no_class, for each entry: a voxel, a pixel or a row.
  std::span<const std::uint8_t> truth;
  /// Where each of a Protocol's items starts among the entries, and the end of the last.
  std::span<const std::size_t> item_starts;
  /// The share of each class to train on.
  double sample = 1;
  std::uint64_t seed = 0;
};

/// One round's work.
struct Split {
  /// Ascending.
  std::span<const std::size_t> train;
  /// Not zero for each entry that will be scored.
  std::span<const std::uint8_t> scored;
  std::uint64_t seed;
};

/// Trains on a split, and writes a class to `predicted` for at least the entries that will be scored.
using Learner =
    std::function<void(const Split& split, std::span<std::uint8_t> predicted, const Progress& progress)>;

/// Scores several ways of applying each model: `predicted` holds all the entries once for each. The first run
/// has the data's own seed, so it scores the very model that training alone would give.
std::vector<Evaluation> run_rounds_of_variants(const Dataset& data, const Protocol& protocol,
                                               std::size_t variants, const Learner& learner,
                                               const Progress& progress);

inline Evaluation run_rounds(const Dataset& data, const Protocol& protocol, const Learner& learner,
                             const Progress& progress) {
  return run_rounds_of_variants(data, protocol, 1, learner, progress)[0];
}

}  // namespace sclpp
