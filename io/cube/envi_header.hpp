#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "bytes/text.hpp"

namespace sclpp::io {

/// ENVI's `data type` for each ElementType. It has no signed byte.
inline constexpr std::array<int, 10> envi_type_codes{1, -1, 12, 2, 13, 3, 15, 14, 4, 5};

/// The fields of an ENVI header. Keys are in lower case, and a field without a value counts as absent.
class EnviHeader {
 public:
  explicit EnviHeader(const std::filesystem::path& path);

  /// Without its braces; empty if absent. Throws if the header gives it two values.
  [[nodiscard]] std::string_view text(const std::string& key) const;
  /// Throws, naming the key, if it is absent.
  [[nodiscard]] std::string_view required(const std::string& key) const;

  template <class T>
  [[nodiscard]] std::vector<T> numbers(const std::string& key) const {
    return parse_numbers<T>(text(key), ", \t\n", key);
  }
  template <class T>
  [[nodiscard]] T number(const std::string& key) const {
    const auto found = parse_numbers<T>(required(key), " ", key);
    if (found.size() != 1) fail("{} has the invalid value \"{}\"", key, text(key));
    return found[0];
  }
  template <class T>
  [[nodiscard]] T number(const std::string& key, T otherwise) const {
    return text(key).empty() ? otherwise : number<T>(key);
  }

 private:
  void add(std::string_view key, std::string_view value);

  std::map<std::string, std::string> fields_;
  std::set<std::string> conflicts_;
};

/// Whether the file exists and starts with the word ENVI.
bool is_envi_header(const std::filesystem::path& path);

}  // namespace sclpp::io
