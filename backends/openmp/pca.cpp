#include <algorithm>
#include <utility>

#include "math/moments.h"
#include "openmp/cube.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/pca.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "openmp/row_tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

constexpr Floats floats;
// With three vectors across, the sums fill the registers: 32 with AVX-512, else 16.
constexpr std::size_t panel_rows = lanes == 16 ? 8 : 4;

HWY_INLINE void prefetch(const float* values, std::size_t count) {
  for (std::size_t at = 0; at < count; at += 16) __builtin_prefetch(values + at, 0, 2);
}

/// Adds the products of `panel_rows` columns of a tile with VECTORS vectors of its columns.
template <std::size_t VECTORS>
HWY_INLINE void add_panel(const float* tile, std::size_t count, std::size_t width, std::size_t row,
                          std::size_t column, float* sums) {
  hn::Vec<Floats> products[panel_rows][VECTORS];
  for (auto& line : products) {
    for (auto& product : line) product = hn::Zero(floats);
  }
  for (const float* pixel = tile; pixel < tile + count * width; pixel += width) {
#pragma GCC unroll 8
    for (std::size_t down = 0; down < panel_rows; ++down) {
      const auto factor = hn::Set(floats, pixel[row + down]);
      for (std::size_t across = 0; across < VECTORS; ++across) {
        products[down][across] =
            hn::MulAdd(factor, hn::Load(floats, pixel + column + across * lanes), products[down][across]);
      }
    }
  }
#pragma GCC unroll 8
  for (std::size_t down = 0; down < panel_rows; ++down) {
    for (std::size_t across = 0; across < VECTORS; ++across) {
      float* target = sums + (row + down) * width + column + across * lanes;
      hn::Store(hn::Add(hn::Load(floats, target), products[down][across]), floats, target);
    }
  }
}

/// Shifts a spectrum into a row of a tile. Returns false if it is invalid.
template <std::size_t LANES = lanes>
HWY_INLINE bool shift_row(const float* spectrum, const float* shifts, std::size_t bands, float* row) {
  if constexpr (LANES > 1) {
    if (bands < LANES) return shift_row<(LANES > 4 ? LANES / 2 : 1)>(spectrum, shifts, bands, row);
  }
  constexpr hn::CappedTag<float, LANES> tag;
  auto check = hn::Zero(tag);
  for (std::size_t next = 0; next < bands; next += LANES) {
    const std::size_t band = std::min(next, bands - LANES);
    const auto shifted = hn::Sub(hn::LoadU(tag, spectrum + band), hn::LoadU(tag, shifts + band));
    hn::StoreU(shifted, tag, row + band);
    check = hn::Add(check, hn::Sub(shifted, shifted));
  }
  return hn::AllTrue(tag, hn::Eq(check, check));
}

/// Loads a tile of shifted spectra, and then a line of ones. Invalid and missing pixels are all zero.
HWY_INLINE void load_shifted(const float* spectra, std::size_t pixels, std::size_t bands, const float* shifts,
                             float* tile) {
  load_tile(spectra, pixels, bands, tile, [](std::size_t, const float*) {});
  for (std::size_t first = 0; first < tile_rows; first += lanes) {
    const auto shifted = [&](std::size_t band) HWY_ATTR {
      return hn::Sub(hn::Load(floats, tile + band * tile_rows + first), hn::Set(floats, shifts[band]));
    };
    auto valid = hn::FirstN(floats, std::min(lanes, pixels - std::min(first, pixels)));
    for (std::size_t band = 0; band < bands; ++band) valid = hn::And(valid, hn::IsFinite(shifted(band)));
    for (std::size_t band = 0; band < bands; ++band)
      hn::Store(hn::IfThenElseZero(valid, shifted(band)), floats, tile + band * tile_rows + first);
    hn::Store(hn::IfThenElseZero(valid, hn::Set(floats, 1)), floats, tile + bands * tile_rows + first);
  }
}

/// Few bands would leave most of a panel empty, so here each lane sums the products of pixels of its own.
constexpr std::size_t most_short_bands = 23;

void add_short_products(const float* spectra, std::size_t pixels, std::size_t bands, const float* shifts,
                        std::size_t width, float* sums) {
  constexpr std::size_t tiles = 4;
  constexpr std::size_t most_side = most_short_bands + 1;
  HWY_ALIGN float lot[tiles][most_side * tile_rows];
  HWY_ALIGN float products[most_side * (most_side + 1) / 2][lanes];
  std::fill_n(products[0], (bands + 1) * (bands + 2) / 2 * lanes, 0.0F);
  for (std::size_t done = 0; done < pixels;) {
    for (float* tile : lot) {
      load_shifted(spectra + done * bands, pixels - done, bands, shifts, tile);
      done = std::min(done + tile_rows, pixels);
    }
    const auto line = [&](std::size_t band, std::size_t vector) HWY_ATTR {
      return hn::Load(floats, lot[vector / 2] + band * tile_rows + vector % 2 * lanes);
    };
    for (std::size_t row = 0, pair = 0; row <= bands; ++row) {
      hn::Vec<Floats> own[2 * tiles];
      for (std::size_t vector = 0; vector < 2 * tiles; ++vector) own[vector] = line(row, vector);
      for (std::size_t column = 0; column <= row; ++column, ++pair) {
        auto sum = hn::Load(floats, products[pair]);
        for (std::size_t vector = 0; vector < 2 * tiles; ++vector)
          sum = hn::MulAdd(own[vector], line(column, vector), sum);
        hn::Store(sum, floats, products[pair]);
      }
    }
  }
  for (std::size_t row = 0, pair = 0; row <= bands; ++row) {
    for (std::size_t column = 0; column <= row; ++column, ++pair)
      sums[row * width + column] += hn::GetLane(hn::SumOfLanes(floats, hn::Load(floats, products[pair])));
  }
}

