// Each thread grows whole trees, depth first, so that a subtree's rows stay in its cache. Trees that are too
// few to go round are cut into subtrees first.
#include <algorithm>
#include <atomic>
#include <bit>
#include <memory>
#include <mutex>
#include <utility>

#include "openmp/forest.hpp"
#include "openmp/split_search.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::openmp {
namespace {

/// A node to grow. Its entries are in the array of its depth's parity.
struct Task {
  std::array<math::Entry*, 2> entries;
  std::uint64_t key;
  std::uint32_t begin;
  std::uint32_t end;
  std::uint32_t depth;
  std::uint32_t link;

  [[nodiscard]] std::uint32_t size() const { return end - begin; }
  [[nodiscard]] Task child(std::uint32_t side, std::uint32_t middle, std::uint32_t parent) const {
    return {entries,   math::child_key(key, side), side == 0 ? begin : middle, side == 0 ? middle : end,
            depth + 1, 2 * parent + side};
  }
};

/// The rows that a tree drew.
class Bag {
 public:
  /// Returns the root, which is good until the next call.
  Task draw(const passes::CodedSet& set, std::uint32_t tree) {
    const math::Bagging& bagging = set.bagging;
    // One to spare, for the write after the last entry.
    const std::size_t room = bagging.draws + 1;
    if (!entries_) {
      entries_ = allocate_host<math::Entry>(2 * room);
      repeats_ = allocate_host<std::uint32_t>(bagging.rows);
    }
    std::fill_n(repeats_.get(), bagging.rows, 0);
    draw_rows(1, bagging, tree, 1, repeats_.get());
    const std::uint8_t* classes = set.classes.data();
    std::uint32_t count = 0;
    for (std::uint32_t row = 0; row < bagging.rows; ++row) {
      const std::uint32_t repeats = repeats_[row];
      entries_[count] = {row, math::make_tag(repeats, classes[row])};
      count += repeats > 0 ? 1 : 0;
    }
    return {{&entries_[0], &entries_[room]},
            math::tree_key(bagging, tree, math::STREAM_OF_NODES),
            0,
            count,
            0,
            0};
  }

 private:
  std::shared_ptr<math::Entry[]> entries_;
  std::shared_ptr<std::uint32_t[]> repeats_;
};

class TreeGrower {
 public:
  explicit TreeGrower(const passes::CodedSet& set) : set_(set), rules_(set.rules) {}

  /// Grows at most `nodes` nodes from `root` on, as a tree of their own. The records last until the next
  /// call.
  std::span<const math::GrownSplit> grow(const Task& root, std::size_t nodes = SIZE_MAX) {
    records_.assign(1, {});
    pending_.assign(1, root);
    pending_[0].link = 0;
    for (; nodes > 0 && !pending_.empty(); --nodes) {
      const Task task = pending_.back();
      pending_.pop_back();
      const std::uint32_t link = grow_node(task);
      records_[task.link / 2].links[task.link % 2] = link;
    }
    return records_;
  }

  /// The nodes that grow() left.
  [[nodiscard]] std::span<const Task> pending() const { return pending_; }

 private:
  void summarise(const Task& task) {
    node_.entries = {task.entries[task.depth % 2] + task.begin, task.size()};
    std::uint64_t seen = 0;  // by class, modulo 64
    for (std::size_t index = 0; index < node_.entries.size(); ++index) {
      const std::uint32_t own = math::class_of(node_.entries[index].tag);
      totals_[own][index % 2] += math::repeats_of(node_.entries[index].tag);
      seen |= std::uint64_t{1} << own % 64;
    }
    math::NodeSummary summary = math::empty_summary();
    node_.weighted = false;
    const std::uint32_t* weights = set_.class_weights.data();
    for (std::uint32_t base = 0; base < rules_.classes; base += 64) {
      for (std::uint64_t bits = seen; bits != 0; bits &= bits - 1) {
        const std::uint32_t own = base + std::countr_zero(bits);
        const std::uint32_t total = std::exchange(totals_[own][0], 0) + std::exchange(totals_[own][1], 0);
        if (total == 0) continue;
        node_.rank_of_class[own] = summary.classes_present;
        node_.totals[summary.classes_present] = total;
        node_.weights[summary.classes_present] = weights[own];
        node_.weighted = node_.weighted || weights[own] != 1;
        math::summarise_class(&summary, own, weights[own], total);
      }
    }
    node_.totals[summary.classes_present] = 0;
    node_.summary = summary;
    node_.narrow = summary.whole.above <= rules_.narrow_size;
  }

