// Only ratios of weights matter. So a round rescales just the samples on the rarer side of its stump, right
// or wrong, and corrects the histograms by the difference. Integer weights keep those corrections exact.
#include "ecoc/adaboost.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "sclpp/host_memory.hpp"
#include "sclpp/parallel_shares.hpp"

namespace sclpp::ecoc {
namespace {

constexpr std::size_t bins = 256;
constexpr std::size_t block_rows = 2048;
// A round at most doubles the total, and may shrink it a long way.
constexpr double fresh_total = 0x1p54;
constexpr std::int64_t least_total = std::int64_t{1} << 46;
constexpr std::int64_t most_total = std::int64_t{1} << 61;

/// Votes `sign` for the lower class above `bin`, and against it elsewhere. A bin of -1 is a constant vote.
struct BinStump {
  std::size_t feature = 0;
  int bin = -1;
  int sign = 1;
  double alpha = 0;
};

/// Rows of one class, and where their weights are.
struct Block {
  std::size_t first_row;
  std::size_t count;
  /// The rows from the first to the end of the class.
  std::size_t rest;
  std::size_t first_weight;
  int sign;  // +1 in the lower class
};

using Offsets = std::array<std::uint16_t, block_rows>;

/// Lists the offsets of the values above `bin`, or those of the others, and returns how many. Most rows are
/// passed over, so they are compared in vectors, and then looked at 64 at a time.
std::size_t list_side(std::span<const std::uint8_t> values, int bin, bool above, Offsets& offsets) {
  const auto least = static_cast<std::uint8_t>(bin + 1);
  std::array<std::uint8_t, block_rows + 64> flags;
  std::ranges::transform(values, flags.begin(),
                         [=](std::uint8_t value) { return (value >= least) == above; });
  std::fill_n(&flags[values.size()], 64, 0);
  std::size_t count = 0;
  for (std::size_t first = 0; first < values.size(); first += 64) {
    std::uint64_t bits = 0;
    for (std::size_t part = 0; part < 64; part += 8) {
      std::uint64_t eight = 0;
      std::memcpy(&eight, &flags[first + part], 8);
      bits |= eight * 0x0102040810204080 >> 56 << part;
    }
    for (; bits != 0; bits &= bits - 1) offsets[count++] = first + std::countr_zero(bits);
  }
  return count;
}

class Booster {
 public:
  Booster(const BinnedSet& set, std::size_t lower, std::size_t upper, int threads)
      : set_(set),
        threads_(thread_count(threads)),
        weights_(allocate_host<std::int64_t>(set.class_size(lower) + set.class_size(upper))),
        tallies_(threads_, Tally{std::vector<std::int64_t>(set.features * bins), 0}) {
    const double roots = std::sqrt(set.class_size(lower)) + std::sqrt(set.class_size(upper));
    std::size_t placed = 0;
    for (const std::size_t index : {lower, upper}) {
      const std::size_t size = set.class_size(index);
      for (std::size_t row = 0; row < size; row += block_rows) {
        blocks_.push_back({set.class_begin[index] + row, std::min(block_rows, size - row), size - row,
                           placed + row, index == lower ? 1 : -1});
      }
      placed += size;
    }
    for_each_block([&](const Block& block, int) {
      const std::size_t size = set.class_size(block.sign > 0 ? lower : upper);
      std::fill_n(&weights_[block.first_weight], block.count,
                  std::llround(fresh_total / roots / std::sqrt(size)));
    });
    polls_.resize(2 * set.features);
    parallel_for(polls_.size(), threads_, [&](std::size_t poll, int) {
      const std::size_t own = poll % 2 == 0 ? lower : upper;
      for (std::size_t row = set.class_begin[own]; row < set.class_begin[own + 1]; row += 64)
        polls_[poll].push_back(set.by_feature[poll / 2 * set.rows + row]);
    });
    rescale_all(1);
  }

  std::vector<BinStump> run(std::size_t rounds, const std::function<bool()>& go_on) {
    std::vector<BinStump> stumps;
    while (stumps.size() < rounds && go_on()) {
      if (total() < least_total || total() > most_total)
        rescale_all(fresh_total / static_cast<double>(total()));
      auto [stump, edge] = best_stump();
      if (edge <= 0) break;
      const std::int64_t wrong = (total() - edge) / 2;
      if (wrong == 0) {
        // It needs no help, and must outvote whatever came before.
        stump.alpha = 1;
        for (const BinStump& earlier : stumps) stump.alpha += earlier.alpha;
        stumps.push_back(stump);
        break;
      }
      const double odds = static_cast<double>(total() - wrong) / static_cast<double>(wrong);
      stump.alpha = std::log(odds) / 2;
      stumps.push_back(stump);
      if (stumps.size() < rounds) reweight(stump, odds);
    }
    return stumps;
  }