/// Adds to the lower triangle of `sums`. `tile` has `tile_pixels` rows of `width`, with the ones already in
/// place.
void add_products(const float* spectra, std::size_t pixels, std::size_t bands, std::size_t pitch,
                  const float* shifts, float* tile, std::size_t tile_pixels, std::size_t width, float* sums) {
  if (bands <= most_short_bands && pitch == bands)
    return add_short_products(spectra, pixels, bands, shifts, width, sums);
  for (std::size_t pixel = 0; pixel < pixels;) {
    std::size_t count = 0;
    for (; count < tile_pixels && pixel < pixels; ++pixel)
      count += shift_row(spectra + pixel * pitch, shifts, bands, tile + count * width) ? 1 : 0;
    // The next tile comes from memory while this one is multiplied.
    const std::size_t coming = std::min(tile_pixels, pixels - pixel);
    const std::size_t panels = bands / panel_rows + 1;
    for (std::size_t panel = 0; panel < panels; ++panel) {
      const std::size_t from = pixel + panel * coming / panels;
      const std::size_t to = pixel + (panel + 1) * coming / panels;
      if (pitch == bands) prefetch(spectra + from * bands, (to - from) * bands);
      for (std::size_t next = from; next < to && pitch != bands; ++next)
        prefetch(spectra + next * pitch, bands);
      const std::size_t row = panel * panel_rows;
      const std::size_t end = (row + panel_rows + lanes - 1) / lanes * lanes;
      std::size_t column = 0;
      for (; column + 3 * lanes <= end && column + 4 * lanes != end; column += 3 * lanes)
        add_panel<3>(tile, count, width, row, column, sums);
      for (; column + 2 * lanes <= end; column += 2 * lanes)
        add_panel<2>(tile, count, width, row, column, sums);
      if (column < end) add_panel<1>(tile, count, width, row, column, sums);
    }
  }
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {

HWY_EXPORT(add_products);

passes::Moments sum_moments(const Device& device, const passes::Spectra& spectra, std::uint32_t first_pixel,
                            std::uint32_t step, std::span<const float> shifts) {
  const std::size_t bands = spectra.bands;
  const std::size_t side = bands + 1;
  const std::size_t pitch = step * bands;
  const float* values = spectra.values.data() + first_pixel * bands;
  passes::Moments moments{{shifts.begin(), shifts.end()}, std::vector<double>(side * side)};
  for (std::size_t band = moments.shifts.size(); band < bands; ++band)
    moments.shifts.push_back(math::pilot_mean(values + band, spectra.pixels, pitch));

  // An odd number of cache lines a row keeps a column from crowding into a few cache sets.
  const std::size_t width = ((bands / 16 + 1) | 1) * 16;
  const std::size_t tile_pixels = std::clamp<std::size_t>((24 << 10) / (width * sizeof(float)), 48, 128);
  // Floats add up one lot; doubles add up the lots.
  const std::size_t lot_pixels = 16 * tile_pixels;
  // Parts are fixed and added in order, so the sums do not depend on the threads.
  const std::size_t part_pixels =
      std::clamp<std::size_t>(spectra.pixels / (32 * lot_pixels), 1, 8) * lot_pixels;
  const std::size_t parts = (spectra.pixels + part_pixels - 1) / part_pixels;
  const std::size_t at_once =
      std::min(parts, std::max<std::size_t>(device.threads(), (std::size_t{16} << 20) / (8 * width * width)));
  const auto sums = allocate_host<double>(at_once * width * width);
  for (std::size_t first_part = 0; first_part < parts; first_part += at_once) {
    const std::size_t count = std::min(at_once, parts - first_part);
    parallel_for(count, device.threads(), [&](std::size_t slot, int) {
      const auto tile = allocate_host<float>(tile_pixels * width);
      for (std::size_t cell = 0; cell < tile_pixels * width; cell += width) {
        std::fill(&tile[cell + bands], &tile[cell] + width, 0.0F);
        tile[cell + bands] = 1;
      }
      const auto lot = allocate_host<float>(width * width);
      std::fill_n(lot.get(), width * width, 0.0F);
      double* own = &sums[slot * width * width];
      std::fill_n(own, width * width, 0.0);
      const std::size_t end = std::min<std::size_t>((first_part + slot + 1) * part_pixels, spectra.pixels);
      for (std::size_t begin = (first_part + slot) * part_pixels; begin < end; begin += lot_pixels) {
        HWY_DYNAMIC_DISPATCH(add_products)
        (values + begin * pitch, std::min(lot_pixels, end - begin), bands, pitch, moments.shifts.data(),
         tile.get(), tile_pixels, width, lot.get());
        for (std::size_t cell = 0; cell < side * width; ++cell) own[cell] += std::exchange(lot[cell], 0.0F);
      }
    });
    parallel_blocks(side, 8, device.threads(), [&](std::size_t begin, std::size_t end, int) {
      for (std::size_t slot = 0; slot < count; ++slot) {
        for (std::size_t row = begin; row < end; ++row) {
          double* total = &moments.products[row * side];
          std::transform(total, total + row + 1, &sums[(slot * width + row) * width], total, std::plus{});
        }
      }
    });
  }
  for (std::size_t row = 0; row < side; ++row) {
    for (std::size_t column = 0; column < row; ++column)
      moments.products[column * side + row] = moments.products[row * side + column];
  }
  return moments;
}

}  // namespace sclpp::openmp
#endif
