#include "glands/slide_map.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "sclpp/parallel.hpp"

namespace sclpp {
namespace {

/// How many of the slide's pixels count as one in the cover.
std::size_t cover_unit(std::size_t factor) {
  return (factor * factor + 254) / 255;
}

/// The balanced means of squares, from the sums down their columns of RGB. The last square may be narrow.
void average_row(std::span<const std::uint16_t> sums, std::size_t factor, std::size_t rows,
                 const SlideMap::Balance& balanced, std::uint8_t* out) {
  const auto average = [&](std::size_t columns, std::size_t count, const std::uint16_t* sum) {
    // The product is the exact quotient, for sums as small as these.
    const std::uint64_t area = columns * rows;
    const std::uint64_t reciprocal = ((std::uint64_t{1} << 32) + area - 1) / area;
    for (std::uint8_t* const end = out + 4 * count; out != end; out += 4) {
      std::array<std::uint64_t, 3> total{area / 2, area / 2, area / 2};
      for (const std::uint16_t* const last = sum + 3 * columns; sum != last; sum += 3)
        total = {total[0] + sum[0], total[1] + sum[1], total[2] + sum[2]};
      for (std::size_t channel = 0; channel < 3; ++channel)
        out[channel] = balanced[channel][total[channel] * reciprocal >> 32];
    }
  };
  const std::size_t width = sums.size() / 3;
  average(factor, width / factor, sums.data());
  if (width % factor != 0) average(width % factor, 1, &sums[3 * (width - width % factor)]);
}

}  // namespace

std::size_t full_cover(std::size_t factor) {
  return factor * factor / cover_unit(factor);
}

SlideMap::SlideMap(std::size_t factor, Colour white, const PixelBox& extent)
    : factor_(factor), extent_(extent), made_(extent.height() / strip_rows + 1), strips_(made_.size()) {
  const std::array<int, 3> whites{white.red, white.green, white.blue};
  for (std::size_t channel = 0; channel < 3; ++channel) {
    for (int level = 0; level < 256; ++level)
      balanced_[channel][level] = std::min((level * 255 + whites[channel] / 2) / whites[channel], 255);
  }
}

std::uint8_t* SlideMap::row(std::size_t y) {
  const std::size_t strip = (y - extent_.top) / strip_rows;
  std::call_once(made_[strip], [&] { strips_[strip].resize(4 * extent_.width() * strip_rows); });
  return &strips_[strip][4 * extent_.width() * ((y - extent_.top) % strip_rows)];
}

void SlideMap::add_colours(const PixelBox& core, const PixelBox& window, const Image& rgb) {
  const auto first_from = [this](std::size_t place) { return (place + factor_ - 1) / factor_; };
  const std::size_t left = std::max(first_from(core.left), extent_.left);
  const std::size_t right = std::min(first_from(core.right), extent_.right);
  if (left >= right) return;
  std::vector<std::uint16_t> sums(3 * (std::min(right * factor_, window.right) - left * factor_));
  const std::size_t bottom = std::min(first_from(core.bottom), extent_.bottom);
  for (std::size_t y = std::max(first_from(core.top), extent_.top); y < bottom; ++y) {
    const std::size_t rows = std::min(factor_, window.bottom - y * factor_);
    std::ranges::fill(sums, 0);
    for (std::size_t line = 0; line < rows; ++line) {
      const std::uint8_t* pixels =
          rgb.row(y * factor_ + line - window.top) + 3 * (left * factor_ - window.left);
      std::transform(sums.begin(), sums.end(), pixels, sums.begin(), std::plus<std::uint16_t>());
    }
    average_row(sums, factor_, rows, balanced_, row(y) + 4 * (left - extent_.left));
  }
}

void SlideMap::add_cover(std::span<const Nucleus> nuclei, std::size_t top, std::size_t bottom) {
  const auto factor = static_cast<std::int32_t>(factor_);
  std::vector<std::uint32_t> units(factor + 1);
  for (std::size_t length = 0; length < units.size(); ++length)
    units[length] = static_cast<std::uint32_t>((length + cover_unit(factor) / 2) / cover_unit(factor));
  std::vector<std::uint8_t*> covers((bottom - top) * factor);
  for (std::size_t y = top; y < bottom; ++y) std::fill_n(&covers[(y - top) * factor], factor, row(y) + 3);
  const auto left = static_cast<std::int64_t>(extent_.left) * factor;
  const auto width = static_cast<std::int64_t>(extent_.width()) * factor;
  for (const Nucleus& nucleus : nuclei) {
    for (const PixelRun& run : nucleus.pixels) {
      const std::size_t line = run.y - top * factor;
      if (line >= covers.size()) continue;
      const auto begin = static_cast<std::int32_t>(std::max<std::int64_t>(run.begin - left, 0));
      auto rest = static_cast<std::int32_t>(std::min(run.end - left, width) - begin);
      std::uint8_t* cover = covers[line] + std::size_t{4} * (begin / factor);
      for (std::int32_t room = factor - begin % factor; rest > 0; rest -= room, room = factor, cover += 4)
        *cover = static_cast<std::uint8_t>(std::min(*cover + units[std::min(rest, room)], 255U));
    }
  }
}

void SlideMap::add_nuclei(std::span<const Nucleus> nuclei, std::size_t reach, int threads) {
  if (nuclei.empty()) return;
  const auto height_of = [](const Nucleus& nucleus) { return static_cast<std::size_t>(nucleus.centre.y); };
  const std::size_t first =
      std::max((std::max(height_of(nuclei.front()), reach) - reach) / factor_, extent_.top);
  const std::size_t last = std::min((height_of(nuclei.back()) + reach) / factor_ + 1, extent_.bottom);
  if (first >= last) return;
  // Waking the threads costs more than a few nuclei do.
  const std::size_t parts = std::min<std::size_t>(nuclei.size() / 512 + 1, threads);
  parallel_blocks(
      last - first, (last - first - 1) / parts + 1, threads, [&](std::size_t begin, std::size_t end, int) {
        const std::size_t from = std::max((first + begin) * factor_, reach) - reach;
        add_cover({std::ranges::lower_bound(nuclei, from, {}, height_of),
                   std::ranges::upper_bound(nuclei, (first + end) * factor_ + reach, {}, height_of)},
                  first + begin, first + end);
      });
}

Image SlideMap::window(const PixelBox& box, int threads) {
  const ImageLayout layout = ImageLayout::packed(box.width(), box.height(), 4);
  const auto pixels = windows_.take(layout.bytes());
  parallel_blocks(box.height(), 32, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t y = begin; y < end; ++y)
      std::memcpy(&pixels[y * layout.stride], row(box.top + y) + 4 * (box.left - extent_.left),
                  layout.stride);
  });
  return {layout, pixels};
}

void SlideMap::forget_rows_before(std::size_t y) {
  for (std::size_t strip = 0; strip < (y - extent_.top) / strip_rows; ++strip)
    strips_[strip] = std::vector<std::uint8_t>();
}

}  // namespace sclpp
