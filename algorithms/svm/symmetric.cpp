#include "svm/symmetric.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svm/symmetric.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::svm::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, row_multiple> doubles;
constexpr std::size_t lanes = hn::MaxLanes(doubles);
/// A band of this many lines is summed in registers, from as many rows at a time as stay in the cache.
constexpr std::size_t band_lines = row_multiple;
constexpr std::size_t block_rows = 32;

/// Adds `sign` times the outer products of `count` rows to the band that starts at line `band`.
HWY_INLINE void add_to_band(const double* rows, std::size_t count, double sign, double* matrix,
                            std::size_t length, std::size_t band) {
  for (std::size_t at = band; at < length; at += lanes) {
    hn::Vec<decltype(doubles)> sums[band_lines];
    for (auto& sum : sums) sum = hn::Zero(doubles);
    for (const double* row = rows; row < rows + count * length; row += length) {
      const auto part = hn::Load(doubles, row + at);
      for (std::size_t line = 0; line < band_lines; ++line)
        sums[line] = hn::MulAdd(hn::Set(doubles, row[band + line]), part, sums[line]);
    }
    for (std::size_t line = 0; line < band_lines; ++line) {
      double* cells = matrix + (band + line) * length + at;
      hn::Store(hn::MulAdd(sums[line], hn::Set(doubles, sign), hn::Load(doubles, cells)), doubles, cells);
    }
  }
}

HWY_INLINE void subtract_line(const double* line, double factor, std::size_t begin, std::size_t end,
                              double* target) {
  for (std::size_t at = begin; at < end; at += lanes) {
    const auto part = hn::Load(doubles, line + at);
    hn::StoreU(hn::NegMulAdd(part, hn::Set(doubles, factor), hn::LoadU(doubles, target + at)), doubles,
               target + at);
  }
}

void add_outer_products(RowList rows, double sign, double* matrix, std::size_t length) {
  const auto widened = allocate_host<double>(std::min(rows.size(), block_rows) * length);
  for (std::size_t first = 0; first < rows.size(); first += block_rows) {
    const std::size_t count = std::min(block_rows, rows.size() - first);
    for (std::size_t row = 0; row < count; ++row)
      std::copy_n(rows[first + row], length, &widened[row * length]);
    for (std::size_t band = 0; band < length; band += band_lines)
      add_to_band(widened.get(), count, sign, matrix, length, band);
  }
}

/// Cholesky's U'U, with zeros for U's diagonal, whose reciprocals go to `scales`. Returns false if there is
/// none.
HWY_INLINE bool factor(double* matrix, std::size_t size, std::size_t length, double* scales) {
  for (std::size_t band = 0; band < size; band += band_lines) {
    for (std::size_t first = 0; first < band; first += block_rows)
      add_to_band(matrix + first * length, std::min(block_rows, band - first), -1, matrix, length, band);
    const std::size_t end = std::min(band + band_lines, size);
    for (std::size_t index = band; index < end; ++index) {
      double* line = matrix + index * length;
      if (!(line[index] > 0)) return false;
      scales[index] = 1 / std::sqrt(line[index]);
      const auto scale = hn::Set(doubles, scales[index]);
      for (std::size_t at = band; at < length; at += lanes) {
        const auto passed = hn::FirstN(doubles, std::min(index + 1 - std::min(at, index + 1), lanes));
        hn::Store(hn::IfThenZeroElse(passed, hn::Mul(hn::Load(doubles, line + at), scale)), doubles,
                  line + at);
      }
      for (std::size_t later = index + 1; later < end; ++later)
        subtract_line(line, line[later], band, length, matrix + later * length);
    }
  }
  return true;
}

/// `vector` has `length` values, of which those past `size` are 0.
bool solve_definite(double* matrix, std::size_t size, std::size_t length, double* vector) {
  std::vector<double> scales(size);
  if (!factor(matrix, size, length, scales.data())) return false;
  for (std::size_t index = 0; index < size; ++index)
    subtract_line(matrix + index * length, vector[index] * scales[index], index / lanes * lanes, length,
                  vector);
  for (std::size_t index = size; index-- > 0;) {
    auto sum = hn::Zero(doubles);
    // The values that were found last come last, so that the others need not wait for them.
    for (std::size_t end = length; end > index; end -= lanes) {
      sum = hn::MulAdd(hn::Load(doubles, matrix + index * length + end - lanes),
                       hn::LoadU(doubles, vector + end - lanes), sum);
    }
    vector[index] =
        (vector[index] * scales[index] - hn::GetLane(hn::SumOfLanes(doubles, sum))) * scales[index];
  }
  return true;
}

}  // namespace sclpp::svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::svm {

HWY_EXPORT(add_outer_products);
HWY_EXPORT(solve_definite);

void Symmetric::reset(std::size_t size) {
  size_ = size;
  length_ = (size + row_multiple - 1) / row_multiple * row_multiple;
  if (length_ > room_) {
    room_ = length_ + length_ / 8;
    cells_ = allocate_host<double>(room_ * room_);
  }
  for (std::size_t index = 0; index < length_; ++index)
    std::fill(line(index) + index / row_multiple * row_multiple, line(index + 1), 0.0);
}

void Symmetric::add_products(RowList rows, double sign) {
  HWY_DYNAMIC_DISPATCH(add_outer_products)(rows, sign, cells_.get(), length_);
}

void Symmetric::solve(std::span<double> vector) {
  // Rounding must not make a nearly singular matrix indefinite.
  for (std::size_t index = 0; index < size_; ++index) line(index)[index] *= 1 + 1e-13;
  std::vector<double> padded(length_);
  std::copy_n(vector.begin(), size_, padded.begin());
  if (!HWY_DYNAMIC_DISPATCH(solve_definite)(cells_.get(), size_, length_, padded.data()))
    std::ranges::fill(padded, NAN);
  std::copy_n(padded.begin(), size_, vector.begin());
}

}  // namespace sclpp::svm
#endif
