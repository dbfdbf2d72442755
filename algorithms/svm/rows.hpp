#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "sclpp/samples.hpp"

/// The samples as training reads them, and its inner loops. Rows are floats; all sums are doubles.
namespace sclpp::svm {

/// The length of every row, and of every vector that meets one, is a multiple of this.
inline constexpr std::size_t row_multiple = 8;

/// Each row holds a sample's standardised features, then a 1 for the bias, then zeros.
struct StandardRows {
  StandardRows(const Samples& samples, int threads);

  [[nodiscard]] const float* row(std::size_t index) const { return values.get() + index * length; }

  std::size_t length;
  std::vector<double> means;
  /// 1 for a feature that is constant.
  std::vector<double> deviations;
  std::unique_ptr<float[]> values;
};

using RowList = std::span<const float* const>;

/// products[i] = rows[i] . vector
void multiply_rows(RowList rows, std::span<const double> vector, double* products);

/// sum += factors[i] rows[i], for each row.
void add_rows(RowList rows, const double* factors, std::span<double> sum);

}  // namespace sclpp::svm
