#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "math/svm.h"
#include "sclpp/array.hpp"

namespace sclpp::passes {

/// A linear SVM, laid out as its device reads it; see math/svm.h.
struct SvmTables {
  math::SvmLayout layout{};
  Array<math::SvmFeature> features;
  Array<float> weights;
  Array<float> biases;
  Array<float> starts;
  /// The most that a pass may take for its own use.
  std::size_t workspace_bytes = 0;
};

/// Writes the weights of the logit that `lower` wins against `upper`, and returns its bias.
using SvmLogit = std::function<float(std::size_t lower, std::size_t upper, std::span<float> weights)>;

struct SvmClasses {
  std::size_t count = 0;
  /// These lose to all the others, and get no probability.
  std::span<const std::uint8_t> absent;
  /// If there is one, the pairs vote, and ties go to the class that comes first in it.
  std::span<const std::uint8_t> vote_order;
};

SvmTables svm_tables(const Device& device, const SvmClasses& classes,
                     std::span<const math::SvmFeature> features, const SvmLogit& logit_of);

/// The probability of each class of each row, in units of 1 / SVM_CERTAIN_SCORE.
Array<std::uint32_t> svm_scores(const Device& device, const SvmTables& tables, const Array<float>& values,
                                std::uint32_t rows);

}  // namespace sclpp::passes
