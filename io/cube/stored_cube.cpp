// From any interleave and type to pixels, in tiles that stay in the cache between reading, converting and
// transposing.
#include "cube/stored_cube.hpp"

#include <cmath>
#include <cstring>
#include <limits>
#include <mutex>

#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/pool.hpp"
#include "volume/stored_values.hpp"

namespace sclpp::io {
namespace {

constexpr std::size_t tile_values = std::size_t{1} << 17;

struct Range {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Every band of a rectangle of pixels. Its lines count from the first that is stored.
struct Tile {
  Range lines;
  Range samples;
};

/// Copies a tile, keeping the stored order of its axes, in the longest runs there are.
void gather(const StoredLines& stored, std::size_t value_bytes, const Tile& tile, std::byte* target) {
  struct Axis {
    Range range;
    std::size_t length;
  };
  const Axis line{tile.lines, stored.shape.lines};
  const Axis sample{tile.samples, stored.shape.samples};
  const Axis band{{0, stored.shape.bands}, stored.shape.bands};
  const std::array<std::array<Axis, 3>, 4> orders{
      {{band, line, sample}, {line, band, sample}, {line, sample, band}, {band, sample, line}}};
  auto [slow, middle, fast] = orders[static_cast<std::size_t>(stored.interleave)];

  std::size_t run = fast.range.count * value_bytes;
  if (fast.range.count == fast.length) {
    const bool whole_planes = middle.range.count == middle.length;
    run *= std::exchange(middle.range.count, 1);
    if (whole_planes) run *= std::exchange(slow.range.count, 1);
  }
  for (std::size_t plane = slow.range.first; plane < slow.range.first + slow.range.count; ++plane) {
    for (std::size_t row = middle.range.first; row < middle.range.first + middle.range.count; ++row) {
      const std::size_t start =
          ((plane * middle.length + row) * fast.length + fast.range.first) * value_bytes;
      if (stored.memory) {
        std::memcpy(target, static_cast<const std::byte*>(stored.memory.get()) + start, run);
      } else {
        stored.file->read(stored.offset + start, {target, run});
      }
      target += run;
    }
  }
}

template <class Real>
void convert(const std::byte* bytes, const StoredCube& cube, std::span<Real> target) {
  visit_type(cube.type, [&]<class T>(T) {
    const auto* source = reinterpret_cast<const T*>(bytes);
    if (!cube.ignored_value) {
      // The target is seldom in the cache, and plain stores would wait for one line after another.
      constexpr std::size_t lot = 64;
      std::size_t done = 0;
      for (; done + lot <= target.size(); done += lot) {
        for (std::size_t at = 0; at < lot; at += 64 / sizeof(Real))
          __builtin_prefetch(&target[std::min(done + 16 * lot + at, target.size() - 1)], 1);
        std::copy_n(source + done, lot, &target[done]);
      }
      std::copy_n(source + done, target.size() - done, target.data() + done);
      return;
    }
    // A header gives a float's digits, which are another number as a double.
    using Exact = std::conditional_t<std::is_same_v<T, float>, float, double>;
    const auto ignored = static_cast<Exact>(*cube.ignored_value);
    std::transform(source, source + target.size(), target.data(), [ignored](T value) {
      return static_cast<Exact>(value) == ignored ? std::numeric_limits<Real>::quiet_NaN()
                                                  : static_cast<Real>(value);
    });
  });
}

/// `target[pixel * pixel_step + index] = source[bands[index] * band_step + pixel]`, four by four.
template <class Source, class Real>
void transpose(const Source* source, std::size_t band_step, std::span<const std::size_t> bands,
               std::size_t pixels, Real* target, std::size_t pixel_step) {
  using Four [[gnu::vector_size(4 * sizeof(Real))]] = Real;
  using FourStored [[gnu::vector_size(4 * sizeof(Source))]] = Source;
  const std::size_t even_bands = bands.size() / 4 * 4;
  const std::size_t even_pixels = pixels / 4 * 4;
  // A cache line of each band at a time, so that it is fetched once whatever the step.
  for (std::size_t start = 0; start < even_pixels; start += 16) {
    for (std::size_t band = 0; band < even_bands; band += 4) {
      // The writes below are too scattered for the processor to foresee.
      for (std::size_t line = 0; line < 4; ++line)
        __builtin_prefetch(
            target + std::min(start + 16 + band % 16 + line, pixels - 1) * pixel_step + band / 16 * 16, 1);
      for (std::size_t pixel = start; pixel < std::min(start + 16, even_pixels); pixel += 4) {
        Four in[4];
        for (std::size_t row = 0; row < 4; ++row) {
          FourStored stored;
          std::memcpy(&stored, source + bands[band + row] * band_step + pixel, sizeof(stored));
          if constexpr (std::is_same_v<Source, Real>) {
            in[row] = stored;
          } else {
            // Without the step between, the compiler converts one by one.
            using FourInts [[gnu::vector_size(16)]] = std::int32_t;
            in[row] = __builtin_convertvector(__builtin_convertvector(stored, FourInts), Four);
          }
        }
        const Four low01 = __builtin_shufflevector(in[0], in[1], 0, 4, 1, 5);
        const Four low23 = __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5);
        const Four high01 = __builtin_shufflevector(in[0], in[1], 2, 6, 3, 7);
        const Four high23 = __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7);
        const Four out[4]{__builtin_shufflevector(low01, low23, 0, 1, 4, 5),
                          __builtin_shufflevector(low01, low23, 2, 3, 6, 7),
                          __builtin_shufflevector(high01, high23, 0, 1, 4, 5),
                          __builtin_shufflevector(high01, high23, 2, 3, 6, 7)};
        for (std::size_t row = 0; row < 4; ++row)
          std::memcpy(target + (pixel + row) * pixel_step + band, &out[row], sizeof(Four));
      }
    }
  }
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    for (std::size_t band = pixel < even_pixels ? even_bands : 0; band < bands.size(); ++band)
      target[pixel * pixel_step + band] = source[bands[band] * band_step + pixel];
  }
}

