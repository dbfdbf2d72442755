#pragma once

#include <filesystem>

#include "sclpp/picture.hpp"

namespace sclpp::io {

/// Writes 8-bit RGBA, favouring speed over size. A failure leaves `path` as it was.
void write_png(const std::filesystem::path& path, const Picture& picture);

}  // namespace sclpp::io
