// Makes a large slide to time `sclpp nuclei` on, and decodes one on every core as the yardstick.
#include <fmt/core.h>

#include <cmath>
#include <string_view>

#include "math/random.h"
#include "mosaic.hpp"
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

/// Reads whole stored tiles into a buffer that stays in the cache, and keeps nothing.
void decode(const char* path) {
  const std::shared_ptr<const Slide> slide = io::open_slide(path);
  const SlideDescription& about = slide->description();
  const std::size_t columns = (about.width + about.tile_width - 1) / about.tile_width;
  const std::size_t rows = (about.height + about.tile_height - 1) / about.tile_height;
  std::vector buffers(thread_count(0), std::vector<std::uint8_t>(about.tile_width * about.tile_height * 3));
  parallel_for(columns * rows, 0, [&](std::size_t tile, int worker) {
    slide->read(static_cast<std::int64_t>(tile % columns * about.tile_width),
                static_cast<std::int64_t>(tile / columns * about.tile_height), about.tile_width,
                about.tile_height, buffers[worker].data(), about.tile_width * 3);
  });
}

}  // namespace

int main(int count, char** words) try {
  if (count >= 5 && words[1] == std::string_view("make")) {
    make(words[2], std::stoul(words[3]), {words + 4, words + count});
  } else if (count == 3 && words[1] == std::string_view("decode")) {
    decode(words[2]);
  } else {
    std::fputs("usage: slide_tool make OUT.tif SIDE PICTURE...\n       slide_tool decode SLIDE\n", stderr);
    return 2;
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "slide_tool: %s\n", error.what());
  return 1;
}
