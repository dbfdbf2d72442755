#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace sclpp::cube {

struct Eigenpairs {
  /// Falling.
  std::vector<double> values;
  /// Unit vectors, one after another.
  std::vector<double> vectors;
  /// Of rough ones: how far each value may be from an eigenvalue.
  std::vector<double> errors;
};

/// A symmetric matrix with no negative eigenvalue, of which only products need be known.
struct Operator {
  std::size_t side;
  double trace;
  /// Takes a unit vector.
  std::function<void(std::span<const double> vector, std::span<double> product)> multiply;
};

/// It refers to the matrix.
Operator operator_of(std::span<const double> matrix, std::size_t side);

/// The `count` greatest of a symmetric matrix with no negative eigenvalue.
Eigenpairs leading_eigenpairs(std::span<const double> matrix, std::size_t side, std::size_t count);

/// Up to `most` estimates at right angles to each other, for as many products with the matrix. Those whose
/// values stand apart are accurate.
Eigenpairs rough_eigenpairs(const Operator& matrix, std::size_t most);

}  // namespace sclpp::cube
