#pragma once

#include <filesystem>

#include "sclpp/image.hpp"
#include "sclpp/picture.hpp"

namespace sclpp::io {

struct ImageReadOptions {
  /// Whether a palette image gives its indices, and 1, 2 or 4-bit grey its stored values, as labels need.
  bool as_labels = false;
  int threads = 0;
};

/// Whether the name is that of a PNG, JPEG or TIFF.
bool is_image_file(const std::filesystem::path& path);

/// Reads a PNG, JPEG or TIFF, or all of a slide, upright and with packed rows; the contents decide the
/// format. Palettes and CMYK become RGB, and grey with alpha RGBA. A damaged or cut-off file is an Error, as
/// is a stack of pages.
Image read_image(const std::filesystem::path& path, const ImageReadOptions& options = {});

/// Throws unless write_image() can store such an image under this name: .png takes u8 and u16, .jpg u8
/// without alpha, and .tif everything.
void check_image_output(const std::filesystem::path& path, const ImageLayout& layout);

/// The extension decides the format. It favours speed over size. A failure leaves `path` as it was.
void write_image(const std::filesystem::path& path, const Image& image, int threads = 0);

/// Writes 8-bit RGBA as PNG, whatever the extension.
void write_png(const std::filesystem::path& path, const Picture& picture);

}  // namespace sclpp::io
