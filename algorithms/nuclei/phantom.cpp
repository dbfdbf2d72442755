#include <algorithm>
#include <array>
#include <cmath>

#include "math/random.h"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/tissue_phantom.hpp"

namespace sclpp {
namespace {

/// Each square of this side holds at most one nucleus's centre.
constexpr std::size_t spacing = 40;
constexpr std::array<double, 3> pink{226, 168, 204};
constexpr std::array<double, 3> purple{84, 48, 128};

class Ellipse {
 public:
  explicit Ellipse(std::uint64_t key) {
    const auto uniform = [key](int draw) { return math::random_below(key, draw, 1024) / 1024.0; };
    x_ = spacing * uniform(0);
    y_ = spacing * uniform(1);
    along_ = 9 + 11 * uniform(2);
    across_ = 7 + 5 * uniform(3);
    cosine_ = std::cos(3.14 * uniform(4));
    sine_ = std::sin(3.14 * uniform(4));
    stain_ = uniform(5) < 0.15 ? 0 : 0.7 + 0.3 * uniform(6);
    hollow_ = uniform(7) < 0.2 ? 0.2 : 0;
  }

  /// From 0 to 1, at a place that counts from the corner of the ellipse's square.
  [[nodiscard]] double stain_at(double x, double y) const {
    const double u = ((x - x_) * cosine_ + (y - y_) * sine_) / along_;
    const double v = ((y - y_) * cosine_ - (x - x_) * sine_) / across_;
    return u * u + v * v < 1 && u * u + v * v >= hollow_ ? stain_ : 0;
  }

 private:
  double x_, y_, along_, across_, cosine_, sine_, stain_, hollow_;
};

}  // namespace

Image make_tissue_phantom(std::size_t width, std::size_t height, std::uint64_t seed, int threads) {
  const ImageLayout layout = ImageLayout::packed(width, height, 3);
  layout.validate();
  const auto rgb = allocate_host<std::uint8_t>(layout.bytes());
  const std::size_t columns = (width + spacing - 1) / spacing;
  parallel_for(columns * ((height + spacing - 1) / spacing), threads, [&](std::size_t square, int) {
    const std::size_t column = square % columns;
    const std::size_t row = square / columns;
    std::array<std::array<double, spacing>, spacing> stain{};
    for (std::size_t near = 0; near < 9; ++near) {
      const std::size_t across = near % 3;
      const std::size_t down = near / 3;
      const Ellipse nucleus(math::random_bits(math::random_bits(seed, row + down), column + across));
      for (std::size_t y = 0; y < spacing; ++y) {
        for (std::size_t x = 0; x < spacing; ++x) {
          stain[y][x] = std::max(
              stain[y][x],
              nucleus.stain_at(static_cast<double>(x + spacing) - static_cast<double>(across * spacing),
                               static_cast<double>(y + spacing) - static_cast<double>(down * spacing)));
        }
      }
    }
    for (std::size_t y = row * spacing; y < std::min(height, (row + 1) * spacing); ++y) {
      for (std::size_t x = column * spacing; x < std::min(width, (column + 1) * spacing); ++x) {
        const double grain = math::random_below(~seed, y * width + x, 41) - 20.0;
        for (std::size_t channel = 0; channel < 3; ++channel) {
          rgb[(y * width + x) * 3 + channel] = static_cast<std::uint8_t>(
              std::lerp(pink[channel], purple[channel], stain[y % spacing][x % spacing]) + grain);
        }
      }
    }
  });
  return {layout, rgb, 0.25};
}

}  // namespace sclpp
