#include "slide/open_slide.hpp"

#include <openslide.h>
#include <tiffio.h>

#include <charconv>
#include <cmath>
#include <cstring>

#include "bytes/text.hpp"
#include "image/formats.hpp"
#include "sclpp/host_memory.hpp"

namespace sclpp::io {
namespace {

template <class T, class... Base>
T property(openslide_t* slide, const char* name, T otherwise, Base... base) {
  if (const char* text = openslide_get_property_value(slide, name)) {
    std::from_chars(text, text + std::strlen(text), otherwise, base...);
  }
  return otherwise;
}

SlideDescription describe(openslide_t* slide) {
  std::int64_t width = 0;
  std::int64_t height = 0;
  openslide_get_level0_dimensions(slide, &width, &height);
  const std::uint32_t colour = property(slide, OPENSLIDE_PROPERTY_NAME_BACKGROUND_COLOR, 0xFFFFFFU, 16);
  SlideDescription description{
      .width = property<std::size_t>(slide, OPENSLIDE_PROPERTY_NAME_BOUNDS_WIDTH, width),
      .height = property<std::size_t>(slide, OPENSLIDE_PROPERTY_NAME_BOUNDS_HEIGHT, height),
      .microns_per_pixel = plausible_microns(property(slide, OPENSLIDE_PROPERTY_NAME_MPP_X, 0.0),
                                             property(slide, OPENSLIDE_PROPERTY_NAME_MPP_Y, 0.0)),
      .bounds_x = property<std::int64_t>(slide, OPENSLIDE_PROPERTY_NAME_BOUNDS_X, 0),
      .bounds_y = property<std::int64_t>(slide, OPENSLIDE_PROPERTY_NAME_BOUNDS_Y, 0),
      .tile_width = property<std::size_t>(slide, "openslide.level[0].tile-width", 1),
      .tile_height = property<std::size_t>(slide, "openslide.level[0].tile-height", 1),
      .levels = static_cast<std::size_t>(openslide_get_level_count(slide)),
      .background = {static_cast<std::uint8_t>(colour >> 16), static_cast<std::uint8_t>(colour >> 8),
                     static_cast<std::uint8_t>(colour)},
      .vendor = openslide_get_property_value(slide, OPENSLIDE_PROPERTY_NAME_VENDOR)};
  ImageLayout::packed(description.width, description.height, 3).validate();
  return description;
}

/// OpenSlide's colours are already multiplied by their alpha.
void put_over(const std::uint32_t* argb, std::size_t count, Colour background, std::uint8_t* rgb) {
  for (std::size_t x = 0; x < count; ++x, rgb += 3) {
    std::uint32_t pixel = argb[x];
    if (const unsigned clear = 255 - (pixel >> 24); clear != 0) {
      const auto showing = [&](unsigned value) { return (value * clear + 127) / 255; };
      pixel += showing(background.red) << 16 | showing(background.green) << 8 | showing(background.blue);
    }
    rgb[0] = pixel >> 16;
    rgb[1] = pixel >> 8;
    rgb[2] = pixel;
  }
}

}  // namespace

std::string OpenSlideFile::vendor_of(const std::filesystem::path& path) {
  const char* vendor = openslide_detect_vendor(path.c_str());
  return vendor == nullptr ? "" : vendor;
}

OpenSlideFile::OpenSlideFile(std::filesystem::path path)
    : path_(std::move(path)), handle_(open()), description_(describe(handle_.get())) {}

OpenSlideFile::Handle OpenSlideFile::open() const {
  // OpenSlide leaves libtiff to print its complaints, and there is no way to stop that for one file.
  static std::once_flag silenced;
  std::call_once(silenced, [] {
    TIFFSetWarningHandler(nullptr);
    TIFFSetErrorHandler(nullptr);
  });
  openslide_t* opened = openslide_open(path_.c_str());
  if (opened == nullptr) {
    fail("this is not a slide that OpenSlide knows; it may be cut off{}",
         has_extension(path_, ".mrxs") ? ", or lack the folder of the same name with Slidedat.ini" : "");
  }
  Handle handle(opened, openslide_close);
  if (const char* error = openslide_get_error(opened)) fail("cannot open the slide: {}", error);
  return handle;
}

OpenSlideFile::Handle OpenSlideFile::current() const {
  const std::lock_guard lock(mutex_);
  if (openslide_get_error(handle_.get()) != nullptr) handle_ = open();
  return handle_;
}

OpenSlideFile::Level OpenSlideFile::level_for(double factor) const {
  // A level's sides are rounded, so one that is four times smaller may claim 4.001.
  const Handle handle = current();
  const int index = std::max(0, openslide_get_best_level_for_downsample(handle.get(), factor * 1.01));
  std::int64_t full_width = 0;
  std::int64_t full_height = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
  openslide_get_level0_dimensions(handle.get(), &full_width, &full_height);
  openslide_get_level_dimensions(handle.get(), index, &width, &height);
  if (width < 1 || height < 1) return {};
  const auto within_bounds = [](std::size_t bounds, std::int64_t size, std::int64_t full_size) {
    return std::max<std::size_t>(1, bounds * size / full_size);
  };
  return {
      index, openslide_get_level_downsample(handle.get(), index),
      static_cast<double>(std::max(full_width, full_height)) / static_cast<double>(std::max(width, height)),
      within_bounds(description_.width, width, full_width),
      within_bounds(description_.height, height, full_height)};
}

void OpenSlideFile::read_argb(int level, std::int64_t x, std::int64_t y, std::size_t width,
                              std::size_t height, std::uint32_t* argb) const {
  const auto error_of = [&](const Handle& handle) -> std::string {
    openslide_read_region(handle.get(), argb, x, y, level, static_cast<std::int64_t>(width),
                          static_cast<std::int64_t>(height));
    const char* error = openslide_get_error(handle.get());
    return error == nullptr ? "" : error;
  };
  if (error_of(current()).empty()) return;
  // One error spoils a handle for every thread, so only a fresh one can tell whether this region is to blame.
  if (const std::string error = error_of(open()); !error.empty()) fail("{}", error);
}

void OpenSlideFile::read(Level level, std::size_t x, std::size_t y, std::size_t width, std::size_t height,
                         std::uint8_t* rgb, std::size_t stride) const {
  // In pieces, so that a large read needs no second copy of itself.
  constexpr std::size_t side = 1024;
  const auto argb = allocate_host<std::uint32_t>(std::min(side, width) * std::min(side, height));
  const auto at_full = [&](std::size_t place) {
    return std::llround(static_cast<double>(place) * level.downsample);
  };
  for (std::size_t top = 0; top < height; top += side) {
    for (std::size_t left = 0; left < width; left += side) {
      const std::size_t columns = std::min(side, width - left);
      const std::size_t rows = std::min(side, height - top);
      read_argb(level.index, description_.bounds_x + at_full(x + left),
                description_.bounds_y + at_full(y + top), columns, rows, argb.get());
      for (std::size_t row = 0; row < rows; ++row) {
        put_over(&argb[row * columns], columns, description_.background,
                 rgb + (top + row) * stride + left * 3);
      }
    }
  }
}

}  // namespace sclpp::io