  math::Candidate search(const math::Permutation& order) {
    const std::uint32_t* missing_codes = set_.missing_codes.data();
    math::Candidate best = math::no_candidate();
    for (std::uint32_t draw = 0; draw < rules_.features && best.search == NO_CANDIDATE;) {
      std::size_t count = 0;
      for (const std::uint32_t end = std::max(draw + 1, rules_.mtry); draw < end; ++draw) {
        const std::uint32_t feature = math::drawn_feature(rules_, &order, draw);
        searches_[count++] = {2 * draw, feature, NO_MISSING_CODE};
        if (missing_codes[feature] != NO_MISSING_CODE)
          searches_[count++] = {2 * draw + 1, feature, missing_codes[feature]};
      }
      search_splits(set_, node_, {searches_.data(), count}, scratch_, best);
    }
    return best;
  }

  /// Returns where the second child's entries start.
  template <class Code, bool MISSING>
  std::uint32_t partition(const Task& task, const math::Candidate split, std::uint32_t feature,
                          math::PartitionNotes& result) {
    const Code* codes = static_cast<const Code*>(set_.codes.handle()) + feature;
    const std::size_t width = rules_.features;
    const std::uint32_t missing_code = MISSING ? set_.missing_codes.data()[feature] : NO_MISSING_CODE;
    math::Entry* target = task.entries[1 - task.depth % 2];
    // The rows of a large node have left the cache since its search.
    constexpr std::size_t rows_ahead = 64;
    math::PartitionNotes notes{};
    std::size_t front = task.begin;
    std::size_t back = task.end - 1;
    const std::span entries = node_.entries;
    for (std::size_t index = 0; index < entries.size(); ++index) {
      if (index + rows_ahead < entries.size())
        __builtin_prefetch(codes + entries[index + rows_ahead].row * width);
      const math::Entry entry = entries[index];
      const std::uint32_t side =
          math::partition_entry(&notes, split, missing_code, codes[entry.row * width], entry.tag);
      // Writing to both ends costs less than a branch, and the wrong one is written over.
      target[front] = entry;
      target[back] = entry;
      front += 1 - side;
      back -= side;
    }
    result = notes;
    return front;
  }

  /// Returns the link to the node.
  std::uint32_t grow_node(const Task& task) {
    summarise(task);
    if (!math::may_split(rules_, node_.summary, task.depth)) return LEAF_BIT | node_.summary.majority;
    const math::Permutation order = math::random_permutation(task.key, rules_.features);
    const math::Candidate best = search(order);
    if (best.search == NO_CANDIDATE) return LEAF_BIT | node_.summary.majority;

    const std::uint32_t feature = math::drawn_feature(rules_, &order, best.search / 2);
    math::PartitionNotes notes{};
    const bool is_complete = set_.missing_codes.data()[feature] == NO_MISSING_CODE;
    const std::uint32_t middle = !set_.has_byte_codes()
                                     ? partition<std::uint32_t, true>(task, best, feature, notes)
                                 : is_complete ? partition<std::uint8_t, false>(task, best, feature, notes)
                                               : partition<std::uint8_t, true>(task, best, feature, notes);
    const auto index = static_cast<std::uint32_t>(records_.size());
    const math::GrownSplit& record =
        records_.emplace_back(math::record_split(node_.summary, best, feature, notes));
    for (const std::uint32_t side : {1, 0}) {
      if (record.links[side] == 0) pending_.push_back(task.child(side, middle, index));
    }
    return index;
  }

  const passes::CodedSet& set_;
  math::GrowthRules rules_;
  std::vector<math::GrownSplit> records_;
  std::vector<Task> pending_;
  /// Zero between nodes. Each class has two, since an addition waits for the last to the same counter.
  std::array<std::array<std::uint32_t, 2>, 256> totals_{};
  SearchNode node_{};
  std::vector<Search> searches_ = std::vector<Search>(2 * rules_.mtry);
  SearchScratch scratch_;
};

/// What a thread keeps from tree to tree.
struct alignas(64) Worker {
  Bag bag;
  std::unique_ptr<TreeGrower> grower;

