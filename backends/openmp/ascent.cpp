// Vectors find the pixels that matter, and the rest of the work visits only those.
#include "openmp/ascent.hpp"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "openmp/bands.hpp"
#include "openmp/independent_loop.hpp"

#ifndef SCLPP_OPENMP_ASCENT_ONCE
#define SCLPP_OPENMP_ASCENT_ONCE
#include "nuclei.cl"

namespace sclpp::openmp {

struct Ways {
  const u16* steps;
  const u32* centres;
  const u32* rows;
  const u32* words;
  Plane plane;
  u32 reach;

  /// The label at the end of a pixel's way, and the way's length, or some length beyond reach.
  [[gnu::noinline, nodiscard]] std::pair<u32, u32> walk(u32 pixel) const {
    u32 length = 0;
    for (u16 step = steps[pixel]; step != STAY && length <= reach; step = steps[pixel]) {
      pixel += math::step_y(step) * plane.width + math::step_x(step);
      length += math::step_length(math::step_x(step), math::step_y(step));
    }
    const u32 x = pixel % plane.width;
    return {math::rank_of(centres, rows, words, plane, x / 32, pixel / plane.width, x % 32), length};
  }
};

}  // namespace sclpp::openmp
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
    SCLPP_INDEPENDENT_LOOP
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

/// A pixel takes over the result of the next one on its way. Sweeps go down and up in turn over the pixels
/// that have none yet, and hardly branch; a few settle nearly all.
void follow_in_band(const Ways& ways, u32* labels, u32 begin, u32 end, std::vector<u8>& lengths,
                    std::vector<u32>& pixels) {
  const u32 width = ways.plane.width;
  const u32 reach = ways.reach;
  const u32 first = begin * width;
  const u32 size = (end - begin) * width;
  const u16* const steps = ways.steps + first;
  u32* const band = labels + first;
  std::fill_n(band, size, 0);
  lengths.assign(size, 0);
  // 0 until a pixel is settled, and then one more than the length of its way.
  u8* const settled = lengths.data();

  pixels.resize(size);
  u32* const open = pixels.data();
  u32 count = 0;
  std::vector<u32> bits(ways.plane.words);
  RowPicker picker(ways.plane);
  for (u32 start = 0; start < size; start += width) {
    picker.pick(steps + start, u16{0}, false, bits.data());
    for_each_bit(bits.data(), ways.plane.words, [&](u32 x) { open[count++] = start + x; });
  }

  constexpr u32 last_sweep = 8;
  for (u32 sweep = 0; count > 0; ++sweep) {
    u32 left = 0;
    for (u32 index = 0; index < count; ++index) {
      const u32 pixel = open[index];
      const u16 step = steps[pixel];
      const u32 next = pixel + math::step_y(step) * width + math::step_x(step);
      u32 label = 0;
      u32 length = 0;
      u32 known = ~0U;
      if (next >= size || next == pixel || sweep == last_sweep) [[unlikely]] {
        std::tie(label, length) = ways.walk(first + pixel);
      } else {
        known = 0 - u32{settled[next] != 0};
        label = band[next];
        length = settled[next] - 1 + math::step_length(math::step_x(step), math::step_y(step));
      }
      band[pixel] = label & (0 - u32{length <= reach});
      settled[pixel] = static_cast<u8>((std::min(length, reach) + 1) & known);
      open[left] = pixel;
      left += known + 1;
    }
    count = left;
    std::reverse(open, open + count);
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

std::vector<math::LabelRun> runs_in_band(const u32* labels, Plane plane, u32 begin, u32 end) {
  const std::size_t width = plane.width;
  std::vector<math::LabelRun> runs;
  std::vector<u8> flags(plane.words * std::size_t{32});
  std::vector<u32> bits(plane.words);
  std::vector<u32> edges(width + 1);
  for (u32 y = begin; y < end; ++y) {
    const u32* row = labels + y * width;
    u8* __restrict changes = flags.data();
    changes[0] = 1;
    for (std::size_t x = 1; x < width; ++x) changes[x] = row[x] != row[x - 1] ? 1 : 0;
    pack_bits(changes, plane.words, bits.data());
    u32* last = edges.data();
    for_each_bit(bits.data(), plane.words, [&](u32 x) { *last++ = x; });
    *last = plane.width;
    for (const u32* edge = edges.data(); edge != last; ++edge) {
      if (row[*edge] != 0) runs.push_back({row[*edge], y * plane.width + *edge, edge[1] - *edge});
    }
  }
  return runs;
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {

HWY_EXPORT(find_in_band);
HWY_EXPORT(follow_in_band);
HWY_EXPORT(sum_in_band);
HWY_EXPORT(runs_in_band);

void find_steps(int threads, const u16* relief, u16* steps, u32* centres, Plane plane, u32 radius,
                u32 level) {
  parallel_bands(plane.height, 32, threads, [&](u32 begin, u32 end, int) {
    HWY_DYNAMIC_DISPATCH(find_in_band)(relief, steps, centres, plane, radius, level, begin, end);
  });
}

void follow_steps(int threads, const u16* steps, const u32* centres, const u32* rows, const u32* words,
                  u32* labels, Plane plane, u32 reach) {
  const Ways ways{steps, centres, rows, words, plane, reach};
  std::vector<std::vector<u8>> lengths(threads);
  std::vector<std::vector<u32>> pixels(threads);
  parallel_bands(plane.height, 64, threads, [&](u32 begin, u32 end, int worker) {
    HWY_DYNAMIC_DISPATCH(follow_in_band)(ways, labels, begin, end, lengths[worker], pixels[worker]);
  });
}

void sum_pixels(int threads, const u32* labels, const u8* density, const u8* thresholds,
                math::NucleusSums* nuclei, Plane plane, u32 rows) {
  parallel_bands(plane.height, rows, threads, [&](u32 begin, u32 end, int) {
    HWY_DYNAMIC_DISPATCH(sum_in_band)(labels, density, thresholds, nuclei, plane, begin, end);
  });
}

Array<math::LabelRun> list_label_runs(const Device& device, const u32* labels, Plane plane) {
  constexpr std::size_t rows = 32;
  std::vector<std::vector<math::LabelRun>> bands((plane.height - 1) / rows + 1);
  parallel_blocks(plane.height, rows, device.threads(), [&](u32 begin, u32 end, int) {
    bands[begin / rows] = HWY_DYNAMIC_DISPATCH(runs_in_band)(labels, plane, begin, end);
  });
  std::vector<std::size_t> starts{0};
  for (const auto& band : bands) starts.push_back(starts.back() + band.size());
  Array<math::LabelRun> runs(device, starts.back());
  parallel_for(bands.size(), device.threads(), [&](std::size_t band, int) {
    std::ranges::copy(std::exchange(bands[band], {}), runs.data() + starts[band]);
  });
  return runs;
}

}  // namespace sclpp::openmp
#endif
