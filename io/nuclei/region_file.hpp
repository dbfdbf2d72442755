#pragma once

#include <string_view>

namespace sclpp::io {

/// Whether a region's text is numbers rather than a file's name.
bool is_rectangle(std::string_view text);

}  // namespace sclpp::io
