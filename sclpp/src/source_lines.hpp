#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sclpp::detail {

/// A line as the preprocessor sees it: a backslash or a block comment carries it over several physical ones.
struct SourceLine {
  std::string_view text;  ///< As written, without the last line break.
  size_t next_number;     ///< Of the physical line that follows, counting from 1.
  std::string directive;  ///< Such as "include"; empty if the line is not a directive.
  std::string operand;    ///< What follows the directive, without comments.
};

/// The lines point into `source`. A byte order mark is dropped.
std::vector<SourceLine> split_source_lines(std::string_view source);

}  // namespace sclpp::detail
