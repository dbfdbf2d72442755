#include <bit>
#include <future>
#include <numeric>

#include "gpu/forest.hpp"
#include "math/tree_tasks.h"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::gpu {
namespace {

using math::TIERS;
using Counts = std::array<std::uint32_t, TIERS>;

constexpr std::size_t candidate_words = sizeof(math::Candidate) / 4;

/// How the nodes of one tier are launched.
struct TierPlan {
  KernelName kernel;
  std::size_t group = 1;
  std::size_t local_bytes = 0;
  std::uint32_t width = 1;
  std::uint32_t segments = 0;
};

/// The fewest features at once that take as few turns as `most` would.
std::uint32_t even_width(const math::GrowthRules& rules, std::size_t most) {
  return divide_up(rules.mtry, divide_up(rules.mtry, most));
}

/// Some drivers keep a little for themselves.
std::size_t usable_local_words(const Launcher& launcher) {
  return (std::min<std::size_t>(launcher.local_memory(), 48 << 10) - 256) / 4;
}

TierPlan plan_tiny(Launcher& launcher, const passes::CodedSet& set, std::uint32_t most_entries) {
  const bool bytes = set.has_byte_codes();
  TierPlan plan{
      {"forest_tiny_nodes", "grow_tiny_nodes", bytes ? "-DCode=u8 -DWord=u32" : "-DCode=u32 -DWord=u64"}};
  const std::size_t item_words = most_entries * (bytes ? 1 : 2) + set.rules.classes;
  plan.group = std::bit_floor(std::min(
      {std::size_t{64}, launcher.largest_group(plan.kernel), usable_local_words(launcher) / item_words}));
  plan.local_bytes = plan.group * item_words * 4;
  plan.width =
      even_width(set.rules, std::min(std::clamp<std::size_t>(set.rules.mtry / 4, 4, 16), plan.group));
  return plan;
}

TierPlan plan_large(Launcher& launcher, const passes::CodedSet& set, std::size_t wanted_group,
                    std::size_t wanted_words) {
  const math::GrowthRules& rules = set.rules;
  const std::size_t room = usable_local_words(launcher) - math::search_area_start(rules.classes);
  const std::size_t segments = divide_up(rules.codes, math::SEGMENT_CODES);
  const std::size_t histogram_words = (math::SEGMENT_CODES * segments + (segments | 1)) * rules.classes;
  const bool sorts = !set.has_byte_codes() || histogram_words > room;
  TierPlan plan{{"forest_large_nodes", "grow_large_nodes",
                 !sorts                 ? "-DCode=u8 -DMETHOD=BY_HISTOGRAMS"
                 : set.has_byte_codes() ? "-DCode=u8 -DMETHOD=BY_SORTING"
                                        : "-DCode=u32 -DMETHOD=BY_SORTING"}};
  plan.group =
      std::bit_floor(std::min({wanted_group, launcher.largest_group(plan.kernel), room / candidate_words}));
  if (sorts) {
    // An odd number keeps the classes' lines in different banks.
    plan.segments = (std::min(plan.group, room / rules.classes) - 1) | 1;
  } else {
    const std::size_t most =
        std::clamp<std::size_t>(std::min(room, wanted_words) / histogram_words, 1, plan.group);
    plan.width = even_width(rules, most);
    plan.segments = segments;
  }
  const std::size_t search_words = sorts ? plan.segments * rules.classes : plan.width * histogram_words;
  plan.local_bytes =
      4 * (math::search_area_start(rules.classes) + std::max(search_words, plan.group * candidate_words));
  return plan;
}

TierPlan plan_counted(Launcher& launcher, const passes::CodedSet& set, std::size_t wanted_group,
                      std::size_t most_entries) {
  const math::GrowthRules& rules = set.rules;
  if (!set.has_byte_codes()) return plan_large(launcher, set, wanted_group, 0);
  TierPlan plan{{"forest_large_nodes", "grow_large_nodes", "-DCode=u8 -DMETHOD=BY_COUNTING"}};
  const std::size_t room = usable_local_words(launcher) - math::search_area_start(rules.classes);
  plan.group = std::bit_floor(std::min(
      {wanted_group, launcher.largest_group(plan.kernel), room / 2 / rules.classes, room / candidate_words}));
  const std::size_t tally_words = plan.group * rules.classes;
  const std::size_t feature_words = math::KEY_WORDS + 2 * most_entries;
  // More features at once would leave room for fewer groups.
  const std::size_t most = std::clamp<std::size_t>(
      std::min<std::size_t>(room - tally_words, plan.group * 80) / feature_words, 1, plan.group);
  plan.width = even_width(rules, most);
  plan.local_bytes = 4 * (math::search_area_start(rules.classes) +
                          std::max(tally_words + plan.width * feature_words, plan.group * candidate_words));
  return plan;
}

/// The most entries of a node in each tier. With few features to search, a group has little to share out, and
/// items take larger nodes.
Counts tier_limits(const math::GrowthRules& rules) {
  const bool few = rules.mtry <= 4 && rules.codes <= 256;
  return {8, few ? 32U : 16U, few ? 128U : 80U, math::MOST_COUNTED, 2048, 16384, 0xFFFFFFFF};
}

std::array<TierPlan, TIERS> plan_tiers(const Device& device, Launcher& launcher, const passes::CodedSet& set,
                                       const Counts& limits) {
  // A driver for a CPU compiles a kernel anew for each size of group, and gains nothing by it.
  const auto group = [&](std::size_t on_gpu) { return device.description().is_gpu ? on_gpu : 64; };
  const std::size_t draws = std::bit_ceil(set.rules.mtry);
  return {plan_tiny(launcher, set, limits[0]),
          plan_tiny(launcher, set, limits[1]),
          plan_counted(launcher, set, group(std::clamp<std::size_t>(4 * draws, 32, 128)), limits[2]),
          plan_counted(launcher, set, group(std::clamp<std::size_t>(8 * draws, 32, 256)), limits[3]),
          plan_large(launcher, set, group(128), 5000),
          plan_large(launcher, set, group(256), 8000),
          plan_large(launcher, set, group(1024), 12000)};
}

/// Grows batches of trees a level at a time, in memory that it keeps between them.
class Grower {
 public:
  Grower(const Device& device, Launcher& launcher, const passes::CodedSet& set, std::size_t trees)
      : device_(device),
        launcher_(launcher),
        set_(set),
        limits_(tier_limits(set.rules)),
        layout_{{}, {}, set.bagging.draws},
        plans_(plan_tiers(device, launcher, set, limits_)),
        batch_(batch_size(trees)) {
    std::size_t tasks = 0;
    for (int tier = 0; tier < TIERS; ++tier) {
      layout_.most_entries[tier] = limits_[tier];
      layout_.first_task[tier] = tasks;
      tasks += batch_ * tasks_per_tree(tier);
    }
    for (int parity = 0; parity < 2; ++parity) {
      entries_[parity] = {device, batch_ * layout_.per_tree};
      tasks_[parity] = {device, tasks};
    }
    records_ = {device, batch_ * layout_.per_tree};
    counters_ = {device, TIERS + batch_};
  }

