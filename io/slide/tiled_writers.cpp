#include <cstring>
#include <mutex>
#include <vector>

#include "bytes/deflater.hpp"
#include "bytes/input_file.hpp"
#include "image/jpeg.hpp"
#include "image/tiff.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/io/slide_file.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::io {
namespace {

struct TileGrid : TiledLayout {
  explicit TileGrid(const TiledLayout& layout) : TiledLayout(layout) {
    ImageLayout::packed(width, height, 1).validate();
    if (tile == 0 || tile % 16 != 0 || tile > 16'384) {
      fail("a TIFF tile's side is a multiple of 16 up to 16384, not {}", tile);
    }
  }

  [[nodiscard]] std::size_t across() const { return (width - 1) / tile + 1; }
  [[nodiscard]] std::size_t down() const { return (height - 1) / tile + 1; }
  [[nodiscard]] std::size_t columns_in(std::size_t column) const {
    return std::min(tile, width - column * tile);
  }
  [[nodiscard]] std::size_t rows_in(std::size_t row) const { return std::min(tile, height - row * tile); }

  void describe(const Tiff& tiff, std::size_t channels, ElementType type, int compression) const {
    tiff.describe(ImageLayout::packed(width, height, channels, type), microns_per_pixel);
    tiff.set(TIFFTAG_TILEWIDTH, static_cast<std::uint32_t>(tile));
    tiff.set(TIFFTAG_TILELENGTH, static_cast<std::uint32_t>(tile));
    tiff.set(TIFFTAG_COMPRESSION, compression);
  }
};

void write_raw_tile(const Tiff& tiff, std::size_t index, std::span<const std::byte> bytes) {
  tiff.check(TIFFWriteRawTile(tiff.handle(), index, const_cast<std::byte*>(bytes.data()),
                              std::ssize(bytes)) == std::ssize(bytes));
}

/// Fills a tile past the image's edge with the last pixels, since a step there would ring into the image.
void extend_edges(std::uint8_t* rgb, std::size_t side, std::size_t columns, std::size_t rows) {
  auto* pixels = reinterpret_cast<Colour*>(rgb);
  for (std::size_t y = 0; y < side; ++y, pixels += side) {
    if (y >= rows) std::copy_n(pixels - side, columns, pixels);
    std::fill(pixels + columns, pixels + side, pixels[columns - 1]);
  }
}

constexpr std::size_t level_step = 4;

/// Writes one directory. If `next` is not null, it receives the level reduced by `level_step`, with packed
/// rows.
void write_jpeg_level(const Tiff& tiff, const TileGrid& grid, const TileSource& source,
                      const JpegSlideOptions& options, std::uint8_t* next) {
  grid.describe(tiff, 3, ElementType::u8, COMPRESSION_JPEG);
  if (options.ycbcr) tiff.set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR);
  if (options.ycbcr) tiff.set(TIFFTAG_YCBCRSUBSAMPLING, 2, 2);
  const auto layout = ImageLayout::packed(grid.tile, grid.tile, 3);
  const std::size_t next_stride = ((grid.width - 1) / level_step + 1) * 3;
  std::vector<std::vector<std::byte>> tiles(grid.across());
  for (std::size_t row = 0; row < grid.down(); ++row) {
    parallel_for(tiles.size(), options.threads, [&](std::size_t column, int) {
      const std::size_t x = column * grid.tile;
      const std::size_t y = row * grid.tile;
      std::vector<std::uint8_t> rgb(layout.bytes());
      source(x, y, grid.columns_in(column), grid.rows_in(row), rgb.data(), layout.stride);
      extend_edges(rgb.data(), grid.tile, grid.columns_in(column), grid.rows_in(row));
      const Image tile(layout, borrow(rgb.data()));
      tiles[column] =
          compress_jpeg(tile, options.quality, options.ycbcr ? JpegColours::ycbcr_halved : JpegColours::rgb);
      if (next == nullptr) return;
      const Image small =
          slide_of(tile.crop(0, 0, grid.columns_in(column), grid.rows_in(row)))->read_reduced(level_step, 1);
      for (std::size_t line = 0; line < small.height; ++line) {
        std::memcpy(next + (y / level_step + line) * next_stride + x / level_step * 3, small.row(line),
                    small.row_bytes());
      }
    });
    for (std::size_t column = 0; column < tiles.size(); ++column) {
      write_raw_tile(tiff, row * tiles.size() + column, tiles[column]);
    }
  }
  tiff.check(TIFFWriteDirectory(tiff.handle()) != 0);
}

}  // namespace

