#pragma once

#include <charconv>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "sclpp/error.hpp"

// Text helpers that ignore the locale.
namespace sclpp::io {

std::string lower_case(std::string_view text);

/// Drops white space and NUL padding from both ends.
std::string_view trim(std::string_view text);

/// The trimmed, non-empty parts between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// `extension` is in lower case and may have several dots. The name may be in any case.
bool has_extension(const std::filesystem::path& path, std::string_view extension);

/// Throws, naming `field`, if a part of `text` is not a number of type T.
template <class T>
std::vector<T> parse_numbers(std::string_view text, std::string_view separators, std::string_view field) {
  std::vector<T> numbers;
  for (const std::string_view part : split(text, separators)) {
    const char* end = part.data() + part.size();
    const auto result = std::from_chars(part.data() + (part.front() == '+'), end, numbers.emplace_back());
    if (result.ec != std::errc{} || result.ptr != end) fail("{} has the invalid value \"{}\"", field, part);
  }
  return numbers;
}

}  // namespace sclpp::io
