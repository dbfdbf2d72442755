#include "evaluation/sampling.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "classifier/class_runs.hpp"
#include "math/random.h"
#include "sclpp/error.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/samples.hpp"

namespace sclpp {
namespace {

/// Draws one rank from each of `draws` equal stretches of a class.
struct Stratum {
  std::size_t size = 0;
  std::size_t draws = 0;
  std::uint64_t key = 0;

  /// `size` after the last.
  [[nodiscard]] std::size_t rank(std::size_t draw) const {
    if (draw == draws) return size;
    const std::size_t first = bound(draw);
    return first + math::random_bits(key, draw) % (bound(draw + 1) - first);
  }

  [[nodiscard]] std::size_t draws_below(std::size_t limit) const {
    if (size == 0) return 0;
    auto draw = static_cast<std::size_t>(static_cast<__uint128_t>(limit) * draws / size);
    while (rank(draw) < limit) ++draw;
    return draw;
  }

  [[nodiscard]] std::size_t bound(std::size_t draw) const {
    return static_cast<std::size_t>(static_cast<__uint128_t>(draw) * size / draws);
  }
};

}  // namespace

std::vector<std::size_t> stratified_sample(std::span<const std::uint8_t> classes, double share,
                                           std::uint64_t seed, int threads) {
  if (!(share > 0 && share <= 1)) fail("the share to sample must be above 0 and at most 1, not {}", share);
  const ClassRuns runs(classes, threads);
  std::array<Stratum, most_classes> strata;
  std::size_t all_draws = 0;
  for (std::size_t own = 0; own < strata.size(); ++own) {
    const std::size_t size = runs.sizes()[own];
    const auto draws = std::min<std::size_t>(size, std::max(1LL, std::llround(share * size)));
    strata[own] = {size, draws, math::random_bits(seed, own)};
    all_draws += draws;
  }

  std::vector<std::size_t> sample(all_draws);
  parallel_for(runs.blocks(), threads, [&](std::size_t block, int) {
    ClassRuns::Counts drawn;
    ClassRuns::Counts next_rank;
    std::size_t place = 0;
    for (std::size_t own = 0; own < strata.size(); ++own) {
      drawn[own] = strata[own].draws_below(runs.before(block)[own]);
      next_rank[own] = strata[own].rank(drawn[own]);
      place += drawn[own];
    }
    runs.for_each_in(block, [&](const ClassRuns::Run& run) {
      for (std::size_t& rank = next_rank[run.own]; rank < run.rank + run.size;
           rank = strata[run.own].rank(++drawn[run.own]))
        sample[place++] = run.begin + rank - run.rank;
    });
  });
  return sample;
}

std::vector<std::uint16_t> stratified_folds(std::span<const std::uint8_t> classes, std::size_t folds,
                                            std::uint64_t seed) {
  // Each class gets a shuffled deck of folds, dealt on from where the class before it stopped.
  std::array<std::vector<std::uint16_t>, 256> decks;
  for (const std::uint8_t own : classes) decks[own].push_back(0);
  std::size_t dealt = 0;
  for (std::size_t own = 0; own < decks.size(); ++own) {
    std::vector<std::uint16_t>& deck = decks[own];
    const std::uint64_t key = math::random_bits(seed, own);
    for (std::size_t card = 0; card < deck.size(); ++card) {
      deck[card] = dealt++ % folds;
      std::swap(deck[card], deck[math::random_bits(key, card) % (card + 1)]);
    }
  }
  std::vector<std::uint16_t> assigned;
  assigned.reserve(classes.size());
  for (const std::uint8_t own : classes) {
    assigned.push_back(decks[own].back());
    decks[own].pop_back();
  }
  return assigned;
}

}  // namespace sclpp
