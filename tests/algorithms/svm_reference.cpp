#include "svm_reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace test {
namespace {

using Vector = std::vector<double>;

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Vector standardised(const sclpp::svm::Model& model, std::span<const float> row) {
  Vector values(row.size());
  for (std::size_t at = 0; at < row.size(); ++at)
    values[at] = std::isfinite(row[at]) ? (row[at] - model.means[at]) / model.deviations[at] : 0;
  return values;
}

}  // namespace

double svm_decision(const sclpp::svm::Model& model, std::size_t pair, std::span<const float> row) {
  const Vector values = standardised(model, row);
  return std::inner_product(values.begin(), values.end(), &model.weights[pair * model.features],
                            model.pairs[pair].bias);
}

Vector svm_probabilities(const sclpp::svm::Model& model, std::span<const float> row) {
  const std::size_t classes = model.classes;
  std::vector<Vector> q(classes, Vector(classes));
  for (std::size_t i = 0, pair = 0; i < classes; ++i) {
    for (std::size_t j = i + 1; j < classes; ++j, ++pair) {
      const double logit =
          model.pairs[pair].slope * svm_decision(model, pair, row) + model.pairs[pair].offset;
      const double r = std::clamp(1 / (1 + std::exp(-logit)), 1e-7, 1 - 1e-7);
      q[i][i] += (1 - r) * (1 - r);
      q[j][j] += r * r;
      q[i][j] = q[j][i] = -r * (1 - r);
    }
  }
  Vector p(classes, 1.0 / static_cast<double>(classes));
  for (double largest_miss = 1; largest_miss > 1e-10;) {
    Vector qp(classes);
    for (std::size_t t = 0; t < classes; ++t) qp[t] = dot(q[t], p);
    largest_miss = 0;
    for (std::size_t t = 0; t < classes; ++t) {
      const double miss = dot(p, qp) - qp[t];
      const double step = miss / q[t][t];
      largest_miss = std::max(largest_miss, std::abs(miss));
      p[t] += step;
      for (std::size_t j = 0; j < classes; ++j) {
        qp[j] = (qp[j] + step * q[t][j]) / (1 + step);
        p[j] /= 1 + step;
      }
    }
  }
  return p;
}

double svm_objective(const sclpp::svm::Model& model, const sclpp::TrainingSet& set, double cost) {
  const Vector weights(model.weights.begin(), model.weights.end());
  double objective = dot(weights, weights) / 2;
  for (std::size_t row = 0; row < set.samples.rows; ++row) {
    const double sign = set.classes[row] == 0 ? 1 : -1;
    objective += cost * std::max(0.0, 1 - sign * svm_decision(model, 0, set.samples.row(row)));
  }
  return objective;
}

double svm_least_objective(const sclpp::svm::Model& model, const sclpp::TrainingSet& set, double cost) {
  const std::size_t rows = set.samples.rows;
  std::vector<Vector> x;
  for (std::size_t row = 0; row < rows; ++row) x.push_back(standardised(model, set.samples.row(row)));
  std::vector<Vector> kernel(rows, Vector(rows));
  Vector signs(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    signs[i] = set.classes[i] == 0 ? 1 : -1;
    for (std::size_t j = 0; j < rows; ++j) kernel[i][j] = dot(x[i], x[j]);
  }
  // Signed multipliers, and the dual's gradient by them.
  Vector beta(rows);
  Vector gradient = signs;
  const auto room_above = [&](std::size_t row) { return std::max(0.0, cost * signs[row]) - beta[row]; };
  const auto room_below = [&](std::size_t row) { return beta[row] - std::min(0.0, cost * signs[row]); };
  while (true) {
    std::size_t up = rows;
    std::size_t down = rows;
    for (std::size_t row = 0; row < rows; ++row) {
      if (room_above(row) > 1e-12 * cost && (up == rows || gradient[row] > gradient[up])) up = row;
      if (room_below(row) > 1e-12 * cost && (down == rows || gradient[row] < gradient[down])) down = row;
    }
    if (gradient[up] - gradient[down] < 1e-5) break;
    const double curvature = std::max(1e-12, kernel[up][up] + kernel[down][down] - 2 * kernel[up][down]);
    const double step =
        std::min({(gradient[up] - gradient[down]) / curvature, room_above(up), room_below(down)});
    beta[up] += step;
    beta[down] -= step;
    for (std::size_t row = 0; row < rows; ++row)
      gradient[row] -= step * (kernel[up][row] - kernel[down][row]);
  }
  return (dot(beta, signs) + dot(beta, gradient)) / 2;
}

}  // namespace test
