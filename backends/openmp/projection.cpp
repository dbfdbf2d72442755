// Where the bands are no whole number of vectors, the last vector overlaps the one before.
#include <algorithm>
#include <array>

#include "openmp/cube.hpp"
#include "openmp/sum_in_parts.hpp"
#include "sclpp/host_memory.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/projection.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr std::size_t tile_pixels = 4;
using Tile = std::array<const float*, tile_pixels>;
using Dots = std::array<float, tile_pixels>;

/// The last pixel stands in for those past the end.
HWY_INLINE Tile tile_at(const float* spectra, std::size_t first, std::size_t pixels, std::size_t pitch) {
  Tile tile;
  for (std::size_t own = 0; own < tile_pixels; ++own)
    tile[own] = spectra + std::min(first + own, pixels - 1) * pitch;
  return tile;
}

/// Asks for `count` cache lines of a later tile, in step with the work on this one.
HWY_INLINE void prefetch(const Tile& tile, std::size_t bands, std::size_t band, std::size_t first,
                         std::size_t count) {
  const float* coming = tile[0] + std::max<std::size_t>(3072, tile_pixels * bands) + tile_pixels * band;
  for (std::size_t line = first; line < first + count; ++line) __builtin_prefetch(coming + 16 * line);
}

/// Of the shifted spectra with `vector`. There are at least as many bands as lanes. With each step it asks
/// for FETCHES of the cache lines that a step of 16 lanes reads.
template <std::size_t FETCHES, class Tag>
HWY_INLINE Dots dots_of(Tag tag, const Tile& tile, const float* shifts, const float* vector,
                        std::size_t bands) {
  constexpr std::size_t lanes = hn::MaxLanes(Tag());
  hn::Vec<Tag> sums[tile_pixels];
  for (auto& sum : sums) sum = hn::Zero(tag);
  const auto add = [&](std::size_t band, hn::Vec<Tag> weights) HWY_ATTR {
    const auto shift = hn::LoadU(tag, shifts + band);
    if (band % 16 < lanes) prefetch(tile, bands, band, 0, FETCHES);
    for (std::size_t own = 0; own < tile_pixels; ++own) {
      sums[own] = hn::MulAdd(hn::Sub(hn::LoadU(tag, tile[own] + band), shift), weights, sums[own]);
    }
  };
  for (std::size_t band = 0; band + lanes <= bands; band += lanes) add(band, hn::LoadU(tag, vector + band));
  if (bands % lanes != 0) {
    add(bands - lanes,
        hn::IfThenZeroElse(hn::FirstN(tag, lanes - bands % lanes), hn::LoadU(tag, vector + bands - lanes)));
  }
  Dots dots;
  for (std::size_t own = 0; own < tile_pixels; ++own) dots[own] = hn::GetLane(hn::SumOfLanes(tag, sums[own]));
  return dots;
}

template <std::size_t LANES>
HWY_INLINE void project_with(const float* spectra, std::size_t pixels, std::size_t bands, const float* basis,
                             std::size_t components, float* projected) {
  if constexpr (LANES > 1) {
    if (bands < LANES)
      return project_with<(LANES > 4 ? LANES / 2 : 1)>(spectra, pixels, bands, basis, components, projected);
  }
  for (std::size_t first = 0; first < pixels; first += tile_pixels) {
    const Tile tile = tile_at(spectra, first, pixels, bands);
    for (std::size_t component = 0; component < components; ++component) {
      const Dots dots = dots_of<tile_pixels>(hn::CappedTag<float, LANES>(), tile, basis,
                                             basis + (1 + component) * bands, bands);
      const float offset = basis[(1 + components) * bands + component];
      for (std::size_t own = 0; own < tile_pixels; ++own)
        projected[std::min(first + own, pixels - 1) * components + component] =
            math::finite_or_nan(dots[own] + offset);
    }
  }
}

void project_block(const float* spectra, std::size_t pixels, std::size_t bands, const float* basis,
                   std::size_t components, float* projected) {
  project_with<16>(spectra, pixels, bands, basis, components, projected);
}

