#include "hyperspectral/eigenvectors.hpp"

#include <Eigen/Eigenvalues>

#include "math/random.h"

namespace sclpp::cube {
namespace {

using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;
using Symmetric = Eigen::Map<const Matrix>;

/// Twice, since once leaves as much as rounding does.
void take_out(const Matrix& basis, Eigen::Index columns, Vector& vector) {
  for (int pass = 0; pass < 2; ++pass) {
    for (Eigen::Index column = 0; column < columns; ++column)
      vector -= basis.col(column).dot(vector) * basis.col(column);
  }
}

/// Lanczos iteration, at right angles to the first `found` columns of `basis`, which it uses up after those.
/// Leaves the eigenvector in the next column, and returns its value.
double next_eigenpair(const Symmetric& matrix, Matrix& basis, Eigen::Index found) {
  const Eigen::Index side = matrix.rows();
  Vector next(side);
  for (Eigen::Index row = 0; row < side; ++row)
    next[row] = static_cast<double>(math::random_bits(found, row) >> 11) * 0x1p-53 - 0.25;
  take_out(basis, found, next);
  Vector diagonal(side);
  Vector beside(side);
  Eigen::SelfAdjointEigenSolver<Matrix> small;
  const double noise = 1e-14 * matrix.trace();
  for (Eigen::Index steps = 1, next_check = 4;; ++steps) {
    const Eigen::Index column = found + steps - 1;
    basis.col(column) = next.normalized();
    next.setZero();
    for (Eigen::Index row = 0; row < side; ++row) next += matrix.col(row) * basis(row, column);
    diagonal[steps - 1] = basis.col(column).dot(next);
    take_out(basis, column + 1, next);
    beside[steps - 1] = next.norm();
    const bool exhausted = column + 1 == side || beside[steps - 1] <= noise;
    if (steps < next_check && !exhausted) continue;
    next_check += next_check / 2;
    small.computeFromTridiagonal(diagonal.head(steps), beside.head(steps - 1));
    const double value = small.eigenvalues()[steps - 1];
    const auto mixture = small.eigenvectors().col(steps - 1);
    if (exhausted || std::abs(beside[steps - 1] * mixture[steps - 1]) <= 1e-9 * value) {
      next.setZero();
      for (Eigen::Index step = 0; step < steps; ++step) next += basis.col(found + step) * mixture[step];
      basis.col(found) = next.normalized();
      return value;
    }
  }
}

}  // namespace

Eigenpairs leading_eigenpairs(std::span<const double> matrix, std::size_t side, std::size_t count) {
  const auto size = static_cast<Eigen::Index>(side);
  // The solver's tests for convergence expect entries near 1.
  const double scale =
      std::max(Symmetric(matrix.data(), size, size).trace(), std::numeric_limits<double>::min());
  const Matrix scaled = Symmetric(matrix.data(), size, size) / scale;
  Matrix basis(size, size);
  Eigenpairs pairs;
  if (count * 16 <= side) {
    for (std::size_t found = 0; found < count; ++found) {
      pairs.values.push_back(
          scale * next_eigenpair({scaled.data(), size, size}, basis, static_cast<Eigen::Index>(found)));
    }
  } else {
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(scaled);
    basis = solver.eigenvectors().rowwise().reverse();
    for (std::size_t found = 1; found <= count; ++found)
      pairs.values.push_back(scale * solver.eigenvalues()[size - static_cast<Eigen::Index>(found)]);
  }
  pairs.vectors.assign(basis.data(), basis.data() + count * side);
  return pairs;
}

}  // namespace sclpp::cube
