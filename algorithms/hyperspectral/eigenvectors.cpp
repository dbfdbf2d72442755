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

/// The solvers' tests for convergence expect entries near 1, so a matrix is taken over this.
double scale_of(const Operator& matrix) {
  return std::max(matrix.trace, std::numeric_limits<double>::min());
}

/// Lanczos iteration, at right angles to the first `found` columns of `basis`, which it uses up after those.
class Lanczos {
 public:
  Lanczos(const Operator& matrix, Matrix& basis, Eigen::Index found)
      : matrix_(matrix),
        basis_(basis),
        found_(found),
        next_(basis.rows()),
        diagonal_(basis.cols()),
        beside_(basis.cols()) {
    for (Eigen::Index row = 0; row < next_.size(); ++row)
      next_[row] = static_cast<double>(math::random_bits(found, row) >> 11) * 0x1p-53 - 0.25;
    take_out(basis, found, next_);
  }

  /// Goes on until it has made `steps` steps. Returns false if there is no further direction, or no room.
  bool advance(Eigen::Index steps) {
    const double scale = scale_of(matrix_);
    bool goes_on = true;
    for (; goes_on && steps_ < steps; ++steps_) {
      const Eigen::Index column = found_ + steps_;
      basis_.col(column) = next_.normalized();
      matrix_.multiply({basis_.col(column).data(), matrix_.side}, {next_.data(), matrix_.side});
      next_ /= scale;
      diagonal_[steps_] = basis_.col(column).dot(next_);
      take_out(basis_, column + 1, next_);
      beside_[steps_] = next_.norm();
      goes_on = column + 1 < basis_.cols() && beside_[steps_] > 1e-14;
    }
    small_.computeFromTridiagonal(diagonal_.head(steps_), beside_.head(steps_ - 1));
    return goes_on;
  }

  [[nodiscard]] Eigen::Index steps() const { return steps_; }
  /// These three are of the estimate with this rank, from 0. The matrix has an eigenvalue within the error.
  [[nodiscard]] double value(Eigen::Index rank) const {
    return scale_of(matrix_) * small_.eigenvalues()[steps_ - 1 - rank];
  }
  [[nodiscard]] double error(Eigen::Index rank) const {
    return scale_of(matrix_) *
           std::abs(beside_[steps_ - 1] * small_.eigenvectors()(steps_ - 1, steps_ - 1 - rank));
  }
  [[nodiscard]] Vector vector(Eigen::Index rank) const {
    Vector sum = Vector::Zero(next_.size());
    for (Eigen::Index step = 0; step < steps_; ++step)
      sum += basis_.col(found_ + step) * small_.eigenvectors()(step, steps_ - 1 - rank);
    return sum.normalized();
  }

 private:
  const Operator& matrix_;
  Matrix& basis_;
  Eigen::Index found_;
  Eigen::Index steps_ = 0;
  Vector next_;
  Vector diagonal_;
  Vector beside_;
  Eigen::SelfAdjointEigenSolver<Matrix> small_;
};

}  // namespace

Operator operator_of(std::span<const double> matrix, std::size_t side) {
  const auto size = static_cast<Eigen::Index>(side);
  const Symmetric symmetric(matrix.data(), size, size);
  return {side, symmetric.trace(),
          [symmetric, size](std::span<const double> vector, std::span<double> product) {
            // A column stands for its row.
            for (Eigen::Index column = 0; column < size; ++column)
              product[column] = symmetric.col(column).dot(Eigen::Map<const Vector>(vector.data(), size));
          }};
}

Eigenpairs leading_eigenpairs(std::span<const double> matrix, std::size_t side, std::size_t count) {
  const auto size = static_cast<Eigen::Index>(side);
  const Operator products = operator_of(matrix, side);
  Matrix basis(size, size);
  Eigenpairs pairs;
  if (count * 16 <= side) {
    for (Eigen::Index found = 0; found < static_cast<Eigen::Index>(count); ++found) {
      Lanczos lanczos(products, basis, found);
      Eigen::Index steps = 4;
      while (lanczos.advance(steps) && lanczos.error(0) > 1e-9 * lanczos.value(0)) steps += steps / 2;
      pairs.values.push_back(lanczos.value(0));
      basis.col(found) = lanczos.vector(0);
    }
  } else {
    const double scale = scale_of(products);
    const Eigen::SelfAdjointEigenSolver<Matrix> solver(Matrix(Symmetric(matrix.data(), size, size) / scale));
    basis = solver.eigenvectors().rowwise().reverse();
    for (std::size_t found = 1; found <= count; ++found)
      pairs.values.push_back(scale * solver.eigenvalues()[size - static_cast<Eigen::Index>(found)]);
  }
  pairs.vectors.assign(basis.data(), basis.data() + count * side);
  return pairs;
}

Eigenpairs rough_eigenpairs(const Operator& matrix, std::size_t most) {
  const std::size_t side = matrix.side;
  Matrix basis(static_cast<Eigen::Index>(side), static_cast<Eigen::Index>(std::min(most, side)));
  Lanczos lanczos(matrix, basis, 0);
  lanczos.advance(basis.cols());
  Eigenpairs pairs;
  for (Eigen::Index rank = 0; rank < lanczos.steps(); ++rank) {
    pairs.values.push_back(lanczos.value(rank));
    pairs.errors.push_back(lanczos.error(rank));
    const Vector vector = lanczos.vector(rank);
    pairs.vectors.insert(pairs.vectors.end(), vector.data(), vector.data() + side);
  }
  return pairs;
}

}  // namespace sclpp::cube