  /// How many of each class the stumps, with these whole weights, get right.
  std::array<std::size_t, 2> hits(const std::vector<BinStump>& stumps,
                                  const std::vector<std::int32_t>& weights) {
    std::vector<std::int32_t> margins(set_.features * bins);
    for (std::size_t index = 0; index < stumps.size(); ++index) {
      for (int bin = 0; bin < static_cast<int>(bins); ++bin) {
        margins[stumps[index].feature * bins + bin] +=
            bin > stumps[index].bin ? weights[index] : -weights[index];
      }
    }
    std::array<std::atomic<std::size_t>, 2> hits{};
    for_each_block([&](const Block& block, int) {
      std::size_t right = 0;
      for (std::size_t row = block.first_row; row < block.first_row + block.count; ++row) {
        std::int32_t margin = 0;
        for (std::size_t feature = 0; feature < set_.features; ++feature) {
          margin += margins[feature * bins + set_.by_row[row * set_.features + feature]];
        }
        right += (margin >= 0) == (block.sign > 0) ? 1 : 0;
      }
      hits[block.sign > 0 ? 0 : 1] += right;
    });
    return {hits[0], hits[1]};
  }

 private:
  /// Signed weight by feature and bin, and the unsigned total. Each worker adds to its own, and the first
  /// collects them.
  struct alignas(64) Tally {
    std::vector<std::int64_t> balance;
    std::int64_t total;
  };

  template <class Visit>
  void for_each_block(Visit visit) {
    const std::size_t workers = tallies_.size();
    parallel_shares(workers, (blocks_.size() + workers - 1) / workers, threads_,
                    [&](std::size_t owner, std::size_t piece, int worker) {
                      if (const std::size_t index = piece * workers + owner; index < blocks_.size())
                        visit(blocks_[index], worker);
                    });
  }

  [[nodiscard]] std::int64_t total() const { return tallies_[0].total; }

  /// The stump with the greatest edge: the weight it gets right less the weight it gets wrong.
  [[nodiscard]] std::pair<BinStump, std::int64_t> best_stump() const {
    const std::vector<std::int64_t>& balance = tallies_[0].balance;
    std::int64_t constant = 0;
    for (std::size_t bin = 0; bin < bins; ++bin) constant += balance[bin];
    BinStump best{0, -1, constant >= 0 ? 1 : -1};
    std::int64_t best_edge = std::abs(constant);
    for (std::size_t feature = 0; feature < set_.features; ++feature) {
      std::int64_t edge = constant;
      for (std::size_t bin = 0; bin < set_.thresholds[feature].size(); ++bin) {
        edge -= 2 * balance[feature * bins + bin];
        if (std::abs(edge) > best_edge) {
          best_edge = std::abs(edge);
          best = {feature, static_cast<int>(bin), edge >= 0 ? 1 : -1};
        }
      }
    }
    // Empty bins above tie with this one. The middle of the gap leaves the widest margin.
    int last = best.bin;
    const int limit = best.bin < 0 ? 0 : static_cast<int>(set_.thresholds[best.feature].size());
    while (last + 1 < limit && balance[best.feature * bins + last + 1] == 0) ++last;
    best.bin += (last - best.bin) / 2;
    return {best, best_edge};
  }

  /// Multiplies the weights of some rows. The tally gains the change if they are `counted` already, and else
  /// the whole.
  void rescale(const Block& block, std::span<const std::uint16_t> offsets, double factor, bool counted,
               Tally& tally) {
    const std::size_t features = set_.features;
    const std::uint8_t* rows = &set_.by_row[block.first_row * features];
    std::int64_t* weights = &weights_[block.first_weight];
    std::int64_t* balance = tally.balance.data();
    std::int64_t gained = 0;
    const std::int64_t sign = block.sign;
    const std::size_t last = block.rest - 1;
    for (const std::size_t offset : offsets) {
      // The processor does not foresee scattered rows, but those chosen lie in clusters.
      const std::size_t coming = std::min(offset + 256, last);
      __builtin_prefetch(weights + coming);
      __builtin_prefetch(rows + coming * features);
      const std::int64_t old = weights[offset];
      const auto weight =
          std::max<std::int64_t>(1, static_cast<std::int64_t>(static_cast<double>(old) * factor));
      const std::int64_t change = counted ? weight - old : weight;
      weights[offset] = weight;
      gained += change;
      const std::uint8_t* row = rows + offset * features;
#pragma GCC unroll 8
      for (std::size_t feature = 0; feature < features; ++feature)
        balance[feature * bins + row[feature]] += change * sign;
    }
    tally.total += gained;
  }

