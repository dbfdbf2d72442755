#include <png.h>

#include "image/formats.hpp"
#include "image/png_rows.hpp"
#include "sclpp/host_memory.hpp"

namespace sclpp::io {
namespace {

/// libpng's errors arrive as exceptions, which unwind through its C frames.
class PngDecoder {
 public:
  explicit PngDecoder(const InputFile& file) : file_(file) {
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, this, [](png_structp decoder, png_bytep bytes, std::size_t count) {
      auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(decoder));
      if (count > self.file_.size() - self.offset_) fail("the PNG is cut off");
      self.file_.read(self.offset_, std::as_writable_bytes(std::span(bytes, count)));
      self.offset_ += count;
    });
    png_set_compression_buffer_size(png, 1 << 16);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  ~PngDecoder() { png_destroy_read_struct(&png, &info, nullptr); }
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;

  /// Where the chunk starts whose length and type were read last.
  [[nodiscard]] std::size_t current_chunk() const { return offset_ - 8; }

  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr,
      [](png_structp, png_const_charp cause) { fail("the PNG is damaged: {}", cause); },
      [](png_structp, png_const_charp) {});
  png_infop info = png_create_info_struct(png);

 private:
  const InputFile& file_;
  std::size_t offset_ = 0;
};

void choose_conversions(png_structp png, png_infop info, bool as_labels) {
  const int colour = png_get_color_type(png, info);
  if (as_labels) {
    png_set_packing(png);
  } else {
    png_set_expand(png);
  }
  const bool keyed = !as_labels && png_get_valid(png, info, PNG_INFO_tRNS) != 0;
  if (colour == PNG_COLOR_TYPE_GRAY_ALPHA || (colour == PNG_COLOR_TYPE_GRAY && keyed))
    png_set_gray_to_rgb(png);
  png_set_swap(png);
}

}  // namespace

StoredImage read_png(const InputFile& file, const ImageReadOptions& options) {
  const PngDecoder decoder(file);
  png_structp png = decoder.png;
  png_infop info = decoder.info;
  png_read_info(png, info);
  const std::size_t width = png_get_image_width(png, info);
  const std::size_t height = png_get_image_height(png, info);
  ImageLayout::packed(width, height, 1).validate();
  constexpr std::size_t best_deflate_ratio = 1032;
  if (png_get_rowbytes(png, info) * height / best_deflate_ratio > file.size()) {
    fail("the PNG is cut off: {} bytes cannot hold {}x{} pixels", file.size(), width, height);
  }

  const int stored_bits = png_get_bit_depth(png, info) * png_get_channels(png, info);
  const bool indexed = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
  choose_conversions(png, info, options.as_labels);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const auto layout =
      ImageLayout::packed(width, height, png_get_channels(png, info),
                          png_get_bit_depth(png, info) == 16 ? ElementType::u16 : ElementType::u8);
  const auto pixels = allocate_host<png_byte>(layout.bytes());
  if (passes == 1 && !indexed && stored_bits * width == 8 * layout.row_bytes()) {
    read_png_rows(file, decoder.current_chunk(), layout, pixels.get(), options.threads);
  } else {
    for (std::size_t row = 0; row < passes * height; ++row) {
      png_read_row(png, pixels.get() + row % height * layout.stride, nullptr);
    }
    png_read_end(png, nullptr);
  }

  StoredImage stored{{layout, pixels}};
  stored.image.microns_per_pixel = plausible_microns(1e6 / png_get_x_pixels_per_meter(png, info),
                                                     1e6 / png_get_y_pixels_per_meter(png, info));
  png_uint_32 exif_size = 0;
  png_bytep exif = nullptr;
  if (png_get_eXIf_1(png, info, &exif_size, &exif) != 0)
    stored.orientation = exif_orientation({exif, exif_size});
  return stored;
}

}  // namespace sclpp::io
