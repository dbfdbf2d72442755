#pragma once

#include <cstddef>
#include <span>

#include "sclpp/host_memory.hpp"
#include "svm/rows.hpp"

namespace sclpp::svm {

/// A symmetric matrix of which only the upper triangle counts, in lines of whole vectors. Eigen is compiled
/// for one instruction set, and takes several times as long for these sums and factors.
class Symmetric {
 public:
  /// Makes it zero, with this many lines.
  void reset(std::size_t size);

  [[nodiscard]] double* line(std::size_t index) const { return cells_.get() + index * length_; }

  /// Adds `sign` times each row's outer product with itself.
  void add_products(RowList rows, double sign);

  /// Replaces `vector` by the inverse times it, or by NaN unless the matrix is positive definite. The matrix
  /// is overwritten.
  void solve(std::span<double> vector);

 private:
  std::size_t size_ = 0;
  /// The size, rounded up to a multiple of row_multiple.
  std::size_t length_ = 0;
  std::size_t room_ = 0;
  std::shared_ptr<double[]> cells_;
};

}  // namespace sclpp::svm
