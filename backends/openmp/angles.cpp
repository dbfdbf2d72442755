// Each lane of a vector takes a pixel, so a short spectrum costs no more for each band than a long one.
#include <algorithm>
#include <cmath>

#include "openmp/cube.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/angles.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "openmp/row_tiles.hpp"

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

/// Loads a tile, and finds the factors that make its spectra unit vectors.
HWY_INLINE void load_with_scales(const float* spectra, std::size_t pixels, std::size_t bands, float* tile,
                                 float* scales) {
  const Floats tag;
  load_tile(spectra, pixels, bands, tile, [](std::size_t, const float*) {});
  auto first = hn::Zero(tag), second = first;
  for (const float* line = tile; line < tile + bands * tile_rows; line += tile_rows) {
    first = hn::MulAdd(hn::Load(tag, line), hn::Load(tag, line), first);
    second = hn::MulAdd(hn::Load(tag, line + lanes), hn::Load(tag, line + lanes), second);
  }
  hn::Store(hn::Div(hn::Set(tag, 1), hn::Sqrt(first)), tag, scales);
  hn::Store(hn::Div(hn::Set(tag, 1), hn::Sqrt(second)), tag, scales + lanes);
}

/// Makes the references unit vectors just as the pixels are made so, which puts equal spectra at exactly 0.
/// They go in lots of four, band after band, and `count` is rounded up with copies of the last.
std::vector<float> unit_references(const float* references, std::size_t count, std::size_t bands) {
  std::vector<float> units((count + 3) / 4 * 4 * bands);
  const auto tile = allocate_host<float>(bands * tile_rows);
  HWY_ALIGN float scales[tile_rows];
  for (std::size_t place = 0; place < units.size() / bands; ++place) {
    const std::size_t own = std::min(place, count - 1);
    if (own % tile_rows == 0)
      load_with_scales(references + own * bands, count - own, bands, tile.get(), scales);
    for (std::size_t band = 0; band < bands; ++band)
      units[(place / 4 * bands + band) * 4 + place % 4] =
          references[own * bands + band] * scales[own % tile_rows];
  }
  return units;
}

/// The squared distances of a tile's unit vectors from each of a lot.
HWY_INLINE void find_distances(const float* tile, const float* scales, const float* lot, std::size_t bands,
                               float (&distances)[4][tile_rows]) {
  const Floats tag;
  hn::Vec<Floats> sums[2][4];
  for (auto& half : sums) std::ranges::fill(half, hn::Zero(tag));
  for (std::size_t band = 0; band < bands; ++band) {
    for (std::size_t half = 0; half < 2; ++half) {
      const auto value = hn::Mul(hn::Load(tag, tile + band * tile_rows + half * lanes),
                                 hn::Load(tag, scales + half * lanes));
      for (std::size_t slot = 0; slot < 4; ++slot) {
        const auto gap = hn::Sub(value, hn::Set(tag, lot[4 * band + slot]));
        sums[half][slot] = hn::MulAdd(gap, gap, sums[half][slot]);
      }
    }
  }
  for (std::size_t half = 0; half < 2; ++half) {
    for (std::size_t slot = 0; slot < 4; ++slot)
      hn::Store(sums[half][slot], tag, distances[slot] + half * lanes);
  }
}

void angle_block(const float* spectra, std::size_t pixels, std::size_t bands, std::span<const float> units,
                 std::uint8_t* nearest, float* chords) {
  const auto tile = allocate_host<float>(bands * tile_rows);
  const auto references = static_cast<std::uint32_t>(units.size() / bands);
  for (std::size_t begin = 0; begin < pixels; begin += tile_rows) {
    HWY_ALIGN float scales[tile_rows];
    load_with_scales(spectra + begin * bands, pixels - begin, bands, tile.get(), scales);
    HWY_ALIGN float least[tile_rows];
    HWY_ALIGN std::uint32_t best[tile_rows];
    std::ranges::fill(least, math::float_of(math::NAN_BITS));
    std::ranges::fill(best, math::NO_CLASS);
    for (std::uint32_t first = 0; first < references; first += 4) {
      HWY_ALIGN float distances[4][tile_rows];
      find_distances(tile.get(), scales, &units[first * bands], bands, distances);
      for (std::uint32_t slot = 0; slot < 4; ++slot) {
#pragma omp simd
        for (std::size_t row = 0; row < tile_rows; ++row)
          math::keep_nearest_angle(distances[slot][row], scales[row], first + slot, least + row, best + row);
      }
    }
    const std::size_t count = std::min(tile_rows, pixels - begin);
#pragma omp simd
    for (std::size_t row = 0; row < count; ++row) chords[begin + row] = std::sqrt(least[row]);
    std::copy_n(best, count, nearest + begin);
  }
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {

HWY_EXPORT(unit_references);
HWY_EXPORT(angle_block);

void spectral_angles(const Device& device, const passes::Spectra& spectra, const Array<float>& references,
                     const Array<std::uint8_t>& nearest, const Array<float>& chords) {
  const std::size_t bands = spectra.bands;
  const std::vector<float> units =
      HWY_DYNAMIC_DISPATCH(unit_references)(references.data(), references.size() / bands, bands);
  // A block is about 1 MB.
  parallel_blocks(spectra.pixels, 32 * (8192 / bands), device.threads(),
                  [&](std::size_t begin, std::size_t end, int) {
                    HWY_DYNAMIC_DISPATCH(angle_block)
                    (spectra.values.data() + begin * bands, end - begin, bands, units, nearest.data() + begin,
                     chords.data() + begin);
                  });
}

}  // namespace sclpp::openmp
#endif
