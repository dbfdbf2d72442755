#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <variant>

#include "sclpp/device.hpp"
#include "sclpp/ecoc.hpp"

namespace sclpp {

enum class Method : std::uint8_t { ecoc };
inline constexpr std::array<std::string_view, 1> method_names{"ecoc"};

/// A trained model of any method, in the order of Method.
using Classifier = std::variant<ecoc::Model>;

struct ClassifierOptions {
  Method method = Method::ecoc;
  ecoc::Options ecoc{};
  std::uint64_t seed = 0;
};

/// The same classifier on every device.
Classifier train_classifier(const Device& device, const TrainingSet& set, const ClassifierOptions& options,
                            const Progress& progress = {});

inline Method method_of(const Classifier& classifier) {
  return static_cast<Method>(classifier.index());
}

/// Throws unless the classifier is sound and has these numbers of classes and features.
void validate(const Classifier& classifier, std::size_t classes, std::size_t features);

}  // namespace sclpp
