#include "svm/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svm/rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::svm::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Doubles = hn::CappedTag<double, row_multiple>;

HWY_INLINE auto widened(const float* values) {
  return hn::PromoteTo(Doubles(), hn::LoadU(hn::Rebind<float, Doubles>(), values));
}

template <std::size_t VECTORS>
HWY_INLINE void multiply(RowList rows, std::span<const double> vectors, double* products) {
  const Doubles tag;
  const std::size_t length = vectors.size() / VECTORS;
  // Four rows at a time hide the latency of each sum. The last row stands in for those past the end.
  constexpr std::size_t block = 4;
  for (std::size_t first = 0; first < rows.size(); first += block) {
    const auto place = [&](std::size_t step) { return std::min(first + step, rows.size() - 1); };
    const float* const own[] = {rows[first], rows[place(1)], rows[place(2)], rows[place(3)]};
    hn::Vec<Doubles> sums[block * VECTORS];
    for (auto& sum : sums) sum = hn::Zero(tag);
    for (std::size_t at = 0; at < length; at += hn::Lanes(tag)) {
#pragma GCC unroll 16
      for (std::size_t sum = 0; sum < block * VECTORS; ++sum) {
        sums[sum] = hn::MulAdd(widened(own[sum / VECTORS] + at),
                               hn::LoadU(tag, &vectors[sum % VECTORS * length + at]), sums[sum]);
      }
    }
#pragma GCC unroll 16
    for (std::size_t sum = 0; sum < block * VECTORS; ++sum)
      products[sum % VECTORS * rows.size() + place(sum / VECTORS)] =
          hn::GetLane(hn::SumOfLanes(tag, sums[sum]));
  }
}

void multiply_rows(RowList rows, std::span<const double> vector, double* products) {
  multiply<1>(rows, vector, products);
}

void multiply_rows_by_several(RowList rows, std::span<const double> vectors, double* products) {
  multiply<vectors_at_once>(rows, vectors, products);
}

void add_rows(RowList rows, const double* factors, std::span<double> sum) {
  const Doubles tag;
  constexpr std::size_t block = 8;
  for (std::size_t first = 0; first < rows.size(); first += block) {
    const std::size_t end = std::min(first + block, rows.size());
    for (std::size_t at = 0; at < sum.size(); at += hn::Lanes(tag)) {
      auto part = hn::Zero(tag);
      for (std::size_t row = first; row < end; ++row)
        part = hn::MulAdd(widened(rows[row] + at), hn::Set(tag, factors[row]), part);
      hn::StoreU(hn::Add(part, hn::LoadU(tag, &sum[at])), tag, &sum[at]);
    }
  }
}

std::array<double, 2> derivatives(const LossAlongStep& loss, double length) {
  const double penalty = loss.penalty;
  const double cost = loss.cost;
  double slope = 0;
  double curvature = 0;
#pragma omp simd reduction(+ : slope, curvature)
  for (std::size_t row = 0; row < loss.anchors.size(); ++row) {
    const double gain = loss.gains[row];
    const double before = loss.anchors[row] + penalty * loss.shortfalls[row];
    const double after = before - length * penalty * gain;
    const double bounded = std::min(std::max(after, 0.0), cost);
    slope += (std::min(std::max(before, 0.0), cost) - bounded) * gain;
    curvature += (bounded == after ? gain : 0) * gain;
  }
  return {slope, curvature};
}

}  // namespace sclpp::svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::svm {

HWY_EXPORT(multiply_rows);
HWY_EXPORT(multiply_rows_by_several);
HWY_EXPORT(add_rows);
HWY_EXPORT(derivatives);

void multiply_rows(RowList rows, std::span<const double> vector, double* products) {
  HWY_DYNAMIC_DISPATCH(multiply_rows)(rows, vector, products);
}

void multiply_rows_by_several(RowList rows, std::span<const double> vectors, double* products) {
  HWY_DYNAMIC_DISPATCH(multiply_rows_by_several)(rows, vectors, products);
}

void add_rows(RowList rows, const double* factors, std::span<double> sum) {
  HWY_DYNAMIC_DISPATCH(add_rows)(rows, factors, sum);
}

std::array<double, 2> derivatives(const LossAlongStep& loss, double length) {
  return HWY_DYNAMIC_DISPATCH(derivatives)(loss, length);
}

}  // namespace sclpp::svm
#endif
