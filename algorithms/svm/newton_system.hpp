#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "svm/symmetric.hpp"

namespace sclpp::svm {

/// The Hessian I + penalty A'A, where A holds the rows that lie on the margin, and the bias has next to none
/// of I. It is solved among those rows or among the features, whichever are fewer. Few rows come or go
/// between steps, and only their products are computed anew.
class NewtonSystem {
 public:
  NewtonSystem(RowList rows, std::size_t features, std::size_t length)
      : rows_(rows), features_(features), length_(length) {}

  /// Replaces `vector` by the inverse Hessian times it. `margin` lists rows in ascending order.
  void solve(std::span<const std::uint32_t> margin, double penalty, std::span<double> vector);

 private:
  [[nodiscard]] std::vector<const float*> rows_at(std::span<const std::uint32_t> indices) const;
  void solve_among_rows(std::span<const std::uint32_t> margin, double penalty, std::span<double> vector);
  void solve_among_features(std::span<const std::uint32_t> margin, double penalty, std::span<double> vector);
  void update_gram(std::span<const std::uint32_t> margin, RowList rows);
  void update_scatter(std::span<const std::uint32_t> margin);

  RowList rows_;
  std::size_t features_;
  std::size_t length_;
  /// AA' without the bias, and the rows that it is of.
  Symmetric gram_;
  std::vector<std::uint32_t> in_gram_;
  /// A'A, and the rows that it is of.
  Symmetric scatter_;
  std::vector<std::uint32_t> in_scatter_;
  /// Where the next `gram_` is made, and the Hessian factored.
  Symmetric spare_;
};

}  // namespace sclpp::svm
