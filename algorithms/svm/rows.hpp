#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sclpp/samples.hpp"

/// The samples as training reads them, and its inner loops. Rows are floats; all sums are doubles.
namespace sclpp::svm {

/// The length of every row, and of every vector that meets one, is a multiple of this.
inline constexpr std::size_t row_multiple = 8;

/// Each row holds a sample's standardised features, then a 1 for the bias, then zeros.
struct StandardRows {
  /// `places` gives each sample's row.
  StandardRows(const Samples& samples, std::span<const std::uint32_t> places, int threads);

  [[nodiscard]] const float* row(std::size_t index) const { return values.get() + index * length; }

  std::size_t length;
  std::vector<double> means;
  /// 1 for a feature that is constant.
  std::vector<double> deviations;
  std::shared_ptr<float[]> values;
};

using RowList = std::span<const float* const>;

/// products[i] = rows[i] . vector
void multiply_rows(RowList rows, std::span<const double> vector, double* products);

/// The same for several vectors, which follow each other, as do their products.
inline constexpr std::size_t vectors_at_once = 3;
void multiply_rows_by_several(RowList rows, std::span<const double> vectors, double* products);

/// sum += factors[i] rows[i], for each row.
void add_rows(RowList rows, const double* factors, std::span<double> sum);

/// The rounded hinge loss of some rows along a step. See solver.cpp for the words.
struct LossAlongStep {
  std::span<const double> anchors;
  const double* shortfalls;
  const double* gains;
  double penalty;
  double cost;
};

/// How much its slope has risen at `length`, and its curvature there over the penalty.
std::array<double, 2> derivatives(const LossAlongStep& loss, double length);

}  // namespace sclpp::svm
