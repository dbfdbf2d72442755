#include "nuclei/tile.hpp"

#include <algorithm>

#include "nuclei/gate.hpp"
#include "nuclei/measure.hpp"
#include "nuclei/specks.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/passes/nuclei.hpp"

namespace sclpp {
namespace {

/// A pixel counts as stained only if one of its channels is below this.
int least_glass(const NucleusMethod& method) {
  if (!method.levels) return gate_of(method.colours).value_high + 1;
  // Density is greatest with the least red and the most blue.
  const math::HsvGate any = gate_of({});
  int red = 256;
  while (red > 0 && math::haematoxylin(red - 1, 0, 255, any) <= math::lowest_threshold(*method.levels)) --red;
  return red;
}

/// Labels follow the rows of their peaks, so a block of them finds its runs within `reach` of those rows.
void collect_pixels(const WindowSums& found, const PixelBox& window, std::size_t reach,
                    OrderedNuclei& ordered, int threads) {
  const auto width = static_cast<std::uint32_t>(window.width());
  const std::size_t count = found.sums.size();
  const std::size_t block = std::max<std::size_t>(count / (2 * static_cast<std::size_t>(threads)) + 1, 256);
  parallel_blocks(count, block, threads, [&](std::size_t begin, std::size_t end, int) {
    const std::size_t top = std::max<std::size_t>(found.sums[begin].centre_y, reach) - reach;
    const std::size_t bottom = found.sums[end - 1].centre_y + reach + 1;
    const auto row_start = [&](std::size_t y) {
      return std::ranges::lower_bound(found.runs, y * width, {}, &math::LabelRun::first);
    };
    const std::span near(row_start(top), row_start(bottom));
    std::vector<std::uint32_t> lengths(end - begin);
    for (const math::LabelRun& run : near) {
      if (const std::size_t own = run.label - 1 - begin; own < lengths.size()) ++lengths[own];
    }
    std::vector<PixelRun*> next(lengths.size());
    for (std::size_t own = 0; own < lengths.size(); ++own) {
      const std::uint32_t rank = ordered.ranks[begin + own + 1];
      if (rank == 0) continue;
      ordered.nuclei[rank - 1].pixels.resize(lengths[own]);
      next[own] = ordered.nuclei[rank - 1].pixels.data();
    }
    for (const math::LabelRun& run : near) {
      const std::size_t own = run.label - 1 - begin;
      if (own >= next.size() || next[own] == nullptr) continue;
      const auto x = static_cast<std::int32_t>(window.left + run.first % width);
      *next[own]++ = {static_cast<std::int32_t>(window.top + run.first / width), x,
                      x + static_cast<std::int32_t>(run.length)};
    }
  });
}

}  // namespace

bool is_blank(const Image& rgb, const NucleusMethod& method) {
  // The blur may round down by one.
  const int least = least_glass(method) + 1;
  for (std::size_t y = 0; y < rgb.height; ++y) {
    std::uint8_t darkest = 255;
    for (const std::uint8_t value : std::span(rgb.row(y), rgb.row_bytes()))
      darkest = std::min(darkest, value);
    if (darkest < least) return false;
  }
  return true;
}

Box span_of_tile(const WindowGrid& grid, std::size_t tile, const NucleusMethod& method) {
  const PixelBox core = grid.core(tile);
  const PixelBox window = grid.window(tile);
  const std::size_t reach = method.sizes.growth_reach;
  return {static_cast<double>(core.left - std::min(core.left, reach)),
          static_cast<double>(core.top - std::min(core.top, reach)),
          static_cast<double>(std::min(core.right + reach, window.right)),
          static_cast<double>(std::min(core.bottom + reach, window.bottom))};
}

WindowSums segment_window(const DeviceImage& rgb, const NucleusMethod& method, bool pixels) {
  const Segmentation found = segment_with_specks(rgb, method);
  if (!pixels || found.sums.size() == 0) return {found.sums.read(), {}, {}};
  const Array<math::LabelRun> runs =
      passes::list_label_runs(rgb.device, passes::plane_of(rgb.width, rgb.height), found.labels.pixels);
  const std::shared_ptr<const void> memory = runs.on_host();
  return {found.sums.read(), {static_cast<const math::LabelRun*>(memory.get()), runs.size()}, memory};
}

std::vector<Nucleus> nuclei_of_tile(const WindowSums& found, const WindowGrid& grid, std::size_t tile,
                                    const NucleusMethod& method, const Region* region, int threads) {
  const PixelBox window = grid.window(tile);
  const PixelBox core = grid.core(tile);
  const Region near = region != nullptr ? region->for_rows_of(span_of_tile(grid, tile, method)) : Region();
  const auto is_wanted = [&](const NucleusPlace& place) {
    const std::size_t x = place.peak_x;
    const std::size_t y = place.peak_y;
    return x >= core.left && x < core.right && y >= core.top && y < core.bottom &&
           (region == nullptr || near.contains(place.centre));
  };
  OrderedNuclei ordered = measure_in_order(found.sums, window, method, is_wanted, threads);
  if (!found.runs.empty()) collect_pixels(found, window, method.sizes.growth_reach, ordered, threads);
  return std::move(ordered.nuclei);
}

}  // namespace sclpp
