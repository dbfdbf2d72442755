#include <algorithm>
#include <cmath>
#include <numeric>

#include "sclpp/svm.hpp"

namespace sclpp::svm {

void Model::validate() const {
  if (classes < 2 || classes > most_classes || pairs.size() != pair_count(classes))
    fail("the SVM has {} pairs for {} classes", pairs.size(), classes);
  if (features == 0 || !within_limits(classes, features) || weights.size() != pairs.size() * features ||
      means.size() != features || deviations.size() != features) {
    fail("the SVM's weights do not fit its {} classes and {} features", classes, features);
  }
  const auto finite = [](double value) { return std::isfinite(value); };
  const auto sound = [&](const Pair& pair) {
    return finite(pair.bias) && finite(pair.slope) && finite(pair.offset);
  };
  if (!std::ranges::all_of(weights, finite) || !std::ranges::all_of(means, finite) ||
      !std::ranges::all_of(pairs, sound)) {
    fail("the SVM holds a number that is not finite");
  }
  if (!std::ranges::all_of(deviations, [&](double value) { return finite(value) && value > 0; }))
    fail("the SVM's deviations must be above 0");
  if (absent.size() >= classes ||
      std::ranges::any_of(absent, [&](std::size_t own) { return own >= classes; }))
    fail("the SVM's absent classes are not some of its {}", classes);
  std::vector<std::uint8_t> all(classes);
  std::iota(all.begin(), all.end(), 0);
  if (!vote_order.empty() && !std::ranges::is_permutation(vote_order, all))
    fail("the SVM's vote order must list each class once");
}

}  // namespace sclpp::svm
