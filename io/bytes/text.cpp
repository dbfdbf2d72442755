#include "bytes/text.hpp"

#include <algorithm>
#include <locale>

namespace sclpp::io {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = std::tolower(letter, std::locale::classic());
  return lower;
}

std::string_view trim(std::string_view text) {
  using namespace std::string_view_literals;
  constexpr auto padding = " \t\r\n\0"sv;
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(padding)));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.size(), text.find_first_of(separators, begin));
    const std::string_view part = trim(text.substr(begin, end - begin));
    if (!part.empty()) parts.push_back(part);
    begin = end + 1;
  }
  return parts;
}

bool has_extension(const std::filesystem::path& path, std::string_view extension) {
  return lower_case(path.filename().native()).ends_with(extension);
}

}  // namespace sclpp::io
