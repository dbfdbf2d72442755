#pragma once

#include <string>
#include <string_view>

#include "sclpp/program.hpp"

namespace sclpp::detail {

struct ExpandedSource {
  std::string text;
  /// False if the compiler may read more than `text`, as for `#include MACRO`.
  bool complete = true;
};

/// Replaces each #include with the header's text, between #line directives. That works with every driver, and
/// makes the text alone a cache key. Conditions are left to the compiler, and so is a header that is not
/// found, since it may lie in a branch that is not taken.
ExpandedSource expand_includes(std::string_view source, const ProgramOptions& options);

/// Corrects the places in the log of a compiler that ignores #line and calls the whole text "<kernel>" or
/// "input.cl".
std::string relocate_log(std::string log, std::string_view expanded);

}  // namespace sclpp::detail
