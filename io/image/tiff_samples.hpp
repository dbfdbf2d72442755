#pragma once

#include <memory>

#include "image/tiff.hpp"

namespace sclpp::io {

/// The first directory's samples as they are stored, but interleaved, and each in whole bytes.
struct TiffSamples {
  /// Packed, with any number of channels and any type.
  ImageLayout layout;
  /// Of a stored sample.
  unsigned bits = 0;
  std::shared_ptr<std::byte[]> values;
};

/// Decodes the strips or tiles in parallel. JPEG-compressed YCbCr comes out as RGB.
TiffSamples read_tiff_samples(const std::filesystem::path& path, const Tiff& tiff, int threads);

}  // namespace sclpp::io
