#include "svm/sigmoid.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "svm/rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "svm/sigmoid.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// It must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::svm::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// The members of Loss. Both arrays are padded to a multiple of row_multiple.
std::array<double, 6> loss_at(Sigmoid sigmoid, const double* decisions, const double* targets,
                              std::size_t rows) {
  const hn::CappedTag<double, row_multiple> tag;
  const auto one = hn::Set(tag, 1);
  auto value = hn::Zero(tag);
  auto s = value, o = value, ss = value, so = value, oo = value;
  // Factors of at most 2 are gathered, so that few logarithms are taken.
  constexpr std::size_t block = 512;
  for (std::size_t first = 0; first < rows; first += block) {
    auto product = one;
    for (std::size_t row = first; row < std::min(first + block, rows); row += hn::Lanes(tag)) {
      const auto real = hn::FirstN(tag, std::min(rows - row, row_multiple));
      const auto decision = hn::LoadU(tag, decisions + row);
      const auto target = hn::LoadU(tag, targets + row);
      const auto logit = hn::IfThenElseZero(
          real, hn::MulAdd(decision, hn::Set(tag, sigmoid.slope), hn::Set(tag, sigmoid.offset)));
      // Smaller odds would add nothing but slow subnormal numbers.
      const auto odds =
          hn::IfThenElseZero(real, hn::Exp(tag, hn::Neg(hn::Min(hn::Abs(logit), hn::Set(tag, 200)))));
      const auto likelier = hn::Div(one, hn::Add(one, odds));
      const auto rarer = hn::Mul(odds, likelier);
      const auto miss = hn::Sub(hn::IfThenElse(hn::Gt(logit, hn::Zero(tag)), likelier, rarer), target);
      const auto variance = hn::Mul(rarer, likelier);
      product = hn::MulAdd(product, odds, product);
      value = hn::Add(value, hn::NegMulAdd(target, logit, hn::Max(logit, hn::Zero(tag))));
      s = hn::MulAdd(miss, decision, s);
      o = hn::Add(miss, o);
      ss = hn::MulAdd(hn::Mul(variance, decision), decision, ss);
      so = hn::MulAdd(variance, decision, so);
      oo = hn::Add(variance, oo);
    }
    value = hn::Add(value, hn::Log(tag, product));
  }
  const auto sum = [&](auto parts) HWY_ATTR { return hn::GetLane(hn::SumOfLanes(tag, parts)); };
  return {sum(value), sum(s), sum(o), sum(ss), sum(so), sum(oo)};
}

}  // namespace sclpp::svm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::svm {
namespace {

/// The cross-entropy, with its derivatives by slope (s) and offset (o).
struct Loss {
  double value, s, o, ss, so, oo;
};

}  // namespace

HWY_EXPORT(loss_at);

Sigmoid fit_sigmoid(std::span<const double> decisions, std::span<const double> signs) {
  const auto positives = static_cast<double>(std::ranges::count(signs, 1.0));
  const double negatives = static_cast<double>(signs.size()) - positives;
  // Targets short of 1 and 0 keep the slope finite when the classes are separable.
  const std::array<double, 2> target_of{1 / (negatives + 2), (positives + 1) / (positives + 2)};
  std::vector<double> targets(signs.size() + row_multiple);
  std::ranges::transform(signs, targets.begin(), [&](double sign) { return target_of[sign > 0 ? 1 : 0]; });
  std::vector<double> padded(targets.size());
  std::ranges::copy(decisions, padded.begin());
  const auto evaluate = [&](Sigmoid sigmoid) {
    const auto [value, s, o, ss, so, oo] =
        HWY_DYNAMIC_DISPATCH(loss_at)(sigmoid, padded.data(), targets.data(), decisions.size());
    return Loss{value, s, o, ss + 1e-12, so, oo + 1e-12};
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
#endif
