#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace sclpp::cube {

struct Eigenpairs {
  /// Falling.
  std::vector<double> values;
  /// Unit vectors, one after another.
  std::vector<double> vectors;
};

/// The `count` greatest of a symmetric matrix with no negative eigenvalue.
Eigenpairs leading_eigenpairs(std::span<const double> matrix, std::size_t side, std::size_t count);

}  // namespace sclpp::cube
