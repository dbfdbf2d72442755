#include <algorithm>

#include "bytes/npy_header.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "volume/formats.hpp"
#include "volume/stored_values.hpp"

namespace sclpp::io {
namespace {

/// Tiles fit in the second-level cache. An odd row length spreads a tile's rows over the cache's sets.
constexpr std::size_t tile_row_bytes = 8 * 1021;
constexpr std::size_t tile_bytes = 64 * tile_row_bytes;

/// Walks every axis but the first, with the last varying fastest, and tracks the index that the same element
/// has when the first varies fastest.
class ColumnWalk {
 public:
  ColumnWalk(const std::vector<std::size_t>& shape, std::size_t column) {
    std::size_t stride = shape[0];
    for (std::size_t axis = 1; axis < shape.size(); stride *= shape[axis++]) {
      axes_.insert(axes_.begin(), {shape[axis], stride, 0});
    }
    for (Axis& axis : axes_) {
      axis.position = column % axis.length;
      column /= axis.length;
      index_ += axis.position * axis.stride;
    }
  }

  [[nodiscard]] std::size_t index() const { return index_; }

  void advance() {
    for (Axis& axis : axes_) {
      index_ += axis.stride;
      if (++axis.position < axis.length) return;
      axis.position = 0;
      index_ -= axis.length * axis.stride;
    }
  }

 private:
  struct Axis {
    std::size_t length, stride, position;
  };
  std::vector<Axis> axes_;
  std::size_t index_ = 0;
};

/// Transposes a C-order array tile by tile as it is read, so that it is in memory only once. A row is all the
/// values that share their first index.
template <class T>
std::shared_ptr<T[]> read_transposed(const InputFile& file, const NpyHeader& header, int threads) {
  const std::size_t bytes = byte_count(header.shape, header.type);
  file.require(header.offset, bytes);
  const std::size_t rows = header.shape[0];
  const std::size_t columns = bytes / sizeof(T) / rows;
  const std::size_t tile_columns = std::min(columns, tile_row_bytes / sizeof(T));
  const std::size_t tile_rows = std::min(rows, tile_bytes / sizeof(T) / tile_columns);
  auto values = allocate_host<T>(rows * columns);
  std::vector<std::vector<T>> tiles(thread_count(threads));

  const std::size_t tiles_down = (rows + tile_rows - 1) / tile_rows;
  const std::size_t tiles_across = (columns + tile_columns - 1) / tile_columns;
  parallel_for(tiles_down * tiles_across, threads, [&](std::size_t index, int worker) {
    const std::size_t top = index / tiles_across * tile_rows;
    const std::size_t left = index % tiles_across * tile_columns;
    const std::size_t height = std::min(tile_rows, rows - top);
    const std::size_t width = std::min(tile_columns, columns - left);
    tiles[worker].resize(tile_rows * tile_columns);
    const std::span tile(tiles[worker].data(), height * width);
    const std::size_t rows_a_read = width == columns ? height : 1;
    for (std::size_t row = 0; row < height; row += rows_a_read) {
      file.read(header.offset + ((top + row) * columns + left) * sizeof(T),
                std::as_writable_bytes(tile.subspan(row * width, rows_a_read * width)));
    }
    if (header.big_endian) swap_bytes(std::as_writable_bytes(tile), header.type);

    ColumnWalk walk(header.shape, left);
    for (std::size_t column = 0; column < width; ++column, walk.advance()) {
      T* target = values.get() + walk.index() + top;
      for (std::size_t row = 0; row < height; ++row) target[row] = tile[row * width + column];
    }
  });
  return values;
}

}  // namespace

ArrayFile read_npy(const std::filesystem::path& path, int threads) {
  const InputFile file(path);
  const NpyHeader header = read_npy_header(file);
  ArrayFile array;
  array.format = "NPY";
  array.shape = header.shape.empty() ? std::vector<std::size_t>{1} : header.shape;
  array.type = header.type;
  if (header.fortran_order || header.shape.size() < 2) {
    read_values(array, path, {.parts = {{path, header.offset}}, .big_endian = header.big_endian}, threads);
    return array;
  }
  const std::size_t size = size_of(header.type);
  if (size == 1) array.values = read_transposed<std::uint8_t>(file, header, threads);
  if (size == 2) array.values = read_transposed<std::uint16_t>(file, header, threads);
  if (size == 4) array.values = read_transposed<std::uint32_t>(file, header, threads);
  if (size == 8) array.values = read_transposed<std::uint64_t>(file, header, threads);
  return array;
}

}  // namespace sclpp::io
