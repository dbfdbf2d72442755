#include "svm/sigmoid.hpp"

#include <algorithm>
#include <cmath>

namespace sclpp::svm {
namespace {

/// The cross-entropy, with its derivatives by slope (s) and offset (o).
struct Loss {
  double value = 0;
  double s = 0, o = 0;
  double ss = 1e-12, so = 0, oo = 1e-12;
};

Loss loss_at(Sigmoid sigmoid, std::span<const double> decisions, std::span<const double> signs,
             double positive_target, double negative_target) {
  Loss loss;
  // Factors of at most 2 are gathered, so that few logarithms are taken.
  double product = 1;
  for (std::size_t row = 0; row < decisions.size(); ++row) {
    const double decision = decisions[row];
    const double target = signs[row] > 0 ? positive_target : negative_target;
    const double logit = sigmoid.slope * decision + sigmoid.offset;
    const double odds = std::exp(-std::abs(logit));
    const double likelier = 1 / (1 + odds);
    const double miss = (logit > 0 ? likelier : odds * likelier) - target;
    const double variance = odds * likelier * likelier;
    product *= 1 + odds;
    if (product > 1e300) {
      loss.value += std::log(product);
      product = 1;
    }
    loss.value += std::max(logit, 0.0) - target * logit;
    loss.s += miss * decision;
    loss.o += miss;
    loss.ss += variance * decision * decision;
    loss.so += variance * decision;
    loss.oo += variance;
  }
  loss.value += std::log(product);
  return loss;
}

}  // namespace

Sigmoid fit_sigmoid(std::span<const double> decisions, std::span<const double> signs) {
  const auto positives = static_cast<double>(std::ranges::count(signs, 1.0));
  const double negatives = static_cast<double>(signs.size()) - positives;
  // Targets short of 1 and 0 keep the slope finite when the classes are separable.
  const auto evaluate = [&](Sigmoid sigmoid) {
    return loss_at(sigmoid, decisions, signs, (positives + 1) / (positives + 2), 1 / (negatives + 2));
  };
  const Sigmoid shares{0, std::log((positives + 1) / (negatives + 1))};
  Sigmoid best = shares;
  Loss loss = evaluate(best);
  for (int step = 0; step < 100; ++step) {
    const double determinant = loss.ss * loss.oo * (1 + 1e-12) - loss.so * loss.so;
    const Sigmoid descent{(loss.oo * loss.s - loss.so * loss.o) / determinant,
                          (loss.ss * loss.o - loss.so * loss.s) / determinant};
    const double fall = descent.slope * loss.s + descent.offset * loss.o;
    if (!(fall > 1e-7 * loss.value)) break;
    bool moved = false;
    for (int halvings = 0; halvings < 30 && !moved; ++halvings) {
      const double length = std::ldexp(1.0, -halvings);
      const Sigmoid next{best.slope - length * descent.slope, best.offset - length * descent.offset};
      const Loss there = evaluate(next);
      moved = there.value < loss.value - 1e-4 * length * fall;
      if (moved) {
        best = next;
        loss = there;
      }
    }
    if (!moved) break;
  }
  return best.slope > 0 ? best : shares;
}

}  // namespace sclpp::svm