  [[nodiscard]] std::size_t batch() const { return batch_; }

  void grow(std::uint32_t first_tree, std::uint32_t trees, const Progress& progress) {
    plant(first_tree, trees);
    const double usual_depth = 2.0 * std::bit_width(layout_.per_tree);
    for (std::uint32_t depth = 0; grow_level(depth); ++depth)
      report(progress, std::min(1.0, depth / usual_depth));
  }

  /// Returns the call that hands the trees to `sink`. It needs the device no more, but must end before the
  /// next fetch.
  std::function<void()> fetch(std::uint32_t first_tree, std::uint32_t trees, const passes::TreeSink& sink) {
    std::vector<std::uint32_t> starts(trees + 1);
    counters_.read(std::span(starts).subspan(1), TIERS);
    const std::uint32_t longest = std::ranges::max(starts);
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    const Array<math::GrownSplit> packed(device_, starts.back());
    launcher_.launch_items({"forest_bagging", "pack_records"}, longest, trees, 128, records_,
                           Array<std::uint32_t>(device_, starts), packed, layout_.per_tree);
    // Fresh pages cost more than the transfer, so the next batch gets these, with some to spare.
    if (packed.size() > fetched_room_) {
      fetched_room_ = packed.size() + packed.size() / 16;
      fetched_ = allocate_host<math::GrownSplit>(fetched_room_);
    }
    packed.read({fetched_.get(), packed.size()});
    return [=, &sink, records = fetched_, threads = device_.threads()] {
      parallel_for(trees, threads, [&](std::size_t tree, int worker) {
        sink(first_tree + tree, {records.get() + starts[tree], starts[tree + 1] - starts[tree]}, worker);
      });
    };
  }

 private:
  /// Only a root can have a single entry: any other such node is pure, and so a leaf at once.
  [[nodiscard]] std::size_t tasks_per_tree(int tier) const {
    return divide_up(layout_.per_tree, tier == 0 ? 2 : limits_[tier - 1] + 1);
  }

