// Vectors find the pixels that matter, and the rest of the work visits only those.
#include "openmp/ascent.hpp"

#include <algorithm>
#include <vector>

#include "sclpp/parallel.hpp"

#ifndef SCLPP_OPENMP_ASCENT_ONCE
#define SCLPP_OPENMP_ASCENT_ONCE
#include "nuclei.cl"
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/ascent.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

/// Picks pixels of a row, as the words of a mask.
class RowPicker {
 public:
  explicit RowPicker(Plane plane) : plane_(plane), flags_(plane.words * std::size_t{32}) {}

  template <class Pixel>
  void pick(const Pixel* row, Pixel value, bool equal, u32* bits) {
    u8* __restrict flags = flags_.data();
    const std::size_t width = plane_.width;
    for (std::size_t x = 0; x < width; ++x) flags[x] = (row[x] == value) == equal ? 1 : 0;
    pack_bits(flags, plane_.words, bits);
  }

 private:
  Plane plane_;
  std::vector<u8> flags_;
};

void find_in_band(const u16* relief, u16* steps, u32* centres, Plane plane, u32 radius, u16 level, u32 begin,
                  u32 end) {
  const std::size_t width = plane.width;
  // Three rows in turn, each between two zeros.
  std::vector<u16> padded(3 * (width + 2));
  const auto slot = [&](u32 line) { return &padded[line % 3 * (width + 2)]; };
  const auto load = [&](u32 line) {
    line > 0 && line <= plane.height ? std::copy_n(relief + (line - 1) * width, width, slot(line) + 1)
                                     : std::fill_n(slot(line) + 1, width, 0);
  };
  load(begin);
  load(begin + 1);
  RowPicker picker(plane);
  for (u32 y = begin; y < end; ++y) {
    load(y + 2);
    const u16* above = slot(y);
    const u16* here = slot(y + 1);
    const u16* below = slot(y + 2);
    u16* row = steps + y * width;
#pragma GCC ivdep
    for (std::size_t x = 0; x < width; ++x) {
      const u16 heights[9] = {above[x],    above[x + 1], above[x + 2], here[x],     here[x + 1],
                              here[x + 2], below[x],     below[x + 1], below[x + 2]};
      row[x] = math::steepest_step(heights, level);
    }
    u32* peaks = centres + y * plane.words;
    picker.pick(row, STAY, true, peaks);
    for_each_bit(peaks, plane.words, [&](u32 x) HWY_ATTR {
      row[x] = math::step_from_peak(relief, plane, x, y, radius, level);
      if (row[x] != STAY) peaks[x / 32] &= ~(1U << x % 32);
    });
  }
}

/// A pixel takes over the result of the first pixel on its way that has one. A sweep down settles the ways
/// that lead up, and a sweep up walks the others.
void follow_in_band(const u16* steps, const u32* centres, const u32* rows, const u32* words, u32* labels,
                    Plane plane, u32 reach, u32 begin, u32 end, std::vector<u8>& lengths) {
  const u32 first = begin * plane.width;
  const u32 size = (end - begin) * plane.width;
  const auto width = static_cast<i32>(plane.width);
  // One more than the length of a settled pixel's way, if that is within reach.
  lengths.assign(size, 0);
  u8* const settled = lengths.data();
  u32* const band = labels + first;
  const auto settle = [&](u32 pixel, u32 label, u32 length) {
    band[pixel] = length <= reach ? label : 0;
    settled[pixel] = static_cast<u8>(std::min(length, reach) + 1);
  };

  std::vector<u32> unsettled;
  std::vector<u32> bits(plane.words);
  std::vector<u32> later(plane.width + 1);
  RowPicker picker(plane);
  for (u32 y = begin; y < end; ++y) {
    const u32 start = (y - begin) * plane.width;
    std::fill_n(band + start, plane.width, 0);
    picker.pick(steps + first + start, u16{0}, false, bits.data());
    u32* next = later.data();
    for_each_bit(bits.data(), plane.words, [&](u32 x) HWY_ATTR {
      const u32 pixel = start + x;
      const u16 step = steps[first + pixel];
      const u32 target = std::min(pixel, pixel + math::step_y(step) * width + math::step_x(step));
      const u32 known = settled[target];
      const u32 length = known - 1 + math::step_length(math::step_x(step), math::step_y(step));
      settle(pixel, band[target], length);
      settled[pixel] = known != 0 ? settled[pixel] : 0;
      *next = pixel;
      next += known == 0 ? 1 : 0;
    });
    unsettled.insert(unsettled.end(), later.data(), next);
  }

  for (auto pixel = unsettled.rbegin(); pixel != unsettled.rend(); ++pixel) {
    for (u32 place = first + *pixel, length = 0;;) {
      const u16 step = steps[place];
      if (step == STAY || length > reach) {
        const u32 x = place % plane.width;
        settle(*pixel, math::rank_of(centres, rows, words, plane, x / 32, place / plane.width, x % 32),
               length);
        break;
      }
      place += math::step_y(step) * width + math::step_x(step);
      length += math::step_length(math::step_x(step), math::step_y(step));
      if (place - first < size && settled[place - first] != 0) {
        settle(*pixel, band[place - first], length + settled[place - first] - 1);
        break;
      }
    }
  }
}