  TreeGrower& grower_for(const passes::CodedSet& set) {
    if (!grower) grower = std::make_unique<TreeGrower>(set);
    return *grower;
  }
};

/// Hangs `part` on a link of `tree`, and returns how far its records have moved.
std::uint32_t graft(std::vector<math::GrownSplit>& tree, std::uint32_t link,
                    std::span<const math::GrownSplit> part) {
  const auto shift = static_cast<std::uint32_t>(tree.size() - 1);
  const auto shifted = [&](std::uint32_t own) { return own < LEAF_BIT ? own + shift : own; };
  tree[link / 2].links[link % 2] = shifted(part[0].links[0]);
  for (math::GrownSplit record : part.subspan(1)) {
    for (std::uint32_t& own : record.links) own = shifted(own);
    tree.push_back(record);
  }
  return shift;
}

/// Grows fewer trees than there are workers: their large nodes a level at a time, and then the subtrees
/// below.
void grow_together(std::span<Worker> workers, const passes::CodedSet& set, std::size_t first_tree,
                   std::size_t count, const passes::TreeSink& sink, const Progress& progress) {
  struct Tree {
    std::mutex mutex;
    std::vector<math::GrownSplit> records{math::GrownSplit{}};
  };
  struct Job {
    Tree* tree;
    Task task;
  };
  const int threads = static_cast<int>(workers.size());
  std::vector<Tree> trees(count);
  std::vector<Job> jobs(count);
  parallel_for(count, threads, [&](std::size_t tree, int) {
    jobs[tree] = {&trees[tree], workers[tree].bag.draw(set, first_tree + tree)};
  });
  const std::size_t largest_subtree = std::max<std::size_t>(256, count * set.bagging.draws / (8 * threads));
  while (!jobs.empty()) {
    std::ranges::sort(jobs, std::greater{}, [](const Job& job) { return job.task.size(); });
    const std::size_t large =
        std::ranges::count_if(jobs, [&](const Job& job) { return job.task.size() > largest_subtree; });
    const std::size_t taken = large > 0 ? large : jobs.size();
    std::vector<std::vector<Job>> children(taken);
    parallel_for(taken, threads, [&](std::size_t index, int worker) {
      const Job& job = jobs[index];
      TreeGrower& grower = workers[worker].grower_for(set);
      const std::span part = grower.grow(job.task, large > 0 ? 1 : SIZE_MAX);
      if (worker == 0)
        report(progress, large > 0 ? 0 : static_cast<double>(index) / static_cast<double>(taken));
      const std::lock_guard lock(job.tree->mutex);
      const std::uint32_t shift = graft(job.tree->records, job.task.link, part);
      for (Task child : grower.pending()) {
        child.link += 2 * shift;
        children[index].push_back({job.tree, child});
      }
    });
    jobs.erase(jobs.begin(), jobs.begin() + static_cast<std::ptrdiff_t>(taken));
    for (const std::vector<Job>& own : children) jobs.insert(jobs.end(), own.begin(), own.end());
  }
  parallel_for(count, threads,
               [&](std::size_t tree, int worker) { sink(first_tree + tree, trees[tree].records, worker); });
}

}  // namespace

void draw_rows(int threads, const math::Bagging& bagging, std::uint32_t first_tree, std::uint32_t trees,
               std::uint32_t* repeats) {
  parallel_for(trees, threads, [=](std::size_t tree, int) {
    const std::uint64_t key = math::tree_key(bagging, first_tree + tree, math::STREAM_OF_ROWS);
    const math::Permutation order = math::random_permutation(key, bagging.rows);
    std::uint32_t* own = repeats + tree * bagging.rows;
    for (std::uint32_t draw = 0; draw < bagging.draws; ++draw)
      ++own[math::drawn_row(bagging, key, &order, draw)];
  });
}

void grow_trees(int threads, const passes::CodedSet& set, std::size_t first_tree, std::size_t trees,
                const passes::TreeSink& sink, const Progress& progress) {
  std::vector<Worker> workers(threads);
  // Among many trees, the wait for the last few hardly shows.
  const std::size_t shared =
      trees < 8 * workers.size() && set.bagging.draws >= 1024 ? trees % workers.size() : 0;
  const std::size_t whole = trees - shared;
  std::atomic<std::size_t> grown = 0;
  parallel_for(whole, threads, [&](std::size_t tree, int worker) {
    Worker& own = workers[worker];
    sink(first_tree + tree, own.grower_for(set).grow(own.bag.draw(set, first_tree + tree)), worker);
    ++grown;
    if (worker == 0) report(progress, static_cast<double>(grown) / static_cast<double>(trees));
  });
  if (shared == 0) return;
  grow_together(workers, set, first_tree + whole, shared, sink,
                part_of(progress, static_cast<double>(whole) / static_cast<double>(shared),
                        static_cast<double>(trees) / static_cast<double>(shared)));
}

}  // namespace sclpp::openmp
