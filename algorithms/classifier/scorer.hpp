#pragma once

#include "sclpp/classifier.hpp"

namespace sclpp {

/// Each method puts a valid model on a device in its own way.
Scorer make_scorer(const Device& device, const ecoc::Model& model, ecoc::Decoding decoding);
Scorer make_scorer(const Device& device, const forest::Model& model, ecoc::Decoding decoding);
Scorer make_scorer(const Device& device, const svm::Model& model, ecoc::Decoding decoding);

}  // namespace sclpp