void sum_in_band(const u32* labels, const u8* density, const u8* thresholds, math::NucleusSums* nuclei,
                 Plane plane, u32 begin, u32 end) {
  const std::size_t width = plane.width;
  u32 before_lowest = ~0U;
  u32 highest = 0;
  for (std::size_t pixel = begin * width; pixel < end * width; ++pixel) {
    before_lowest = std::min(before_lowest, labels[pixel] - 1);
    highest = std::max(highest, labels[pixel]);
  }
  if (highest == 0) return;

  // Labels follow the rows, so a band sees a short range of them.
  std::vector<math::PixelSums> parts(highest - before_lowest);
  std::vector<u32> bits(plane.words);
  RowPicker picker(plane);
  for (u32 y = begin; y < end; ++y) {
    const u32* row = labels + y * width;
    const u8* limits = thresholds + y / CELL * ((width + CELL - 1) / CELL);
    picker.pick(row, 0U, false, bits.data());
    for_each_bit(bits.data(), plane.words, [&](u32 x) HWY_ATTR {
      math::add_pixel(&parts[row[x] - 1 - before_lowest], labels, plane, x, y, density[y * width + x],
                      limits[x / CELL]);
    });
  }
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (parts[index].area != 0) math::add_sums(&nuclei[before_lowest + index].sums, &parts[index]);
  }
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {

HWY_EXPORT(find_in_band);
HWY_EXPORT(follow_in_band);
HWY_EXPORT(sum_in_band);

void find_steps(int threads, const u16* relief, u16* steps, u32* centres, Plane plane, u32 radius,
                u32 level) {
  parallel_blocks(plane.height, 32, threads, [&](u32 begin, u32 end, int) {
    HWY_DYNAMIC_DISPATCH(find_in_band)(relief, steps, centres, plane, radius, level, begin, end);
  });
}

void follow_steps(int threads, const u16* steps, const u32* centres, const u32* rows, const u32* words,
                  u32* labels, Plane plane, u32 reach) {
  std::vector<std::vector<u8>> lengths(threads);
  parallel_blocks(plane.height, 64, threads, [&](u32 begin, u32 end, int worker) {
    HWY_DYNAMIC_DISPATCH(follow_in_band)
    (steps, centres, rows, words, labels, plane, reach, begin, end, lengths[worker]);
  });
}

void sum_pixels(int threads, const u32* labels, const u8* density, const u8* thresholds,
                math::NucleusSums* nuclei, Plane plane, u32 rows) {
  parallel_blocks(plane.height, rows, threads, [&](u32 begin, u32 end, int) {
    HWY_DYNAMIC_DISPATCH(sum_in_band)(labels, density, thresholds, nuclei, plane, begin, end);
  });
}

}  // namespace sclpp::openmp
#endif
