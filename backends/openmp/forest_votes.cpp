#include <algorithm>
#include <cmath>
#include <vector>

#include "openmp/forest.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::openmp {
namespace {

const math::TreeSplit* tree_of(const passes::TreeBatch& batch, std::size_t tree) {
  return static_cast<const math::TreeSplit*>(batch.array.splits.handle()) +
         batch.array.starts.data()[batch.first + tree];
}

/// A row on its way down a tree.
struct Walker {
  std::uint32_t link;
  std::uint32_t row;
};

/// Takes rows down a tree together, a level at a time. The steps of a level do not depend on each other and
/// do not branch, so their cache misses overlap.
class TreeWalk {
 public:
  TreeWalk(const float* values, std::uint32_t rows, std::uint32_t features)
      : values_(values),
        rows_(rows),
        features_(features),
        walkers_(rows),
        leaves_(rows),
        has_missing_(std::count_if(values, values + std::size_t{rows} * features,
                                   [](float value) { return std::isnan(value); }) > 0) {}

  void vote(const math::TreeSplit* tree, const std::uint32_t* repeats, std::uint32_t classes,
            std::uint32_t* votes) {
    std::uint32_t count = 0;
    for (std::uint32_t row = 0; row < rows_; ++row) {
      walkers_[count] = {0, row};
      count += repeats == nullptr || repeats[row] == 0;
    }
    while (count > 0) count = has_missing_ ? step<true>(tree, count) : step<false>(tree, count);
    for (std::uint32_t row = 0; row < rows_; ++row) {
      votes[row * classes + leaves_[row]] += repeats == nullptr || repeats[row] == 0;
    }
  }

 private:
  template <bool MISSING>
  std::uint32_t step(const math::TreeSplit* tree, std::uint32_t count) {
    Walker* walkers = walkers_.data();
    std::uint8_t* leaves = leaves_.data();
    const float* values = values_;
    const std::size_t features = features_;
    std::size_t kept = 0;
#pragma GCC unroll 4
    for (std::size_t index = 0; index < count; ++index) {
      const Walker walker = walkers[index];
      const math::TreeSplit& split = tree[walker.link];
      const float value = values[walker.row * features + math::feature_of(split)];
      const std::uint32_t link =
          split.links[MISSING ? math::goes_above(split, value) : value > split.threshold];
      walkers[kept] = {link, walker.row};
      leaves[walker.row] = static_cast<std::uint8_t>(link);
      kept += link < LEAF_BIT;
    }
    return kept;
  }

  const float* values_;
  std::uint32_t rows_;
  std::uint32_t features_;
  std::vector<Walker> walkers_;
  std::vector<std::uint8_t> leaves_;
  bool has_missing_;
};

}  // namespace

void add_votes(int threads, const passes::TreeBatch& batch, const float* values, std::uint32_t rows,
               std::uint32_t* votes) {
  const std::uint32_t features = batch.array.features;
  const std::uint32_t classes = batch.array.classes;
  // A block of rows stays in a core's own cache, while all cores share a part of the trees.
  constexpr std::size_t block_bytes = 512 << 10;
  constexpr std::size_t part_bytes = 6 << 20;
  const std::size_t block = std::clamp<std::size_t>(block_bytes / (features * sizeof(float)), 64, 4096);
  const std::size_t blocks = (rows + block - 1) / block;
  const std::size_t tree_bytes = (tree_of(batch, batch.count) - tree_of(batch, 0)) * sizeof(math::TreeSplit);
  const std::size_t parts =
      std::min<std::size_t>(batch.count, 1 + std::max(tree_bytes / part_bytes, 4 * threads / blocks));
  parallel_for(parts * blocks, threads, [&](std::size_t task, int) {
    const std::size_t first_row = task % blocks * block;
    const std::size_t count = std::min(block, rows - first_row);
    const std::size_t part = task / blocks;
    TreeWalk walk(values + first_row * features, count, features);
    std::vector<std::uint32_t> own(count * classes);
    for (std::size_t tree = part * batch.count / parts; tree < (part + 1) * batch.count / parts; ++tree) {
      const std::uint32_t* repeats =
          batch.repeats.size() > 0 ? batch.repeats.data() + tree * rows + first_row : nullptr;
      walk.vote(tree_of(batch, tree), repeats, classes, own.data());
    }
    for (std::size_t cell = 0; cell < own.size(); ++cell) {
      if (own[cell] > 0) math::add_to_counter(votes + first_row * classes + cell, own[cell]);
    }
  });
}

void shuffle_losses(int threads, const passes::TreeBatch& batch, const float* values,
                    const std::uint8_t* classes, const math::Bagging& bagging, std::uint32_t* losses) {
  const std::uint32_t features = batch.array.features;
  parallel_for(batch.count, threads, [&](std::size_t tree, int) {
    const std::uint32_t* repeats = batch.repeats.data() + tree * bagging.rows;
    const std::uint64_t key =
        math::tree_key(bagging, batch.array.first_in_forest + batch.first + tree, math::STREAM_OF_SHUFFLES);
    for (std::uint32_t row = 0; row < bagging.rows; ++row) {
      if (repeats[row] != 0) continue;
      math::add_shuffle_losses(tree_of(batch, tree), values, bagging.rows, features, repeats, key, row,
                               classes[row], losses + tree * (features + 1));
    }
  });
}

}  // namespace sclpp::openmp
