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

void multiply_rows(RowList rows, std::span<const double> vector, double* products) {
  const Doubles tag;
  for (std::size_t first = 0; first < rows.size(); first += 4) {
    // Four sums at a time hide the latency of each. The last row stands in for those past the end.
    const auto place = [&](std::size_t step) { return std::min(first + step, rows.size() - 1); };
    const float* const own[] = {rows[first], rows[place(1)], rows[place(2)], rows[place(3)]};
    auto sum0 = hn::Zero(tag);
    auto sum1 = sum0;
    auto sum2 = sum0;
    auto sum3 = sum0;
    for (std::size_t at = 0; at < vector.size(); at += hn::Lanes(tag)) {
      const auto part = hn::LoadU(tag, &vector[at]);
      sum0 = hn::MulAdd(widened(own[0] + at), part, sum0);
      sum1 = hn::MulAdd(widened(own[1] + at), part, sum1);
      sum2 = hn::MulAdd(widened(own[2] + at), part, sum2);
      sum3 = hn::MulAdd(widened(own[3] + at), part, sum3);
    }
    products[first] = hn::GetLane(hn::SumOfLanes(tag, sum0));
    products[place(1)] = hn::GetLane(hn::SumOfLanes(tag, sum1));
    products[place(2)] = hn::GetLane(hn::SumOfLanes(tag, sum2));
    products[place(3)] = hn::GetLane(hn::SumOfLanes(tag, sum3));
  }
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

}  // namespace sclpp::svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::svm {

HWY_EXPORT(multiply_rows);
HWY_EXPORT(add_rows);

void multiply_rows(RowList rows, std::span<const double> vector, double* products) {
  HWY_DYNAMIC_DISPATCH(multiply_rows)(rows, vector, products);
}

void add_rows(RowList rows, const double* factors, std::span<double> sum) {
  HWY_DYNAMIC_DISPATCH(add_rows)(rows, factors, sum);
}

}  // namespace sclpp::svm
#endif