/// From a tile in its stored order to the pixels whose first is at `target`.
template <class Source, class Real>
void arrange(const Source* source, const StoredLines& stored, const Tile& tile,
             std::span<const std::size_t> bands, Real* target) {
  const std::size_t lines = tile.lines.count;
  const std::size_t pixels = lines * tile.samples.count;
  const std::size_t samples = stored.shape.samples;
  const std::size_t kept = bands.size();
  switch (stored.interleave) {
    case Interleave::bsq:
      return transpose(source, pixels, bands, pixels, target, kept);
    case Interleave::bil:
      for (std::size_t line = 0; line < lines; ++line) {
        transpose(source + line * samples * stored.shape.bands, samples, bands, samples,
                  target + line * samples * kept, kept);
      }
      return;
    case Interleave::bip:
      for (std::size_t pixel = 0; pixel < pixels; ++pixel, source += stored.shape.bands) {
        for (const std::size_t band : bands) *target++ = source[band];
      }
      return;
    case Interleave::columns:
      for (std::size_t sample = 0; sample < tile.samples.count; ++sample)
        transpose(source + sample * lines, pixels, bands, lines, target + sample * kept, samples * kept);
  }
}

using Owner = std::shared_ptr<std::byte[]>;
constexpr std::size_t most_idle_bytes = std::size_t{256} << 20;

template <class Real>
std::shared_ptr<Real[]> allocate_strip(const std::shared_ptr<Pool>& pool, std::size_t count) {
  if (count * sizeof(Real) > most_idle_bytes) return allocate_host<Real>(count);
  const Pool::Block block = pool->acquire(count * sizeof(Real));
  return {reinterpret_cast<Real*>(static_cast<Owner*>(block.handle)->get()),
          [pool, block](Real*) { pool->release(block); }};
}

/// Where each band needs its own read, a tile has more pixels, which pay for the system call. The threads get
/// equally many tiles.
std::size_t slices_in_tile(std::size_t slices, std::size_t slice_pixels, std::size_t bands, bool by_bands,
                           std::size_t threads) {
  const std::size_t least = by_bands ? std::clamp<std::size_t>(16 * tile_values / bands, 2048, 8192) : 1;
  const std::size_t most = std::max<std::size_t>(std::max(tile_values / bands, least) / slice_pixels, 1);
  if (slices <= most) return slices;
  const std::size_t tiles = ((slices - 1) / (most * threads) + 1) * threads;
  return (slices - 1) / tiles + 1;
}

}  // namespace