struct LabelTiffWriter::State {
  State(const std::filesystem::path& target, const TiledLayout& layout)
      : path(target), grid(layout), file(target), written(grid.across() * grid.down()) {
    naming_file(path, [&] {
      tiff.emplace(file, written.size() * grid.tile * grid.tile * sizeof(std::uint32_t));
      grid.describe(*tiff, 1, ElementType::u32, COMPRESSION_ADOBE_DEFLATE);
    });
  }

  void store(std::size_t index, std::span<const std::byte> bytes) {
    const std::lock_guard lock(mutex);
    if (written[index]) fail("{}: tile {} was written before", path.string(), index);
    naming_file(path, [&] { write_raw_tile(*tiff, index, bytes); });
    written[index] = true;
  }

  std::filesystem::path path;
  TileGrid grid;
  OutputFile file;
  std::optional<Tiff> tiff;
  std::mutex mutex;
  std::vector<bool> written;
};

LabelTiffWriter::LabelTiffWriter(const std::filesystem::path& path, const TiledLayout& layout)
    : state_(std::make_unique<State>(path, layout)) {}

LabelTiffWriter::~LabelTiffWriter() = default;

void LabelTiffWriter::write_tile(std::size_t column, std::size_t row, const std::uint32_t* labels,
                                 std::size_t stride) {
  const TileGrid& grid = state_->grid;
  if (column >= grid.across() || row >= grid.down()) {
    fail("{}: there is no tile in column {} and row {}", state_->path.string(), column, row);
  }
  // Kept by each thread, since fresh pages would cost as much as the compression.
  thread_local std::vector<std::uint32_t> tile;
  thread_local Deflater deflater;
  tile.clear();
  for (std::size_t line = 0; line < grid.rows_in(row); ++line, labels += stride) {
    tile.insert(tile.end(), labels, labels + grid.columns_in(column));
    tile.resize((line + 1) * grid.tile);
  }
  tile.resize(grid.tile * grid.tile);
  state_->store(row * grid.across() + column, deflater.stream(std::as_bytes(std::span(tile))));
}

void LabelTiffWriter::commit() {
  State& state = *state_;
  if (!state.tiff) fail("{}: the file was committed before", state.path.string());
  const std::vector<std::uint32_t> zeros(state.grid.tile * state.grid.tile);
  Deflater deflater;
  const auto empty = deflater.stream(std::as_bytes(std::span(zeros)));
  for (std::size_t index = 0; index < state.written.size(); ++index) {
    if (!state.written[index]) state.store(index, empty);
  }
  naming_file(state.path, [&] { state.tiff->check(TIFFWriteDirectory(state.tiff->handle()) != 0); });
  state.tiff.reset();
  state.file.commit();
}

void write_jpeg_slide(const std::filesystem::path& path, const TiledLayout& layout, const TileSource& source,
                      const JpegSlideOptions& options) {
  TileGrid grid(layout);
  OutputFile file(path);
  naming_file(path, [&] {
    const Tiff tiff(file, grid.across() * grid.down() * grid.tile * grid.tile * 4);
    TileSource level = source;
    while (options.pyramid && std::max(grid.width, grid.height) > grid.tile) {
      const auto next =
          ImageLayout::packed((grid.width - 1) / level_step + 1, (grid.height - 1) / level_step + 1, 3);
      const auto pixels = allocate_host<std::uint8_t>(next.bytes());
      write_jpeg_level(tiff, grid, level, options, pixels.get());
      level = [held = slide_of({next, pixels})](auto... rectangle) { held->read(rectangle...); };
      grid.width = next.width;
      grid.height = next.height;
      if (grid.microns_per_pixel) *grid.microns_per_pixel *= level_step;
      tiff.set(TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
    }
    write_jpeg_level(tiff, grid, level, options, nullptr);
  });
  file.commit();
}

}  // namespace sclpp::io
