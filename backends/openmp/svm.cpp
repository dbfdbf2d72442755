// A tile of rows is transposed, so that each lane of a vector works on a row of its own from there on.
#include "openmp/svm.hpp"

#include <hwy/aligned_allocator.h>

#include <algorithm>

#include "sclpp/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/svm.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "openmp/row_tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

/// For the shared maths, which needs operators.
using Lanes = float __attribute__((vector_size(lanes * sizeof(float)), may_alias));

/// The logits of one block of pairs.
HWY_INLINE void decide(const float* tile, std::size_t features, const float* weights, const float* biases,
                       float* logits) {
  const Floats tag;
  // Vectors of some targets cannot be the elements of an array.
  auto a0 = hn::Set(tag, biases[0]), a1 = hn::Set(tag, biases[1]), a2 = hn::Set(tag, biases[2]);
  auto a3 = hn::Set(tag, biases[3]), a4 = hn::Set(tag, biases[4]), a5 = hn::Set(tag, biases[5]);
  auto b0 = a0, b1 = a1, b2 = a2, b3 = a3, b4 = a4, b5 = a5;
  const auto each_pair = [&](auto visit) HWY_ATTR {
    static_assert(svm_block == 6);
    visit(0, a0, b0), visit(1, a1, b1), visit(2, a2, b2), visit(3, a3, b3), visit(4, a4, b4),
        visit(5, a5, b5);
  };
  for (std::size_t feature = 0; feature < features; ++feature) {
    const auto first = hn::Load(tag, tile + feature * tile_rows);
    const auto second = hn::Load(tag, tile + feature * tile_rows + lanes);
    each_pair([&](std::size_t pair, auto& a, auto& b) HWY_ATTR {
      const auto weight = hn::Set(tag, weights[feature * svm_block + pair]);
      a = hn::MulAdd(first, weight, a);
      b = hn::MulAdd(second, weight, b);
    });
  }
  each_pair([&](std::size_t pair, auto& a, auto& b) HWY_ATTR {
    hn::Store(a, tag, logits + pair * tile_rows);
    hn::Store(b, tag, logits + pair * tile_rows + lanes);
  });
}

/// From the logits in `pairs`, which has room for two more lines a class. CLASSES is the model's, or
/// 0 for any number.
template <std::size_t CLASSES>
HWY_FLATTEN void score_tile(const passes::SvmTables& tables, std::size_t rows, float* pairs,
                            std::uint32_t* scores) {
  const std::size_t classes = CLASSES > 0 ? CLASSES : tables.layout.classes;
  const std::size_t chances = math::svm_pairs_below(classes) * tile_rows;
  float* pivots = pairs + chances;
  float* shares = pivots + classes * tile_rows;
#pragma omp simd
  for (std::size_t at = 0; at < chances; ++at) pairs[at] = math::svm_sigmoid(pairs[at]);
  const float* starts = tables.starts.data();
  if (tables.layout.vote > 0) {
    for (std::size_t row = 0; row < rows; ++row)
      math::svm_vote(pairs + row, starts, tables.layout.vote, shares + row, classes, tile_rows);
  } else {
    for (std::size_t row = 0; row < rows; row += lanes) {
      math::svm_couple(reinterpret_cast<Lanes*>(pairs + row), starts, reinterpret_cast<Lanes*>(pivots + row),
                       reinterpret_cast<Lanes*>(shares + row), classes, tile_rows / lanes);
    }
  }
  constexpr std::size_t together = std::max<std::size_t>(CLASSES, 1);
  for (std::size_t first = 0; first < classes; first += together) {
#pragma omp simd
    for (std::size_t row = 0; row < rows; ++row) {
#pragma GCC unroll 4
      for (std::size_t own = first; own < first + together; ++own)
        scores[row * classes + own] = math::svm_score(shares[own * tile_rows + row]);
    }
  }
}

HWY_FLATTEN void score_rows(const passes::SvmTables& tables, const float* values, std::size_t rows,
                            std::uint32_t* scores) {
  const math::SvmLayout layout = tables.layout;
  const std::size_t features = layout.features;
  const std::size_t classes = layout.classes;
  const std::size_t padded_pairs = std::size_t{layout.blocks} * svm_block;
  const auto memory = hwy::AllocateAligned<float>((features + padded_pairs + 2 * classes) * tile_rows);
  if (!memory) throw std::bad_alloc();
  float* tile = memory.get();
  float* pairs = tile + features * tile_rows;
  const math::SvmFeature* standards = tables.features.data();
  const auto finish = classes == 2   ? score_tile<2>
                      : classes == 3 ? score_tile<3>
                      : classes == 4 ? score_tile<4>
                                     : score_tile<0>;

  for (std::size_t first = 0; first < rows; first += tile_rows) {
    const std::size_t count = std::min(tile_rows, rows - first);
    load_tile(values + first * features, count, features, tile,
              [standards](std::size_t feature, float* line) HWY_ATTR {
                const math::SvmFeature own = standards[feature];
#pragma omp simd
                for (std::size_t row = 0; row < tile_rows; ++row)
                  line[row] = math::svm_standard(line[row], own);
              });
    for (std::size_t pair = 0; pair < padded_pairs; pair += svm_block) {
      decide(tile, features, tables.weights.data() + pair * features, tables.biases.data() + pair,
             pairs + pair * tile_rows);
    }
    finish(tables, count, pairs, scores + first * classes);
  }
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {

HWY_EXPORT(score_rows);

void svm_scores(int threads, const passes::SvmTables& tables, const float* values, std::uint32_t rows,
                std::uint32_t* scores) {
  const math::SvmLayout& layout = tables.layout;
  // Less work than this is not worth a thread.
  const std::size_t fewest =
      (std::size_t{1} << 20) / (std::size_t{layout.features} * layout.blocks * svm_block);
  const std::size_t block =
      32 * std::clamp<std::size_t>(std::max<std::size_t>(rows / (8 * threads), fewest) / 32, 1, 128);
  parallel_blocks(rows, block, threads, [&](std::size_t begin, std::size_t end, int) {
    HWY_DYNAMIC_DISPATCH(score_rows)
    (tables, values + begin * layout.features, end - begin, scores + begin * layout.classes);
  });
}

}  // namespace sclpp::openmp
#endif
