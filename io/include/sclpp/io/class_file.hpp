#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "sclpp/selection.hpp"

namespace sclpp::io {

/// Gives `classes` the names and colours in {"classes": [{"id": 1, "name": "liver", "colour": "#b5533c"}]}.
/// Entries for other ids are left unused, so that one file can serve many data sets.
void read_class_names(const std::filesystem::path& path, std::span<ClassInfo> classes);

/// Reads {"groups": [{"classes": [1, "spleen"], "id": 1, "name": "organs", "colour": "#b5533c", "opacity":
/// 0.5, "importance": 1}]}. Only "classes" is required; groups are numbered from 1 by default.
Selection read_class_map(const std::filesystem::path& path, std::span<const ClassInfo> classes);

/// Such as "#b5533c".
std::string to_hex(Colour colour);
/// Empty unless `text` has that form.
std::optional<Colour> from_hex(std::string_view text);

}  // namespace sclpp::io