/// Adds to `totals`, which is as math/moments.h lists.
void project_and_sum_block(const float* spectra, std::size_t pixels, std::size_t bands, std::size_t pitch,
                           const float* basis, float* projected, double* totals) {
  constexpr hn::CappedTag<float, 16> floats;
  constexpr std::size_t lanes = hn::MaxLanes(floats);
  const std::size_t padded = (bands + lanes - 1) / lanes * lanes;
  const auto sums = allocate_host<float>(math::SUMS_PER_BAND * padded);
  std::fill_n(sums.get(), math::SUMS_PER_BAND * padded, 0.0F);
  std::size_t valid = 0;
  for (std::size_t first = 0; first < pixels; first += tile_pixels) {
    const Tile whole = tile_at(spectra, first, pixels, pitch);
    Tile tile = whole;
    Dots dots = dots_of<2>(floats, tile, basis, basis + bands, bands);
    for (std::size_t own = 0; own < tile_pixels; ++own) {
      if (first + own < pixels) projected[first + own] = math::finite_or_nan(dots[own] + basis[2 * bands]);
      if (first + own < pixels && math::is_finite_value(dots[own])) {
        ++valid;
      } else {
        // The shifts themselves add nothing.
        tile[own] = basis;
        dots[own] = 0;
      }
    }
    for (std::size_t place = 0; place < padded; place += lanes) {
      const std::size_t band = std::min(place, bands - lanes);
      const auto shift = hn::LoadU(floats, basis + band);
      if (band % 16 < lanes) prefetch(whole, bands, band, 2, 2);
      float* own_sums = sums.get() + math::SUMS_PER_BAND * place;
      auto pull = hn::Load(floats, own_sums + math::PULL_SUMS * lanes);
      auto shifted = hn::Load(floats, own_sums + math::SHIFTED_SUMS * lanes);
      auto squares = hn::Load(floats, own_sums + math::SQUARE_SUMS * lanes);
      for (std::size_t own = 0; own < tile_pixels; ++own) {
        const auto value = hn::Sub(hn::LoadU(floats, tile[own] + band), shift);
        pull = hn::MulAdd(hn::Set(floats, dots[own]), value, pull);
        shifted = hn::Add(shifted, value);
        squares = hn::MulAdd(value, value, squares);
      }
      hn::Store(pull, floats, own_sums + math::PULL_SUMS * lanes);
      hn::Store(shifted, floats, own_sums + math::SHIFTED_SUMS * lanes);
      hn::Store(squares, floats, own_sums + math::SQUARE_SUMS * lanes);
    }
  }
  for (std::size_t band = 0; band < bands; ++band) {
    const std::size_t place = band / lanes * lanes;
    const float* own_sums = sums.get() + math::SUMS_PER_BAND * place + band - std::min(place, bands - lanes);
    for (std::size_t kind = 0; kind < math::SUMS_PER_BAND; ++kind)
      totals[kind * bands + band] += own_sums[kind * lanes];
  }
  totals[math::SUMS_PER_BAND * bands] += static_cast<double>(valid);
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {
namespace {

/// Some 400 KB, and few enough terms for a float.
std::size_t block_pixels(std::size_t bands) {
  return 32 * std::clamp<std::size_t>(3200 / bands, 2, 256);
}

void visit_block(const Device& device, const passes::Spectra& spectra, std::size_t begin, std::size_t end,
                 const passes::SpectraVisitor& visit) {
  const auto count = static_cast<std::uint32_t>(end - begin);
  const float* values = spectra.values.data() + begin * spectra.bands;
  visit({Array<float>::mirror(device, borrow(values), std::size_t{count} * spectra.bands), count,
         spectra.bands},
        begin);
}

}  // namespace

HWY_EXPORT(project_block);
HWY_EXPORT(project_and_sum_block);

void project(const Device& device, const passes::Spectra& spectra, const Array<float>& basis,
             std::uint32_t components, const Array<float>& projected, std::uint32_t first_pixel) {
  parallel_blocks(spectra.pixels, block_pixels(spectra.bands), device.threads(),
                  [&](std::size_t begin, std::size_t end, int) {
                    HWY_DYNAMIC_DISPATCH(project_block)
                    (spectra.values.data() + begin * spectra.bands, end - begin, spectra.bands, basis.data(),
                     components, projected.data() + (first_pixel + begin) * components);
                  });
}

bool can_project_and_sum(const Device& /*device*/, std::uint32_t bands) {
  return bands >= 16;
}

void visit_in_blocks(const Device& device, const passes::Spectra& spectra,
                     const passes::SpectraVisitor& visit) {
  parallel_blocks(
      spectra.pixels, block_pixels(spectra.bands), device.threads(),
      [&](std::size_t begin, std::size_t end, int) { visit_block(device, spectra, begin, end, visit); });
}

std::vector<double> project_and_sum(const Device& device, const passes::Spectra& spectra, std::uint32_t step,
                                    const Array<float>& basis, const Array<float>& projected,
                                    const passes::SpectraVisitor& visit) {
  const std::size_t bands = spectra.bands;
  const auto add = [&](std::size_t begin, std::size_t end, double* totals) {
    if (visit) visit_block(device, spectra, begin, end, visit);
    HWY_DYNAMIC_DISPATCH(project_and_sum_block)
    (spectra.values.data() + begin * step * bands, end - begin, bands, step * bands, basis.data(),
     projected.data() + begin, totals);
  };
  return sum_in_parts(spectra.pixels, block_pixels(bands), math::SUMS_PER_BAND * bands + 1, device.threads(),
                      add);
}

}  // namespace sclpp::openmp
#endif
