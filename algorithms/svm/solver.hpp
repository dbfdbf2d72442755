#pragma once

#include <functional>
#include <vector>

#include "sclpp/svm.hpp"
#include "svm/rows.hpp"

namespace sclpp::svm {

/// The samples of two classes, in an order of which every beginning is a fair sample.
struct Problem {
  std::size_t features = 0;
  std::size_t length = 0;
  std::vector<const float*> rows;
  /// +1 or -1.
  std::vector<double> signs;
};

struct Solution {
  /// As long as a row, with the bias after the features.
  std::vector<double> weights;
  /// The dual variable of each row, from 0 to C.
  std::vector<double> multipliers;
  std::size_t steps = 0;
  bool converged = false;
};

/// Roughly solves for half of the rows. It gives up when `go_on`, asked at each step, says no.
Solution first_guess(const Problem& problem, const Options& options, const std::function<bool()>& go_on);

/// Both classes must be there. `start` is a guess for these rows, or for these and a few more.
Solution solve(const Problem& problem, const Options& options, const std::function<bool()>& go_on,
               Solution start);

}  // namespace sclpp::svm
