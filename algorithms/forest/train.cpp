#include <algorithm>
#include <cmath>

#include "forest/coding.hpp"
#include "forest/settings.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/passes/forest.hpp"

namespace sclpp::forest {
namespace {

/// Whole numbers, so that the order of the trees cannot show in their sum.
using Gains = std::vector<__uint128_t>;

/// Numbers the splits breadth first, whatever order they were grown in, and gives them their thresholds.
std::vector<Split> finish_tree(std::span<const math::GrownSplit> records, const Coding& coding,
                               Gains& gains) {
  const std::uint32_t root = records[0].links[0];
  if (root >= leaf_bit) return {{-INFINITY, 0, {root, root}}};
  std::vector<Split> splits(records.size() - 1);
  std::vector<std::uint32_t> order(records.size());
  order[0] = root;
  std::uint32_t listed = 1;
  for (std::size_t index = 0; index < splits.size(); ++index) {
    const math::GrownSplit& record = records[order[index]];
    const std::uint32_t feature = record.feature & ~missing_above_bit;
    const Bins& bins = coding.bins[feature];
    Split& split = splits[index];
    // Past the last bin, the split is between the missing values and all others.
    split.threshold =
        record.first_above < bins.size() ? bins.threshold(record.last_below, record.first_above) : INFINITY;
    split.feature = record.feature;
    for (int side = 0; side < 2; ++side) {
      const bool is_split = record.links[side] < leaf_bit;
      order[listed] = record.links[side];
      split.links[side] = is_split ? listed : record.links[side];
      listed += is_split ? 1 : 0;
    }
    gains[feature] += record.gain;
  }
  return splits;
}

void join_trees(std::vector<std::vector<Split>>& trees, Model& model, int threads) {
  model.tree_starts = {0};
  for (const std::vector<Split>& tree : trees)
    model.tree_starts.push_back(model.tree_starts.back() + tree.size());
  const auto splits = allocate_host<Split>(model.tree_starts.back());
  parallel_blocks(trees.size(), 16, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t tree = begin; tree < end; ++tree)
      std::ranges::copy(trees[tree], &splits[model.tree_starts[tree]]);
  });
  model.splits = splits;
}

Model grow(const Device& device, const TrainingSet& set, const Options& options, std::uint64_t seed,
           bool shuffle_features, const Progress& progress) {
  check_settings(set, options);
  const std::size_t features = set.samples.features;
  const math::Bagging bagging = bagging_of(set.samples.rows, options, seed);
  const WholeWeights weights(options, set.class_count, bagging.draws);
  const Coding coding(set.samples, options.exact, device.threads());
  if (coding.bytes > device.memory().largest_array) {
    fail("the coded table takes {} bytes, more than the device can hold in one piece; train on the CPU",
         coding.bytes);
  }

  const auto limited = [](std::size_t value) {
    return static_cast<std::uint32_t>(std::min(value, most_rows));
  };
  const bool has_missing = std::ranges::min(coding.missing_codes) != NO_MISSING_CODE;
  const math::GrowthRules rules{.features = limited(features),
                                .classes = limited(set.class_count),
                                .codes = coding.most_codes,
                                .orders = has_missing ? 2U : 1U,
                                .mtry = limited(mtry_of(options, features)),
                                .shuffle_features = shuffle_features ? 1U : 0U,
                                .depth_limit = limited(options.depth > 0 ? options.depth : most_rows),
                                .min_node_size = limited(options.min_node_size),
                                .narrow_size = weights.narrow_size};
  passes::CodedSet coded;
  coded.codes = RawArray::mirror(device, coding.codes, coding.bytes);
  coded.missing_codes = {device, coding.missing_codes};
  coded.classes = {device, set.classes};
  coded.class_weights = {device, weights.weights};
  coded.rules = rules;
  coded.bagging = bagging;

  std::vector<std::vector<Split>> trees(options.trees);
  std::vector<Gains> gains(device.threads(), Gains(features));
  const auto keep = [&](std::size_t tree, std::span<const math::GrownSplit> records, int worker) {
    trees[tree] = finish_tree(records, coding, gains[worker]);
  };
  passes::grow_trees(device, coded, options.trees, keep, progress);

  Model model;
  model.classes = set.class_count;
  model.features = features;
  join_trees(trees, model, device.threads());
  for (std::size_t feature = 0; feature < features; ++feature) {
    __uint128_t sum = 0;
    for (const Gains& part : gains) sum += part[feature];
    model.impurity_importance.push_back(std::ldexp(static_cast<double>(sum), -math::GAIN_FRACTION_BITS) *
                                        weights.unit / static_cast<double>(options.trees));
  }
  report(progress, 1);
  return model;
}

}  // namespace

Model train(const Device& device, const TrainingSet& set, const Options& options, std::uint64_t seed,
            const Progress& progress) {
  return grow(device, set, options, seed, true, progress);
}

std::optional<BestSplit> best_split(const Device& device, const TrainingSet& set,
                                    std::span<const std::size_t> candidates, const Options& options) {
  set.validate();
  if (candidates.empty()) fail("there are no candidate features");
  if (const std::size_t last = std::ranges::max(candidates); last >= set.samples.features) {
    fail("feature {} is a candidate, but there are {} features", last, set.samples.features);
  }
  const auto values = allocate_host<float>(set.samples.rows * candidates.size());
  parallel_blocks(set.samples.rows, 16384, device.threads(), [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t row = begin; row < end; ++row) {
      std::ranges::transform(candidates, &values[row * candidates.size()],
                             [&](std::size_t feature) { return set.samples.row(row)[feature]; });
    }
  });

  // The root of one tree that draws every row once, and every candidate in turn.
  const Samples samples{set.samples.rows, candidates.size(), values};
  const Options stump{.trees = 1,
                      .mtry = candidates.size(),
                      .depth = 1,
                      .sample_fraction = 1,
                      .replace = false,
                      .class_weights = options.class_weights,
                      .exact = options.exact};
  const Model model = grow(device, {samples, set.classes, set.class_count}, stump, 0, false, {});
  const Split& root = model.splits[0];
  if (root.threshold == -INFINITY) return std::nullopt;
  const std::size_t chosen = root.feature & ~missing_above_bit;
  return BestSplit{candidates[chosen], root.threshold, root.feature >= missing_above_bit,
                   model.impurity_importance[chosen] / static_cast<double>(samples.rows)};
}

}  // namespace sclpp::forest
