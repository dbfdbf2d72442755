#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

#include "bytes/input_file.hpp"
#include "sclpp/io/image_file.hpp"
#include "sclpp/io/output_file.hpp"

// Readers give only the cause of an error; image_file.cpp adds the file's name.
namespace sclpp::io {

struct StoredImage {
  Image image;
  /// As in TIFF and EXIF, from 1 (upright) to 8.
  unsigned orientation = 1;
};

/// Whether it is in a slide scanner's own format, in which the first picture may be a mere thumbnail.
bool is_scanner_file(const std::filesystem::path& path);

StoredImage read_png(const InputFile& file, const ImageReadOptions& options);
StoredImage read_jpeg(const InputFile& file);
StoredImage read_tiff(const std::filesystem::path& path, const ImageReadOptions& options);

void encode_png(OutputFile& file, const Image& image, int threads);
void encode_jpeg(OutputFile& file, const Image& image, int threads);
void encode_tiff(OutputFile& file, const Image& image);

/// 1 if the EXIF block, which starts with its byte order, names no orientation.
unsigned exif_orientation(std::span<const std::uint8_t> exif);

Image upright(const StoredImage& stored, int threads);

constexpr double microns_per_inch = 25'400;
constexpr double microns_per_centimetre = 10'000;

/// A pixel's side from its width and height in µm. None if they are far from equal, or if they are those of a
/// screen or a printer, which programs write when they know no better.
std::optional<double> plausible_microns(double width, double height);

}  // namespace sclpp::io