  [[nodiscard]] std::size_t batch_size(std::size_t trees) const {
    std::size_t task_bytes = 0;
    for (int tier = 0; tier < TIERS; ++tier) task_bytes += tasks_per_tree(tier) * sizeof(math::NodeTask);
    const std::size_t record_bytes = layout_.per_tree * sizeof(math::GrownSplit);
    // The repeats, and later the packed records, are there only for a moment.
    const std::size_t passing_bytes = std::max(record_bytes, set_.bagging.rows * sizeof(std::uint32_t));
    const std::size_t tree_bytes =
        2 * (layout_.per_tree * sizeof(math::Entry) + task_bytes) + record_bytes + passing_bytes;
    const MemoryLimits limits = device_.memory();
    const std::size_t fitting =
        std::min(limits.total / tree_bytes, limits.largest_array / std::max(passing_bytes, task_bytes));
    if (fitting == 0)
      fail("one tree on {} rows needs {} bytes, which the device does not have", set_.bagging.rows,
           tree_bytes);
    // Enough to fill the device; more would only take memory.
    const std::size_t filling = std::max(
        launcher_.compute_units() * (std::size_t{320} << 10) / layout_.per_tree, launcher_.compute_units());
    const std::size_t most =
        std::min({fitting, filling, std::size_t{65535}, (std::size_t{1} << 31) / layout_.per_tree});
    return divide_up(trees, divide_up(trees, most));
  }

  void plant(std::uint32_t first_tree, std::uint32_t trees) {
    const Array<std::uint32_t> repeats(device_, std::size_t{trees} * set_.bagging.rows);
    repeats.set_to_zero();
    counters_.set_to_zero();
    draw_rows(launcher_, set_.bagging, first_tree, trees, repeats);
    launcher_.launch_items({"forest_bagging", "list_entries"}, set_.bagging.rows, trees, 256, repeats,
                           set_.classes, entries_[0], counters_, set_.bagging);
    launcher_.launch_items({"forest_bagging", "plant_roots"}, trees, 1, 64, tasks_[0], counters_, layout_,
                           set_.bagging, first_tree, trees);
  }

  /// Returns false if no node was left to grow.
  bool grow_level(std::uint32_t depth) {
    Counts counts{};
    counters_.read(counts);
    if (counts == Counts{}) return false;
    counters_.write(Counts{});
    for (std::uint32_t tier = 0; tier < TIERS; ++tier) {
      const TierPlan& plan = plans_[tier];
      const std::size_t groups =
          tier < math::ITEM_TIERS ? divide_up(counts[tier], plan.group / plan.width) : counts[tier];
      launcher_.launch(plan.kernel, {groups, 1, plan.group, plan.local_bytes}, set_.codes, set_.missing_codes,
                       set_.class_weights, entries_[depth % 2], entries_[1 - depth % 2], tasks_[depth % 2],
                       tasks_[1 - depth % 2], counters_, records_, set_.rules, layout_,
                       math::TierPass{layout_.first_task[tier], counts[tier], depth, plan.width,
                                      plan.segments, limits_[tier]});
    }
    return true;
  }

  const Device& device_;
  Launcher& launcher_;
  const passes::CodedSet& set_;
  Counts limits_;
  math::TaskLayout layout_;
  std::array<TierPlan, TIERS> plans_;
  std::size_t batch_;
  std::array<Array<math::Entry>, 2> entries_;
  std::array<Array<math::NodeTask>, 2> tasks_;
  Array<math::GrownSplit> records_;
  Array<std::uint32_t> counters_;
  std::shared_ptr<math::GrownSplit[]> fetched_;
  std::size_t fetched_room_ = 0;
};

}  // namespace

void grow_trees(const Device& device, Launcher& launcher, const passes::CodedSet& set, std::size_t first_tree,
                std::size_t trees, const passes::TreeSink& sink, const Progress& progress) {
  Grower grower(device, launcher, set, trees);
  const std::size_t batches = divide_up(trees, grower.batch());
  // The host takes one batch while the device grows the next.
  std::future<void> earlier;
  for (std::size_t batch = 0; batch < batches; ++batch) {
    const std::size_t first = batch * grower.batch();
    const std::size_t count = std::min(grower.batch(), trees - first);
    grower.grow(first_tree + first, count, part_of(progress, batch, batches));
    if (earlier.valid()) earlier.get();
    const std::function<void()> hand_over = grower.fetch(first_tree + first, count, sink);
    if (batch + 1 == batches) return hand_over();
    earlier = std::async(std::launch::async, hand_over);
  }
}

}  // namespace sclpp::gpu
