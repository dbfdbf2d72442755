#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sclpp/picture.hpp"

namespace sclpp {

/// A class is an index below `most_classes`; `no_class` marks an unlabelled item.
inline constexpr std::size_t most_classes = 255;
inline constexpr std::uint8_t no_class = 255;

/// A row of features for each sample, row after row, in host memory. NaN is a missing value. Copies share the
/// values; see borrow() for memory that the caller owns.
struct Samples {
  std::size_t rows = 0;
  std::size_t features = 0;
  std::shared_ptr<const float[]> values;

  [[nodiscard]] std::span<const float> row(std::size_t index) const {
    return {values.get() + index * features, features};
  }
};

/// Samples with the class of each. A class may have no samples.
struct TrainingSet {
  Samples samples;
  std::vector<std::uint8_t> classes;
  std::size_t class_count = 0;

  /// Throws unless there are samples, features, two classes or more, and a class for each sample.
  void validate() const;
};

/// What a class index stands for.
struct ClassInfo {
  std::int64_t id = 0;
  std::string name;
  Colour colour;

  bool operator==(const ClassInfo&) const = default;
};

/// Named by its id, black for id 0, and otherwise in a colour far from those of the neighbouring indices.
ClassInfo default_class(std::int64_t id, std::size_t index);

/// The class of each id, or no_class.
std::vector<std::uint8_t> class_indices(std::span<const ClassInfo> classes,
                                        std::span<const std::int64_t> ids);

}  // namespace sclpp
