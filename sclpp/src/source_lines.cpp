#include "source_lines.hpp"

#include <algorithm>

namespace sclpp::detail {
namespace {

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Returns the length of the first line of `source`, and puts its text, less comments and splices, in `code`.
size_t scan_line(std::string_view source, std::string& code) {
  char quote = 0;
  bool in_line_comment = false;
  size_t at = 0;
  while (at < source.size() && source[at] != '\n') {
    const std::string_view rest = source.substr(at);
    size_t length = 1;
    if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
      length = rest.find('\n') + 1;
    } else if (quote != 0) {
      if (rest[0] == '\\') length = 2;
      if (rest[0] == quote) quote = 0;
      code += rest.substr(0, length);
    } else if (in_line_comment || rest.starts_with("//")) {
      in_line_comment = true;
    } else if (rest.starts_with("/*")) {
      length = std::min(rest.find("*/", 2), rest.size()) + 2;
      code += ' ';
    } else {
      if (rest[0] == '"' || rest[0] == '\'') quote = rest[0];
      code += rest[0];
    }
    at += length;
  }
  return std::min(at, source.size());
}

}  // namespace

std::vector<SourceLine> split_source_lines(std::string_view source) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (source.starts_with(byte_order_mark)) source.remove_prefix(byte_order_mark.size());
  std::vector<SourceLine> lines;
  std::string code;
  for (size_t number = 1; !source.empty();) {
    code.clear();
    const std::string_view text = source.substr(0, scan_line(source, code));
    source.remove_prefix(std::min(text.size() + 1, source.size()));
    number += std::count(text.begin(), text.end(), '\n') + 1;
    SourceLine& line = lines.emplace_back(SourceLine{text, number, {}, {}});
    if (std::string_view rest = trim(code); rest.starts_with('#')) {
      rest = trim(rest.substr(1));
      line.directive = rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"));
      line.operand = trim(rest.substr(line.directive.size()));
    }
  }
  return lines;
}

}  // namespace sclpp::detail
