#pragma once

#include <cstddef>
#include <functional>

#include "sclpp/slide.hpp"

namespace sclpp {

/// The pixels from (left, top) to before (right, bottom).
struct PixelBox {
  std::size_t left = 0;
  std::size_t top = 0;
  std::size_t right = 0;
  std::size_t bottom = 0;

  [[nodiscard]] std::size_t width() const { return right - left; }
  [[nodiscard]] std::size_t height() const { return bottom - top; }
};

/// A slide cut into tiles, in raster order. Each has a block that it decodes, a window that adds two margins
/// from the blocks above and to the left, and a core one margin inside that. The cores cover the slide once.
class WindowGrid {
 public:
  WindowGrid(const SlideDescription& slide, std::size_t block_width, std::size_t block_height,
             std::size_t margin);

  [[nodiscard]] std::size_t columns() const { return (width_ + block_width_ - 1) / block_width_; }
  [[nodiscard]] std::size_t rows() const { return (height_ + block_height_ - 1) / block_height_; }
  [[nodiscard]] std::size_t size() const { return columns() * rows(); }
  [[nodiscard]] std::size_t margin() const { return margin_; }

  [[nodiscard]] PixelBox block(std::size_t tile) const { return shifted(tile, 0, 0); }
  [[nodiscard]] PixelBox window(std::size_t tile) const { return shifted(tile, 2 * margin_, 0); }
  /// Empty if the blocks so far are narrower than a margin.
  [[nodiscard]] PixelBox core(std::size_t tile) const { return shifted(tile, margin_, margin_); }
  /// The tiles whose blocks make up this one's window, itself last.
  [[nodiscard]] std::vector<std::size_t> sources(std::size_t tile) const;

 private:
  [[nodiscard]] PixelBox shifted(std::size_t tile, std::size_t start_by, std::size_t end_by) const;

  std::size_t width_;
  std::size_t height_;
  std::size_t block_width_;
  std::size_t block_height_;
  std::size_t margin_;
};

struct WindowVisitor {
  /// Called for each tile as a thread takes it up, in order but for races. It may wait, to hold the walk
  /// back.
  std::function<void(std::size_t tile)> admit{};
  /// Gets each wanted window as packed 8-bit RGB, whose memory is reused once no copy of the image is left.
  std::function<void(std::size_t tile, const Image& window)> visit;
  /// Called when any thread throws, so that `admit` can stop waiting.
  std::function<void()> abandon{};
};

/// Visits the `wanted` tiles from several threads. No pixel is decoded twice, and no thread waits for
/// another: the one that completes a window visits it.
void visit_windows(const Slide& slide, const WindowGrid& grid, const std::vector<bool>& wanted, int threads,
                   const WindowVisitor& visitor);

}  // namespace sclpp
