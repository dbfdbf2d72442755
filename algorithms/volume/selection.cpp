#include "sclpp/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sclpp/error.hpp"

namespace sclpp {
namespace {

ClassGroup alone(const ClassInfo& info) {
  return {info, {info.id}, info.id == 0 ? 0.0 : 1.0, 0};
}

}  // namespace

const ClassInfo& find_class(std::span<const ClassInfo> classes, std::string_view name_or_id) {
  // Lists are typed with a space after each comma.
  name_or_id.remove_prefix(std::min(name_or_id.find_first_not_of(' '), name_or_id.size()));
  auto found =
      std::ranges::find(classes, name_or_id, [](const ClassInfo& info) { return std::to_string(info.id); });
  if (found == classes.end()) found = std::ranges::find(classes, name_or_id, &ClassInfo::name);
  if (found != classes.end()) return *found;

  std::vector<std::string> known;
  for (const ClassInfo& info : classes) {
    const std::string id = std::to_string(info.id);
    known.push_back(info.name == id ? id : fmt::format("{} ({})", id, info.name));
  }
  fail("there is no class '{}'; the classes are {}", name_or_id, fmt::join(known, ", "));
}

Selection select_all(std::span<const ClassInfo> classes) {
  Selection selection;
  for (const ClassInfo& info : classes) selection.push_back(alone(info));
  return selection;
}

Selection select_classes(std::span<const ClassInfo> classes, std::span<const std::string> names) {
  std::vector<bool> named(classes.size());
  for (const std::string& name : names) named[&find_class(classes, name) - classes.data()] = true;
  Selection selection;
  for (std::size_t index = 0; index < classes.size(); ++index) {
    if (named[index]) selection.push_back(alone(classes[index]));
  }
  return selection;
}

}  // namespace sclpp
