#pragma once

#include "ecoc/binned_set.hpp"
#include "sclpp/ecoc.hpp"

namespace sclpp::ecoc {

/// Discrete AdaBoost between two classes. The result does not depend on `threads`.
Duel boost(const BinnedSet& set, std::size_t lower, std::size_t upper, std::size_t stumps, int threads);

}  // namespace sclpp::ecoc