  void collect() {
    const std::span parts = std::span(tallies_).subspan(1);
    for (Tally& part : parts) tallies_[0].total += std::exchange(part.total, 0);
    parallel_blocks(set_.features * bins, bins / 2, parts.size() > 2 ? threads_ : 1,
                    [&](std::size_t begin, std::size_t end, int) {
                      for (Tally& part : parts) {
                        for (std::size_t index = begin; index < end; ++index)
                          tallies_[0].balance[index] += std::exchange(part.balance[index], 0);
                      }
                    });
  }

  void rescale_all(double factor) {
    std::ranges::fill(tallies_[0].balance, 0);
    tallies_[0].total = 0;
    Offsets all;
    std::iota(all.begin(), all.end(), 0);
    for_each_block([&](const Block& block, int worker) {
      rescale(block, {all.data(), block.count}, factor, false, tallies_[worker]);
    });
    collect();
  }

  /// Makes the weight of the samples that `stump` gets wrong equal to that of the others.
  void reweight(const BinStump& stump, double odds) {
    const std::uint8_t* column = set_.by_feature.get() + stump.feature * set_.rows;
    std::int64_t wrong_less_right = 0;
    for (std::size_t side = 0; side < 2; ++side) {
      const std::vector<std::uint8_t>& poll = polls_[2 * stump.feature + side];
      const std::int64_t above = std::ranges::count_if(poll, [&](int bin) { return bin > stump.bin; });
      wrong_less_right += (std::ssize(poll) - 2 * above) * (side == 0 ? stump.sign : -stump.sign);
    }
    // Shrinking by large odds would round the small weights away.
    const bool raise_wrong = wrong_less_right <= 0 || odds > 16;
    const double factor = raise_wrong ? odds : 1 / odds;
    for_each_block([&](const Block& block, int worker) {
      const bool above = (stump.sign == block.sign) != raise_wrong;
      Offsets chosen;
      const std::size_t count = list_side({column + block.first_row, block.count}, stump.bin, above, chosen);
      rescale(block, {chosen.data(), count}, factor, true, tallies_[worker]);
    });
    collect();
  }

  const BinnedSet& set_;
  int threads_;
  std::vector<Block> blocks_;
  std::shared_ptr<std::int64_t[]> weights_;
  std::vector<Tally> tallies_;
  /// Every 64th bin of each feature, in the lower and then the upper class: enough to tell a stump's rarer
  /// side.
  std::vector<std::vector<std::uint8_t>> polls_;
};

}  // namespace

Duel boost(const BinnedSet& set, std::size_t lower, std::size_t upper, std::size_t stumps, int threads,
           const std::function<bool()>& go_on) {
  if (set.class_size(upper) == 0) return {{}, 1, 1, 0};
  if (set.class_size(lower) == 0) return {{}, -1, 0, 1};

  Booster booster(set, lower, upper, threads);
  const std::vector<BinStump> found = booster.run(stumps, go_on);
  double alphas = 0;
  for (const BinStump& stump : found) alphas += stump.alpha;

  Duel duel;
  std::vector<std::int32_t> weights;
  for (const BinStump& stump : found) {
    weights.push_back(alphas > 0 ? stump.sign * static_cast<std::int32_t>(stump.alpha / alphas * most_weight)
                                 : 0);
    if (stump.bin < 0) {
      duel.bias += weights.back();
    } else {
      duel.stumps.push_back({static_cast<std::uint32_t>(stump.feature),
                             set.thresholds[stump.feature][stump.bin], weights.back()});
    }
  }
  const std::array<std::size_t, 2> hits = booster.hits(found, weights);
  duel.lower_recall = static_cast<double>(hits[0]) / static_cast<double>(set.class_size(lower));
  duel.upper_recall = static_cast<double>(hits[1]) / static_cast<double>(set.class_size(upper));
  return duel;
}

}  // namespace sclpp::ecoc
