#include "algorithms/forest_reference.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "math/tree_growth.h"
#include "sclpp/host_memory.hpp"

namespace reference {

using namespace sclpp;
using Rows = std::vector<std::size_t>;

namespace {

bool above(float value, float threshold, bool missing_above) {
  return std::isnan(value) ? missing_above : value > threshold;
}

std::vector<std::int64_t> counts_of(const TrainingSet& set, const Rows& rows) {
  std::vector<std::int64_t> counts(set.class_count);
  for (const std::size_t row : rows) ++counts[set.classes[row]];
  return counts;
}

std::int64_t weight_of(const std::vector<double>& weights, std::size_t index) {
  return weights.empty() ? 1 : std::llround(weights[index]);
}

std::int64_t squares_of(const TrainingSet& set, const Rows& rows, const std::vector<double>& weights) {
  const std::vector<std::int64_t> counts = counts_of(set, rows);
  std::int64_t sum = 0;
  for (std::size_t index = 0; index < counts.size(); ++index)
    sum += weight_of(weights, index) * counts[index] * counts[index];
  return sum;
}

std::array<Rows, 2> divide(const TrainingSet& set, const Rows& rows, const forest::BestSplit& split) {
  std::array<Rows, 2> sides;
  for (const std::size_t row : rows)
    sides[above(set.samples.row(row)[split.feature], split.threshold, split.missing_above)].push_back(row);
  return sides;
}

/// The midpoints, then infinity, which parts the missing values from all others.
std::vector<float> thresholds_of(const std::set<float>& values) {
  std::vector<float> thresholds;
  for (auto high = values.begin(); high != values.end(); ++high) {
    if (high == values.begin()) continue;
    const auto middle = static_cast<float>((double{*std::prev(high)} + *high) / 2);
    thresholds.push_back(middle == *high ? *std::prev(high) : middle);
  }
  thresholds.push_back(INFINITY);
  return thresholds;
}

struct Node {
  Rows rows;
  std::uint64_t key;
  std::size_t depth;
  std::size_t parent;
  std::size_t side;
};

std::optional<forest::BestSplit> split_node(const TrainingSet& set, const forest::Options& options,
                                            const Node& node) {
  if (node.rows.size() <= options.min_node_size || (options.depth > 0 && node.depth == options.depth))
    return std::nullopt;
  const std::size_t features = set.samples.features;
  const std::size_t mtry = options.mtry > 0 ? options.mtry : static_cast<std::size_t>(std::sqrt(features));
  const math::Permutation order = math::random_permutation(node.key, features);
  Rows drawn;
  while (drawn.size() < features) {
    drawn.push_back(math::permuted(&order, drawn.size()));
    if (drawn.size() < mtry) continue;
    if (const auto split = best_split(set, node.rows, drawn, options.class_weights)) return split;
  }
  return std::nullopt;
}

}  // namespace

std::optional<forest::BestSplit> best_split(const TrainingSet& set, const Rows& rows,
                                            std::span<const std::size_t> candidates,
                                            const std::vector<double>& weights) {
  const auto size = static_cast<std::int64_t>(rows.size());
  if (std::ranges::max(counts_of(set, rows)) == size) return std::nullopt;
  std::optional<forest::BestSplit> best;
  __int128_t best_numerator = 0;
  __int128_t best_denominator = 1;
  for (const std::size_t feature : candidates) {
    std::set<float> values;
    bool has_missing = false;
    for (const std::size_t row : rows) {
      const float value = set.samples.row(row)[feature];
      std::isnan(value) ? void(has_missing = true) : void(values.insert(value));
    }
    for (const bool missing_above : {true, false}) {
      for (const float threshold :
           missing_above || has_missing ? thresholds_of(values) : std::vector<float>{}) {
        forest::BestSplit split{feature, threshold, missing_above};
        const auto [low, high] = divide(set, rows, split);
        if (low.empty() || high.empty()) continue;
        const __int128_t numerator = __int128_t{squares_of(set, low, weights)} * high.size() +
                                     __int128_t{squares_of(set, high, weights)} * low.size();
        const __int128_t denominator = low.size() * high.size();
        if (numerator * best_denominator <= best_numerator * denominator) continue;
        std::tie(best_numerator, best_denominator) = std::pair(numerator, denominator);
        if (!has_missing) split.missing_above = high.size() > low.size();
        split.gain = (static_cast<double>(numerator) / static_cast<double>(denominator) -
                      1.0 * squares_of(set, rows, weights) / size) /
                     size;
        best = split;
      }
    }
  }
  return best;
}

Rows drawn_rows(std::size_t rows, const forest::Options& options, std::uint64_t seed, std::size_t tree) {
  const std::uint64_t key = math::tree_key({seed, 0, 0, 0, 0}, tree, math::STREAM_OF_ROWS);
  const math::Permutation order = math::random_permutation(key, rows);
  Rows drawn(std::max(1L, std::lround(rows * options.sample_fraction.value_or(options.replace ? 1 : 0.632))));
  for (std::size_t draw = 0; draw < drawn.size(); ++draw) {
    drawn[draw] = options.replace ? math::random_below(key, draw, rows) : math::permuted(&order, draw);
  }
  return drawn;
}

forest::Model grow_forest(const TrainingSet& set, const forest::Options& options, std::uint64_t seed) {
  forest::Model model{
      set.class_count, set.samples.features, nullptr, {0}, std::vector<double>(set.samples.features)};
  std::vector<forest::Split> all;
  for (std::size_t tree = 0; tree < options.trees; ++tree) {
    std::vector<forest::Split> splits;
    std::deque<Node> waiting;
    waiting.push_back({drawn_rows(set.samples.rows, options, seed, tree),
                       math::tree_key({seed, 0, 0, 0, 0}, tree, math::STREAM_OF_NODES), 0, 0, 0});
    for (; !waiting.empty(); waiting.pop_front()) {
      const Node& node = waiting.front();
      auto link = static_cast<std::uint32_t>(splits.size());
      if (const auto split = split_node(set, options, node)) {
        splits.push_back({split->threshold,
                          static_cast<std::uint32_t>(split->feature) |
                              (split->missing_above ? forest::missing_above_bit : 0),
                          {}});
        model.impurity_importance[split->feature] += split->gain * node.rows.size() / options.trees;
        const std::array<Rows, 2> sides = divide(set, node.rows, *split);
        for (const std::size_t side : {0, 1})
          waiting.push_back({sides[side], math::child_key(node.key, side), node.depth + 1, link, side});
      } else {
        std::vector<std::int64_t> votes = counts_of(set, node.rows);
        for (std::size_t index = 0; index < votes.size(); ++index)
          votes[index] *= weight_of(options.class_weights, index);
        link = forest::leaf_bit | (std::ranges::max_element(votes) - votes.begin());
        if (node.depth == 0) splits.push_back({-INFINITY, 0, {link, link}});
      }
      if (node.depth > 0) splits[node.parent].links[node.side] = link;
    }
    all.insert(all.end(), splits.begin(), splits.end());
    model.tree_starts.push_back(all.size());
  }
  const auto splits = allocate_host<forest::Split>(all.size());
  std::ranges::copy(all, splits.get());
  model.splits = splits;
  return model;
}

std::size_t tree_vote(const forest::Model& model, std::size_t tree, std::span<const float> row) {
  std::uint32_t link = 0;
  while (link < forest::leaf_bit) {
    const forest::Split& split = model.splits[model.tree_starts[tree] + link];
    link = split.links[above(row[split.feature % forest::missing_above_bit], split.threshold,
                             split.feature >= forest::missing_above_bit)];
  }
  return link - forest::leaf_bit;
}

}  // namespace reference
