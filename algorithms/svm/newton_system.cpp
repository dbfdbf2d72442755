#include "svm/newton_system.hpp"

// The callers are parallel already.
#define EIGEN_DONT_PARALLELIZE
#include <Eigen/Cholesky>
#include <algorithm>
#include <iterator>

namespace sclpp::svm {
namespace {

/// The bias is free. This much curvature keeps the system regular, and hardly shortens a step.
double bias_curvature(double penalty) {
  return 1e-3 * std::min(penalty, 1.0);
}

/// Reads the lower triangle of `matrix` and overwrites it.
void solve_definite(Eigen::MatrixXd& matrix, double* vector) {
  // Rounding must not make a nearly singular matrix indefinite.
  matrix.diagonal() *= 1 + 1e-13;
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factors(matrix);
  Eigen::Map<Eigen::VectorXd> solution(vector, matrix.rows());
  if (factors.info() == Eigen::Success) {
    factors.solveInPlace(solution);
  } else {
    solution.setConstant(std::numeric_limits<double>::quiet_NaN());
  }
}

}  // namespace

void NewtonSystem::solve(std::span<const std::uint32_t> margin, double penalty, std::span<double> vector) {
  if (margin.size() <= features_) {
    solve_among_rows(margin, penalty, vector);
  } else {
    solve_among_features(margin, penalty, vector);
  }
}

// By the Woodbury identity.
void NewtonSystem::solve_among_rows(std::span<const std::uint32_t> margin, double penalty,
                                    std::span<double> vector) {
  std::vector<const float*> rows(margin.size());
  std::ranges::transform(margin, rows.begin(), [&](std::uint32_t row) { return rows_[row]; });
  update_gram(margin, rows);
  const auto size = static_cast<Eigen::Index>(margin.size());
  const double bias_scale = 1 / bias_curvature(penalty);
  Eigen::MatrixXd matrix = Eigen::Map<Eigen::MatrixXd>(gram_.data(), size, size).array() + bias_scale;
  matrix.diagonal().array() += 1 / penalty;

  const double bias = vector[features_];
  vector[features_] *= bias_scale;
  std::vector<double> factors(margin.size());
  multiply_rows(rows, vector, factors.data());
  if (size > 0) solve_definite(matrix, factors.data());
  for (double& factor : factors) factor = -factor;
  vector[features_] = bias;
  add_rows(rows, factors.data(), vector);
  vector[features_] *= bias_scale;
}

void NewtonSystem::solve_among_features(std::span<const std::uint32_t> margin, double penalty,
                                        std::span<double> vector) {
  update_scatter(margin);
  const auto size = static_cast<Eigen::Index>(features_ + 1);
  const Eigen::Map<Eigen::MatrixXd> scatter(scatter_.data(), static_cast<Eigen::Index>(length_), size);
  Eigen::MatrixXd matrix = penalty * scatter.topRows(size).transpose();
  matrix.diagonal().head(size - 1).array() += 1;
  matrix(size - 1, size - 1) += bias_curvature(penalty);
  solve_definite(matrix, vector.data());
}

void NewtonSystem::update_gram(std::span<const std::uint32_t> margin, RowList rows) {
  const std::size_t size = margin.size();
  const std::size_t old_size = in_gram_.size();
  std::vector<std::size_t> old_places(size, old_size);
  for (std::size_t place = 0, old = 0; place < size; ++place) {
    while (old < old_size && in_gram_[old] < margin[place]) ++old;
    if (old < old_size && in_gram_[old] == margin[place]) old_places[place] = old;
  }
  std::vector<double> gram(size * size);
  std::vector<double> widened(length_);
  // A row's products with those that stayed or came before it. Later ones add theirs in their turn.
  std::vector<std::size_t> known;
  std::vector<const float*> known_rows;
  for (std::size_t place = 0; place < size; ++place) {
    if (old_places[place] == old_size) continue;
    known.push_back(place);
    known_rows.push_back(rows[place]);
    for (const std::size_t other : known)
      gram[other * size + place] = gram_[old_places[other] * old_size + old_places[place]];
  }
  std::vector<double> products(size);
  for (std::size_t place = 0; place < size; ++place) {
    if (old_places[place] != old_size) continue;
    known.push_back(place);
    known_rows.push_back(rows[place]);
    std::copy_n(rows[place], features_, widened.begin());
    multiply_rows(known_rows, widened, products.data());
    for (std::size_t index = 0; index < known.size(); ++index)
      gram[std::min(place, known[index]) * size + std::max(place, known[index])] = products[index];
  }
  gram_ = std::move(gram);
  in_gram_.assign(margin.begin(), margin.end());
}

void NewtonSystem::update_scatter(std::span<const std::uint32_t> margin) {
  std::vector<std::uint32_t> changed;
  std::ranges::set_difference(margin, in_scatter_, std::back_inserter(changed));
  std::size_t added = changed.size();
  std::ranges::set_difference(in_scatter_, margin, std::back_inserter(changed));
  if (changed.size() >= margin.size()) {
    changed.assign(margin.begin(), margin.end());
    added = margin.size();
    scatter_.assign((features_ + 1) * length_, 0);
  }
  constexpr std::size_t block = 32;
  const float* rows[block];
  double factors[block];
  for (std::size_t first = 0; first < changed.size(); first += block) {
    const std::size_t count = std::min(block, changed.size() - first);
    for (std::size_t index = 0; index < count; ++index) rows[index] = rows_[changed[first + index]];
    for (std::size_t line = 0; line <= features_; ++line) {
      for (std::size_t index = 0; index < count; ++index)
        factors[index] = first + index < added ? rows[index][line] : -rows[index][line];
      add_rows({rows, count}, factors, {&scatter_[line * length_], (line / row_multiple + 1) * row_multiple});
    }
  }
  in_scatter_.assign(margin.begin(), margin.end());
}

}  // namespace sclpp::svm
