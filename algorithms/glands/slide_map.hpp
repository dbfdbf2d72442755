#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "image/host_buffers.hpp"
#include "sclpp/tissue_stages.hpp"

namespace sclpp {

/// The rows of a slide's map that are in use, which the scan for nuclei fills. Boxes are in the map's pixels
/// unless they say otherwise.
class SlideMap {
 public:
  /// For red, green and blue, what each level becomes when the slide's white is made 255.
  using Balance = std::array<std::array<std::uint8_t, 256>, 3>;

  /// It covers only `extent`.
  SlideMap(std::size_t factor, Colour white, const PixelBox& extent);

  /// Averages the squares that begin in `core`. Both boxes are in the slide's pixels. Safe to call from
  /// several threads, and beside the other calls.
  void add_colours(const PixelBox& core, const PixelBox& window, const Image& rgb);
  /// They come by height, and none has a pixel over `reach` rows of the slide from its centre.
  void add_nuclei(std::span<const Nucleus> nuclei, std::size_t reach, int threads);

  /// As find_compartments() takes it.
  [[nodiscard]] Image window(const PixelBox& box, int threads);
  void forget_rows_before(std::size_t y);

 private:
  static constexpr std::size_t strip_rows = 16;

  void add_cover(std::span<const Nucleus> nuclei, std::size_t top, std::size_t bottom);
  /// The pixel at the extent's left.
  std::uint8_t* row(std::size_t y);

  std::size_t factor_;
  Balance balanced_{};
  PixelBox extent_;
  HostBuffers windows_;
  std::vector<std::once_flag> made_;
  std::vector<std::vector<std::uint8_t>> strips_;
};

}  // namespace sclpp
