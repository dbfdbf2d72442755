#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sclpp/samples.hpp"

namespace sclpp {

/// Classes that are labelled and drawn as one.
struct ClassGroup {
  /// The group's own id, name and colour.
  ClassInfo label;
  /// The ids of its classes.
  std::vector<std::int64_t> classes;
  /// Of one surface, from 0 to 1.
  double opacity = 1;
  /// From -16 to 16. Each step above what lies in front halves how much that hides of the group.
  double importance = 0;
};

/// The groups to find; every other class becomes background, id 0.
using Selection = std::vector<ClassGroup>;

/// The class with this name or id. The error lists the classes.
const ClassInfo& find_class(std::span<const ClassInfo> classes, std::string_view name_or_id);

/// A group for each class. Class 0 is not drawn.
Selection select_all(std::span<const ClassInfo> classes);

/// A group for each class that is named, by its name or its id.
Selection select_classes(std::span<const ClassInfo> classes, std::span<const std::string> names);

}  // namespace sclpp