std::shared_ptr<Pool> strip_pool() {
  static std::mutex mutex;
  static std::weak_ptr<Pool> shared;
  const std::lock_guard lock(mutex);
  std::shared_ptr<Pool> pool = shared.lock();
  if (!pool) {
    shared = pool = std::make_shared<Pool>(
        [](std::size_t bytes) -> void* { return new Owner(allocate_host_bytes(bytes)); },
        [](void* owner) { delete static_cast<Owner*>(owner); }, PoolOptions{.idle_limit = most_idle_bytes});
  }
  return pool;
}

void StoredCube::hold(StoredLines lines) {
  const std::size_t bytes = byte_count(std::array{shape.lines, shape.samples, shape.bands}, type);
  if (lines.file) lines.file->require(lines.offset, bytes);
  fetch = [held = std::move(lines)](std::size_t, std::size_t) { return held; };
}

template <class Real>
std::shared_ptr<Real[]> read_lines(const StoredCube& cube, std::size_t first, std::size_t count,
                                   int threads) {
  const CubeShape& shape = cube.shape;
  if (count == 0 || first > shape.lines || count > shape.lines - first)
    fail("cannot read {} lines from line {} of {}", count, first, shape.lines);
  std::vector<std::size_t> bands;
  for (std::size_t band = 0; band < shape.bands; ++band) {
    if (cube.good_bands[band]) bands.push_back(band);
  }
  auto values = allocate_strip<Real>(cube.strips, count * shape.samples * bands.size());
  const StoredLines stored = cube.fetch(first, count);
  const bool by_columns = stored.interleave == Interleave::columns;
  const bool by_bands = by_columns || stored.interleave == Interleave::bsq;
  const bool in_order = stored.interleave == Interleave::bip && bands.size() == shape.bands;
  const bool ready = cube.type == element_type_of<Real>() && !cube.ignored_value;
  const std::size_t value_bytes = size_of(cube.type);

  // A tile is some slices: lines, or columns where those are what lies together.
  const std::size_t slices = by_columns ? shape.samples : count;
  const std::size_t slice_pixels = by_columns ? count : shape.samples;
  const std::size_t tile_slices =
      slices_in_tile(slices, slice_pixels, shape.bands, by_bands, thread_count(threads));
  const std::size_t most_values = tile_slices * slice_pixels * shape.bands;
  std::vector<std::shared_ptr<std::byte[]>> scratch(thread_count(threads));
  parallel_blocks(slices, tile_slices, threads, [&](std::size_t begin, std::size_t end, int worker) {
    const std::size_t top = first - stored.first_line;
    const Tile tile = by_columns ? Tile{{top, count}, {begin, end - begin}}
                                 : Tile{{top + begin, end - begin}, {0, shape.samples}};
    const std::size_t size = (end - begin) * slice_pixels * shape.bands;
    const std::size_t real_bytes = (most_values + 1) / 2 * 2 * sizeof(Real);
    if (!scratch[worker])
      scratch[worker] = allocate_strip<std::byte>(cube.strips, real_bytes + most_values * value_bytes);

    Real* target = values.get() + begin * (by_columns ? 1 : shape.samples) * bands.size();
    Real* reals = in_order ? target : reinterpret_cast<Real*>(scratch[worker].get());
    std::byte* bytes = ready ? reinterpret_cast<std::byte*>(reals) : scratch[worker].get() + real_bytes;
    gather(stored, value_bytes, tile, bytes);
    if (stored.big_endian) swap_bytes({bytes, size * value_bytes}, cube.type);
    // What cameras write is converted on the way.
    if (cube.type == ElementType::u16 && !cube.ignored_value && !in_order)
      return arrange(reinterpret_cast<const std::uint16_t*>(bytes), stored, tile, bands, target);
    if (!ready) convert(bytes, cube, std::span(reals, size));
    if (!in_order) arrange(reals, stored, tile, bands, target);
  });
  return values;
}

template std::shared_ptr<float[]> read_lines(const StoredCube&, std::size_t, std::size_t, int);
template std::shared_ptr<double[]> read_lines(const StoredCube&, std::size_t, std::size_t, int);

}  // namespace sclpp::io
