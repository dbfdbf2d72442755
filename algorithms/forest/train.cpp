#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "forest/coding.hpp"
#include "forest/settings.hpp"
#include "sclpp/classifier.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/passes/forest.hpp"
#include "sclpp/team.hpp"

namespace sclpp::forest {
namespace {

/// Whole numbers, so that the order of the trees cannot show in their sum.
using Gains = std::vector<__uint128_t>;

/// What a thread gathers from the trees that it finishes.
class alignas(64) Harvest {
 public:
  explicit Harvest(std::size_t features) : gains(features) {}

  /// Blocks grow until they get huge pages, whose first touch is much cheaper.
  std::span<Split> room_for(std::size_t count) {
    if (count > free_.size()) {
      const std::size_t size = std::max(count, std::min<std::size_t>(std::max(32 * count, used_), 1 << 21));
      free_ = {blocks_.emplace_back(allocate_host<Split>(size)).get(), size};
    }
    used_ += count;
    return std::exchange(free_, free_.subspan(count)).first(count);
  }

  Gains gains;

 private:
  std::vector<std::shared_ptr<Split[]>> blocks_;
  std::span<Split> free_;
  std::size_t used_ = 0;
};

/// Numbers the splits breadth first, whatever order they were grown in, and gives them their thresholds.
std::span<const Split> finish_tree(std::span<const math::GrownSplit> records, const Coding& coding,
                                   Harvest& harvest) {
  const std::uint32_t root = records[0].links[0];
  const std::span splits = harvest.room_for(std::max<std::size_t>(records.size() - 1, 1));
  if (root >= leaf_bit) {
    splits[0] = {-INFINITY, 0, {root, root}};
    return splits;
  }
  std::vector<std::uint32_t> order(records.size());
  order[0] = root;
  std::uint32_t listed = 1;
  for (std::size_t index = 0; index < splits.size(); ++index) {
    __builtin_prefetch(&records[order[std::min<std::size_t>(index + 16, listed - 1)]]);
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
    harvest.gains[feature] += record.gain;
  }
  return splits;
}

void join_trees(const std::vector<std::span<const Split>>& trees, Model& model, int threads) {
  model.tree_starts = {0};
  for (const std::span<const Split> tree : trees)
    model.tree_starts.push_back(model.tree_starts.back() + tree.size());
  const auto splits = allocate_host<Split>(model.tree_starts.back());
  // Threads that touch one huge page wait for each other.
  const std::size_t block = 1 + (std::size_t{1} << 17) * trees.size() / model.tree_starts.back();
  parallel_blocks(trees.size(), block, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t tree = begin; tree < end; ++tree)
      std::ranges::copy(trees[tree], &splits[model.tree_starts[tree]]);
  });
  model.splits = splits;
}

std::vector<double> importances(const Gains& gains, double unit, std::size_t trees) {
  std::vector<double> means;
  for (const __uint128_t gain : gains)
    means.push_back(static_cast<double>(gain) * unit / static_cast<double>(trees));
  return means;
}

