// The method of multipliers. A round minimises |w|^2 / 2 plus a hinge loss whose corner is rounded about the
// last round's multipliers, by Newton's method. Only the rows on that corner enter the Hessian, and only
// those near the margin or short of it enter the round at all. Unlike in coordinate descent, the number of
// steps depends little on C and on how correlated the features are.
#include "svm/solver.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "svm/newton_system.hpp"

namespace sclpp::svm {
namespace {

/// A guess starts on at least this many rows, and takes `row_growth` times as many in each later round.
constexpr std::size_t first_rows = 24;
constexpr std::size_t row_growth = 4;
constexpr double rough_precision = 0.03;
constexpr double penalty_growth = 5;
/// A row that is no support vector sits a round out if it clears the margin by this much.
constexpr double clearance = 0.2;

double dot(std::span<const double> a, std::span<const double> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

class Solver {
 public:
  Solver(const Problem& problem, const Options& options, const std::function<bool()>& go_on,
         Solution& solution)
      : problem_(problem),
        options_(options),
        go_on_(go_on),
        weights_(solution.weights),
        multipliers_(solution.multipliers),
        steps_(solution.steps),
        system_(problem.rows, problem.features, problem.length),
        support_(problem.length),
        penalty_(options.cost) {
    std::vector<double> factors;
    for (std::size_t row = 0; row < multipliers_.size(); ++row) {
      if (multipliers_[row] == 0) continue;
      rows_.push_back(problem.rows[row]);
      factors.push_back(multipliers_[row] * problem.signs[row]);
    }
    add_rows(rows_, factors.data(), support_);
  }

  /// Ends with a round on the first `count` rows.
  bool guess(std::size_t count) {
    if (count >= first_rows * row_growth && !guess(count / row_growth)) return false;
    choose_rows(count);
    return minimise(rough_precision);
  }

  /// Returns whether it converged.
  bool run() {
    for (double error = HUGE_VAL;; error = distance_from_anchors()) {
      const double overlooked = choose_rows(problem_.rows.size());
      if (std::max(error, overlooked) <= options_.tolerance) return true;
      if (overlooked < error && error < HUGE_VAL)
        penalty_ = std::min(penalty_ * penalty_growth, options_.cost / options_.tolerance);
      if (!minimise(std::max(0.1 * options_.tolerance, rough_precision * std::min(error, 1.0)))) return false;
    }
  }

 private:
  /// Picks the round's rows. Returns how far the last round's absentees fall short of the margin.
  double choose_rows(std::size_t count) {
    std::vector<double>& shortfalls = all_shortfalls_;
    shortfalls.resize(count);
    multiply_rows(RowList(problem_.rows).first(count), weights_, shortfalls.data());
    std::swap(members_, last_members_);
    members_.resize(count);
    std::size_t chosen = 0;
    for (std::size_t row = 0; row < count; ++row) {
      shortfalls[row] = 1 - problem_.signs[row] * shortfalls[row];
      members_[chosen] = row;
      chosen += int{multipliers_[row] > 0} | int{shortfalls[row] >= -clearance};
    }
    members_.resize(chosen);
    gather(problem_.rows, rows_);
    gather(multipliers_, anchors_);
    gather(shortfalls, shortfalls_);
    for (const std::uint32_t row : last_members_) shortfalls[row] = 0;
    double overlooked = 0;
    for (const std::uint32_t row : members_) overlooked = std::max(overlooked, shortfalls[row]);
    gains_.resize(members_.size());
    return overlooked;
  }

  template <class T>
  void gather(const std::vector<T>& of_all, std::vector<T>& of_members) const {
    of_members.resize(members_.size());
    std::ranges::transform(members_, of_members.begin(), [&](std::uint32_t row) { return of_all[row]; });
  }

  /// One round. It ends with a step that changes no margin by more than `precision`.
  bool minimise(double precision) {
    update_multipliers();
    std::vector<double> gradient(problem_.length);
    while (steps_++ < options_.most_steps && go_on_()) {
      std::ranges::transform(weights_, support_, gradient.begin(), std::minus());
      gradient[problem_.features] = -support_[problem_.features];
      std::vector<double> descent = gradient;
      system_.solve(margin_, penalty_, descent);
      const double fall = dot(gradient, descent);
      if (!std::isfinite(fall)) return false;
      if (fall <= 0) return true;

      multiply_rows(rows_, descent, gains_.data());
      double largest_gain = 0;
      for (std::size_t member = 0; member < members_.size(); ++member) {
        gains_[member] *= -problem_.signs[members_[member]];
        largest_gain = std::max(largest_gain, std::abs(gains_[member]));
      }
      const std::span own = std::span(descent).first(problem_.features);
      const double length = step_length(fall, dot(own, own));
      for (std::size_t at = 0; at < weights_.size(); ++at) weights_[at] -= length * descent[at];
      for (std::size_t member = 0; member < members_.size(); ++member)
        shortfalls_[member] -= length * gains_[member];
      const bool same_piece = update_multipliers();
      if (largest_gain * std::max(length, 1.0) <= precision || (same_piece && length == 1)) return true;
    }
    return false;
  }

  /// Near the minimum along the step, where the loss is piecewise quadratic and starts with slope `-fall`.
  [[nodiscard]] double step_length(double fall, double own_curvature) const {
    const LossAlongStep loss{anchors_, shortfalls_.data(), gains_.data(), penalty_, options_.cost};
    double low = 0;
    double high = HUGE_VAL;
    double length = 1;
    for (int trial = 0; trial < 60; ++trial) {
      const auto [rise, curvature] = derivatives(loss, length);
      const double slope = length * own_curvature - fall + rise;
      if (std::abs(slope) <= 0.01 * fall) break;
      (slope < 0 ? low : high) = length;
      length -= slope / (own_curvature + penalty_ * curvature);
      if (!(length > low && length < high)) length = high == HUGE_VAL ? 2 * low : (low + high) / 2;
    }
    return length;
  }

  /// Brings all that follows from the shortfalls up to date. Returns whether the loss is still on the same
  /// quadratic piece.
  bool update_multipliers() {
    const auto piece = [&](double multiplier) { return (multiplier > 0) + (multiplier >= options_.cost); };
    bool same_piece = true;
    margin_.clear();
    moved_.clear();
    moves_.clear();
    for (std::size_t member = 0; member < members_.size(); ++member) {
      const std::uint32_t row = members_[member];
      const double multiplier =
          std::clamp(anchors_[member] + penalty_ * shortfalls_[member], 0.0, options_.cost);
      if (piece(multiplier) == 1) margin_.push_back(row);
      if (multiplier == multipliers_[row]) continue;
      same_piece = same_piece && piece(multiplier) == piece(multipliers_[row]);
      moved_.push_back(rows_[member]);
      moves_.push_back((multiplier - multipliers_[row]) * problem_.signs[row]);
      multipliers_[row] = multiplier;
    }
    add_rows(moved_, moves_.data(), support_);
    return same_piece;
  }

  /// After a round, the weights are optimal for margins that differ from 1 by at most this.
  [[nodiscard]] double distance_from_anchors() const {
    double distance = 0;
    for (std::size_t member = 0; member < members_.size(); ++member)
      distance = std::max(distance, std::abs(multipliers_[members_[member]] - anchors_[member]));
    return distance / penalty_;
  }

  const Problem& problem_;
  const Options& options_;
  const std::function<bool()>& go_on_;
  std::vector<double>& weights_;
  std::vector<double>& multipliers_;
  std::size_t& steps_;
  NewtonSystem system_;
  /// The sum of multiplier times sign times row. At the optimum it is the weights, with 0 for the bias.
  std::vector<double> support_;
  double penalty_;

  /// For each row of the round: its index, its values, its multiplier when the round began, 1 less its
  /// margin, and what a full step adds to its margin.
  std::vector<std::uint32_t> members_;
  std::vector<const float*> rows_;
  std::vector<double> anchors_;
  std::vector<double> shortfalls_;
  std::vector<double> gains_;
  std::vector<std::uint32_t> last_members_;
  std::vector<double> all_shortfalls_;
  /// The rows whose multipliers lie strictly between 0 and C.
  std::vector<std::uint32_t> margin_;
  std::vector<const float*> moved_;
  std::vector<double> moves_;
};

}  // namespace

Solution first_guess(const Problem& problem, const Options& options, const std::function<bool()>& go_on) {
  Solution guess{std::vector<double>(problem.length), std::vector<double>(problem.rows.size())};
  Solver(problem, options, go_on, guess).guess(std::max<std::size_t>(2, problem.rows.size() / 2));
  return guess;
}

Solution solve(const Problem& problem, const Options& options, const std::function<bool()>& go_on,
               Solution start) {
  start.converged = Solver(problem, options, go_on, start).run();
  return start;
}

}  // namespace sclpp::svm
