#include "classifier/scorer.hpp"

#include <algorithm>
#include <cmath>

#include "sclpp/passes/svm.hpp"

namespace sclpp {

static_assert(svm::certain_score == math::SVM_CERTAIN_SCORE);

Scorer make_scorer(const Device& device, const svm::Model& model, ecoc::Decoding /*decoding*/) {
  // A device standardises only roughly, by a power of two, which neither rounds nor overflows. The weights
  // and biases take the rest of the standardisation, and the sigmoids' slopes and offsets.
  std::vector<math::SvmFeature> features;
  std::vector<double> rest_of_scale;
  std::vector<double> rest_of_shift;
  for (std::size_t feature = 0; feature < model.features; ++feature) {
    const double scale = std::ldexp(1.0, std::clamp(-std::ilogb(model.deviations[feature]), -126, 126));
    const double shift = -model.means[feature] * scale;
    features.push_back({static_cast<float>(scale), static_cast<float>(shift)});
    rest_of_scale.push_back(1 / (model.deviations[feature] * scale));
    rest_of_shift.push_back(shift - features.back().shift);
  }
  const auto logit_of = [&](std::size_t lower, std::size_t upper, std::span<float> weights) {
    const std::size_t index = svm::pair_index(lower, upper, model.classes);
    const svm::Pair& pair = model.pairs[index];
    double bias = pair.slope * pair.bias + pair.offset;
    for (std::size_t feature = 0; feature < model.features; ++feature) {
      const double weight =
          pair.slope * model.weights[index * model.features + feature] * rest_of_scale[feature];
      weights[feature] = static_cast<float>(weight);
      bias += weight * rest_of_shift[feature];
    }
    return static_cast<float>(bias);
  };
  const passes::SvmTables tables =
      passes::svm_tables(device, {model.classes, model.absent, model.vote_order}, features, logit_of);
  return [device, tables](const Array<float>& values, std::uint32_t rows) {
    return passes::svm_scores(device, tables, values, rows);
  };
}

}  // namespace sclpp
