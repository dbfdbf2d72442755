#include "sclpp/slide_windows.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "image/host_buffers.hpp"
#include "sclpp/error.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp {
namespace {

std::size_t less_by(std::size_t value, std::size_t amount) {
  return value - std::min(value, amount);
}

/// Packed RGB at a place on the slide.
struct Patch {
  PixelBox box;
  std::shared_ptr<std::uint8_t[]> rgb;

  [[nodiscard]] std::uint8_t* at(std::size_t x, std::size_t y) const {
    return &rgb[((y - box.top) * box.width() + x - box.left) * 3];
  }

  void copy_overlap(const Patch& source) const {
    const std::size_t left = std::max(box.left, source.box.left);
    const std::size_t bytes = 3 * less_by(std::min(box.right, source.box.right), left);
    for (std::size_t y = std::max(box.top, source.box.top); y < std::min(box.bottom, source.box.bottom); ++y)
      std::memcpy(at(left, y), source.at(left, y), bytes);
  }
};

/// The edge of a block, kept until the windows that overlap it have their copies.
struct Strip {
  Patch patch;
  std::size_t users = 0;
};

struct Tile {
  Patch window;
  Strip right;
  Strip bottom;
  /// The wanted tiles whose windows need this block.
  std::vector<std::size_t> dependants;
  std::size_t blocks_missing = 0;
};

class Walk {
 public:
  Walk(const Slide& slide, const WindowGrid& grid, const std::vector<bool>& wanted)
      : slide_(slide), grid_(grid), wanted_(wanted), tiles_(grid.size()) {
    for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
      if (!wanted[tile]) continue;
      for (const std::size_t source : grid.sources(tile)) {
        tiles_[source].dependants.push_back(tile);
        ++tiles_[tile].blocks_missing;
        if (source != tile) ++strip_for(tile, source).users;
      }
    }
    for (std::size_t tile = 0; tile < tiles_.size(); ++tile)
      window_bytes_ = std::max(window_bytes_, grid.window(tile).width() * grid.window(tile).height() * 3);
  }

  /// Returns the tiles whose windows this completes.
  std::vector<std::size_t> decode(std::size_t index) {
    Tile& tile = tiles_[index];
    if (tile.dependants.empty()) return {};
    const PixelBox block = grid_.block(index);
    tile.window = {grid_.window(index), buffers_.take(window_bytes_)};
    slide_.read(static_cast<std::int64_t>(block.left), static_cast<std::int64_t>(block.top), block.width(),
                block.height(), tile.window.at(block.left, block.top), tile.window.box.width() * 3);
    const auto keep = [&](Strip& strip, std::size_t left, std::size_t top) {
      if (strip.users == 0) return;
      const PixelBox box{std::max(left, block.left), std::max(top, block.top), block.right, block.bottom};
      strip.patch = {box, allocate_host<std::uint8_t>(box.width() * box.height() * 3)};
      strip.patch.copy_overlap(tile.window);
    };
    keep(tile.right, less_by(block.right, 2 * grid_.margin()), 0);
    keep(tile.bottom, 0, less_by(block.bottom, 2 * grid_.margin()));
    if (!wanted_[index]) tile.window = {};

    const std::lock_guard lock(mutex_);
    std::vector<std::size_t> complete;
    for (const std::size_t dependant : tile.dependants) {
      if (--tiles_[dependant].blocks_missing == 0) complete.push_back(dependant);
    }
    return complete;
  }

  Image assemble(std::size_t index) {
    const Patch window = std::move(tiles_[index].window);
    for (const std::size_t source : grid_.sources(index)) {
      if (source == index) continue;
      Strip& strip = strip_for(index, source);
      window.copy_overlap(strip.patch);
      const std::lock_guard lock(mutex_);
      if (--strip.users == 0) strip.patch = {};
    }
    return {ImageLayout::packed(window.box.width(), window.box.height(), 3), window.rgb};
  }

 private:
  Strip& strip_for(std::size_t tile, std::size_t source) {
    return source / grid_.columns() == tile / grid_.columns() ? tiles_[source].right : tiles_[source].bottom;
  }

  const Slide& slide_;
  const WindowGrid& grid_;
  const std::vector<bool>& wanted_;
  std::vector<Tile> tiles_;
  std::size_t window_bytes_ = 0;
  std::mutex mutex_;
  HostBuffers buffers_;
};

}  // namespace

WindowGrid::WindowGrid(const SlideDescription& slide, std::size_t block_width, std::size_t block_height,
                       std::size_t margin)
    : width_(slide.width),
      height_(slide.height),
      block_width_(block_width),
      block_height_(block_height),
      margin_(margin) {
  if (block_width == 0 || block_height == 0) fail("a tile needs at least one pixel");
}

PixelBox WindowGrid::shifted(std::size_t tile, std::size_t start_by, std::size_t end_by) const {
  const std::size_t x = tile % columns() * block_width_;
  const std::size_t y = tile / columns() * block_height_;
  const auto end = [end_by](std::size_t place, std::size_t limit) {
    return place >= limit ? limit : less_by(place, end_by);
  };
  return {less_by(x, start_by), less_by(y, start_by), end(x + block_width_, width_),
          end(y + block_height_, height_)};
}

std::vector<std::size_t> WindowGrid::sources(std::size_t tile) const {
  const PixelBox box = window(tile);
  std::vector<std::size_t> tiles;
  for (std::size_t row = box.top / block_height_; row <= tile / columns(); ++row) {
    for (std::size_t column = box.left / block_width_; column <= tile % columns(); ++column)
      tiles.push_back(row * columns() + column);
  }
  return tiles;
}

void visit_windows(const Slide& slide, const WindowGrid& grid, const std::vector<bool>& wanted, int threads,
                   const WindowVisitor& visitor) {
  if (wanted.size() != grid.size()) fail("the grid has {} tiles, not {}", grid.size(), wanted.size());
  Walk walk(slide, grid, wanted);
  parallel_for(grid.size(), threads, [&](std::size_t tile, int) {
    try {
      if (visitor.admit) visitor.admit(tile);
      for (const std::size_t complete : walk.decode(tile)) visitor.visit(complete, walk.assemble(complete));
    } catch (...) {
      if (visitor.abandon) visitor.abandon();
      throw;
    }
  });
}

}  // namespace sclpp
