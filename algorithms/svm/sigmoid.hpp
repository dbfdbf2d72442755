#pragma once

#include <span>

namespace sclpp::svm {

struct Sigmoid {
  double slope = 0;
  double offset = 0;
};

/// Platt's fit of 1 / (1 + exp(-(slope d + offset))) to the chance that a decision d has the sign +1. The
/// slope is never negative: decisions that do worse than chance leave the classes' shares.
Sigmoid fit_sigmoid(std::span<const double> decisions, std::span<const double> signs);

}  // namespace sclpp::svm
