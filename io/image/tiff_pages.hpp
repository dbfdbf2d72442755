#pragma once

#include <vector>

#include "image/tiff.hpp"

namespace sclpp::io {

struct TiffPage {
  toff_t offset = 0;
  std::size_t width = 0;
  std::size_t height = 0;
};

/// From the current one on, without overviews and masks. It leaves `tiff` at its last directory.
std::vector<TiffPage> pages_of(const Tiff& tiff);

/// Throws unless all that the file has beside its first page is smaller levels, a label or a thumbnail.
void check_one_picture(const std::filesystem::path& path);

}  // namespace sclpp::io
