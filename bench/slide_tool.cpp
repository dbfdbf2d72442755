// Makes a large slide to time `sclpp nuclei` on, and decodes one on every core as the yardstick.
#include <openslide.h>

#include <cmath>
#include <string_view>

#include "math/random.h"
#include "mosaic.hpp"
#include "sclpp/error.hpp"
#include "sclpp/io/image_file.hpp"
#include "sclpp/io/slide_file.hpp"
#include "sclpp/parallel.hpp"

namespace {

using namespace sclpp;

/// A disc of tissue, 55% of the slide, on glass with a scanner's noise.
void make(const char* path, std::size_t side, std::span<char*> files) {
  std::vector<Image> pictures;
  for (const char* file : files) pictures.push_back(to_rgb8(io::read_image(file)));
  const auto source = [&](std::size_t left, std::size_t top, std::size_t width, std::size_t height,
                          std::uint8_t* rgb, std::size_t stride) {
    const double middle = static_cast<double>(side) / 2;
    for (std::size_t y = top; y < top + height; ++y, rgb += stride) {
      bench::read_mosaic(pictures, left, y, width, rgb);
      for (std::size_t x = left; x < left + width; ++x) {
        const double across = static_cast<double>(x) / middle - 1;
        const double down = static_cast<double>(y) / middle - 1;
        if (across * across + down * down > 0.7)
          std::memset(rgb + 3 * (x - left), 240 + static_cast<int>(math::random_below(y, x, 5)), 3);
      }
    }
  };
  io::write_jpeg_slide(path, {side, side, 256, 0.25}, source);
}

/// Reads whole stored tiles into a buffer that stays in the cache, and keeps nothing. sclpp decodes the JPEG
/// tiles of TIFF and SVS files itself, and leaves other formats to OpenSlide.
void decode(const char* path, bool by_openslide) {
  const std::shared_ptr<const Slide> slide = io::open_slide(path);
  const std::unique_ptr<openslide_t, decltype(&openslide_close)> peer(
      by_openslide ? openslide_open(path) : nullptr, openslide_close);
  if (by_openslide && !peer) fail("OpenSlide cannot open {}", path);
  const SlideDescription& about = slide->description();
  const auto width = static_cast<std::int64_t>(about.tile_width);
  const auto height = static_cast<std::int64_t>(about.tile_height);
  const std::size_t columns = (about.width + width - 1) / width;
  std::vector buffers(thread_count(0), std::vector<std::uint32_t>(width * height));
  parallel_for(columns * ((about.height + height - 1) / height), 0, [&](std::size_t tile, int worker) {
    const auto x = static_cast<std::int64_t>(tile % columns) * width;
    const auto y = static_cast<std::int64_t>(tile / columns) * height;
    std::uint32_t* buffer = buffers[worker].data();
    peer ? openslide_read_region(peer.get(), buffer, x, y, 0, width, height)
         : slide->read(x, y, width, height, reinterpret_cast<std::uint8_t*>(buffer), width * 3);
  });
}

}  // namespace

int main(int count, char** words) try {
  if (count >= 5 && words[1] == std::string_view("make")) {
    make(words[2], std::stoul(words[3]), {words + 4, words + count});
  } else if (count == 3 &&
             (words[1] == std::string_view("decode") || words[1] == std::string_view("openslide"))) {
    decode(words[2], words[1] == std::string_view("openslide"));
  } else {
    std::fputs("usage: slide_tool make OUT.tif SIDE PICTURE...\n       slide_tool decode|openslide SLIDE\n",
               stderr);
    return 2;
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "slide_tool: %s\n", error.what());
  return 1;
}