Part grow(const Device& device, const TrainingSet& set, const Options& options, std::uint64_t seed,
          std::size_t first_tree, std::size_t count, bool shuffle_features, const Progress& progress) {
  check_settings(set, options);
  if (count == 0 || first_tree >= options.trees || count > options.trees - first_tree)
    fail("{} trees from tree {} are no part of a forest of {}", count, first_tree, options.trees);
  const std::size_t features = set.samples.features;
  const math::Bagging bagging = bagging_of(set.samples.rows, options, seed);
  const WholeWeights weights(options, set.class_count, bagging.draws);
  const Coding coding(set.samples, options.exact, device.threads());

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
  struct Grower {
    passes::CodedSet coded;
    /// For each of its threads.
    std::vector<Harvest> harvests;
  };
  PerMember<Grower> growers(device, [&](const Device& member) {
    if (coding.bytes > member.memory().largest_array) {
      fail("the coded table takes {} bytes, more than {} can hold in one piece; train on the CPU",
           coding.bytes, member.id());
    }
    Grower grower{{}, std::vector<Harvest>(member.threads(), Harvest(features))};
    grower.coded.codes = RawArray::mirror(member, coding.codes, coding.bytes);
    grower.coded.missing_codes = {member, coding.missing_codes};
    grower.coded.classes = {member, set.classes};
    grower.coded.class_weights = {member, weights.weights};
    grower.coded.rules = rules;
    grower.coded.bagging = bagging;
    return grower;
  });

  std::vector<std::span<const Split>> trees(count);
  ClassifierOptions job{.method = Method::forest, .forest = options};
  job.forest.trees = count;
  Team(device, count, training_cost(set.samples.rows, features, job))
      .split(device.threads(), progress, [&](const Piece& piece) {
        Grower& grower = growers[piece];
        const auto keep = [&](std::size_t tree, std::span<const math::GrownSplit> records, int worker) {
          trees[tree - first_tree] = finish_tree(records, coding, grower.harvests[worker]);
        };
        passes::grow_trees(piece.device, grower.coded, first_tree + piece.first, piece.count, keep,
                           piece.progress);
      });

  Gains gains(features);
  growers.for_each([&](const Member&, const Grower& grower) {
    for (const Harvest& own : grower.harvests)
      std::ranges::transform(gains, own.gains, gains.begin(), std::plus{});
  });
  Part part{first_tree, {}, {}, std::ldexp(weights.unit, -math::GAIN_FRACTION_BITS)};
  part.model.classes = set.class_count;
  part.model.features = features;
  join_trees(trees, part.model, device.threads());
  part.model.impurity_importance = importances(gains, part.gain_unit, count);
  for (const __uint128_t gain : gains)
    part.gains.insert(part.gains.end(),
                      {static_cast<std::uint64_t>(gain), static_cast<std::uint64_t>(gain >> 64)});
  report(progress, 1);
  return part;
}

}  // namespace

Model train(const Device& device, const TrainingSet& set, const Options& options, std::uint64_t seed,
            const Progress& progress) {
  return train_part(device, set, options, seed, 0, options.trees, progress).model;
}

Part train_part(const Device& device, const TrainingSet& set, const Options& options, std::uint64_t seed,
                std::size_t first_tree, std::size_t count, const Progress& progress) {
  return grow(device, set, options, seed, first_tree, count, true, progress);
}

Model join(std::span<const Part> parts, int threads) {
  if (parts.empty()) fail("there are no parts of a forest to join");
  std::multimap<std::size_t, const Part*> in_order;
  for (const Part& part : parts) in_order.emplace(part.first_tree, &part);
  Model model;
  model.classes = parts[0].model.classes;
  model.features = parts[0].model.features;
  std::vector<std::span<const Split>> trees;
  Gains gains(model.features);
  for (const auto& [first_tree, part] : in_order) {
    const Model& own = part->model;
    own.validate(threads);
    if (own.classes != model.classes || own.features != model.features ||
        part->gains.size() != 2 * own.features || part->gain_unit != parts[0].gain_unit) {
      fail("the parts are of different forests");
    }
    if (first_tree != trees.size())
      fail("a part of the forest starts at tree {}, where tree {} is next", first_tree, trees.size());
    for (std::size_t tree = 0; tree < own.trees(); ++tree)
      trees.emplace_back(&own.splits[own.tree_starts[tree]],
                         own.tree_starts[tree + 1] - own.tree_starts[tree]);
    for (std::size_t feature = 0; feature < own.features; ++feature)
      gains[feature] += __uint128_t{part->gains[2 * feature + 1]} << 64 | part->gains[2 * feature];
  }
  join_trees(trees, model, threads);
  model.impurity_importance = importances(gains, parts[0].gain_unit, trees.size());
  return model;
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
  const Model model = grow(device, {samples, set.classes, set.class_count}, stump, 0, 0, 1, false, {}).model;
  const Split& root = model.splits[0];
  if (root.threshold == -INFINITY) return std::nullopt;
  const std::size_t chosen = root.feature & ~missing_above_bit;
  return BestSplit{candidates[chosen], root.threshold, root.feature >= missing_above_bit,
                   model.impurity_importance[chosen] / static_cast<double>(samples.rows)};
}

}  // namespace sclpp::forest
