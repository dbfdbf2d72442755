#include "sclpp/passes/glands.hpp"

#include <mutex>

#include "glands.cl"
#include "openmp/bit_rows.hpp"
#include "openmp/nearest_seeds.hpp"
#include "passes/sum_items.hpp"
#include "sclpp/host_memory.hpp"

namespace sclpp::passes {
namespace {

Items each_pixel(math::Plane plane) {
  return {plane.width, plane.height};
}

Items each_word(math::Plane plane) {
  return {plane.words, plane.height};
}

Items as_list(math::Plane plane) {
  return {plane.width * plane.height};
}

/// As mark_beyond, in a form that compilers vectorise.
void mark_rows_beyond(int threads, const std::uint16_t* distances, std::uint32_t* mask, math::Plane plane,
                      std::uint32_t level) {
  openmp::parallel_bands(plane.height, 128, threads, [&](std::size_t begin, std::size_t end, int) {
    std::vector<std::uint8_t> flags(plane.words * std::size_t{32});
    for (std::size_t y = begin; y < end; ++y) {
      std::transform(
          distances + y * plane.width, distances + (y + 1) * plane.width, flags.begin(),
          [limit = static_cast<std::uint16_t>(level)](std::uint16_t distance) { return distance > limit; });
      openmp::pack_bits(flags.data(), plane.words, mask + y * plane.words);
    }
  });
}

/// Each band has a list of its own, since the threads would wait for a shared counter.
std::vector<math::Saddle> list_saddles_by_rows(int threads, const std::uint32_t* basins,
                                               const std::uint16_t* relief, const std::uint32_t* peaks,
                                               math::Plane plane, std::uint32_t wide) {
  std::vector<math::Saddle> listed;
  std::mutex mutex;
  openmp::parallel_bands(plane.height, 16, threads, [&](std::uint32_t begin, std::uint32_t end, int) {
    const std::uint32_t room = 2 * plane.width * (end - begin);
    const auto own = allocate_host<math::Saddle>(room);
    std::uint32_t count = 0;
    for (std::uint32_t y = begin; y < end; ++y) {
      for (std::uint32_t x = 0; x < plane.width; ++x)
        math::list_saddles(basins, relief, peaks, own.get(), &count, room, plane, wide, x, y);
    }
    const std::lock_guard lock(mutex);
    listed.insert(listed.end(), own.get(), own.get() + count);
  });
  return listed;
}

}  // namespace

void MapPasses::describe_map(const RawArray& map, const RawArray& described, const RawArray& covers,
                             std::int32_t pale, std::int32_t stain_gain, std::uint32_t cover_gain) const {
  SCLPP_RUN_ITEMS(device, "glands", describe_map, as_list(plane), map, described, covers, pale, stain_gain,
                  cover_gain);
}

void MapPasses::mark_free(const RawArray& covers, const RawArray& surroundings, const RawArray& smooth,
                          const Words& free_space, const Words& blank, const Words& faint) const {
  SCLPP_RUN_ITEMS(device, "glands", mark_free, each_word(plane), covers, surroundings, smooth, free_space,
                  blank, faint, plane);
}

void MapPasses::mark_beyond(const RawArray& distances, const Words& mask, std::uint32_t level) const {
  run_items_or(mark_rows_beyond, device, {"glands", "mark_beyond"}, each_word(plane), distances, mask, plane,
               level);
}

void MapPasses::mark_by_logic(const Words& first, const Words& second, const Words& mask,
                              std::uint32_t truth) const {
  SCLPP_RUN_ITEMS(device, "glands", mark_by_logic, each_word(plane), first, second, mask, plane, truth);
}

void MapPasses::mark_chosen(const RawArray& labels, const Words& chosen, const Words& mask) const {
  SCLPP_RUN_ITEMS(device, "glands", mark_chosen, each_word(plane), labels, chosen, mask, plane);
}

std::vector<math::SpaceSums> MapPasses::sum_spaces(const RawArray& labels, std::size_t count,
                                                   const Words& wide, const Words& deep) const {
  return sum_items<math::SpaceSums, math::sum_spaces>(device, {"glands", "sum_spaces"}, each_word(plane),
                                                      count + 1, labels, wide, deep, plane);
}

void MapPasses::add_ridges(const RawArray& relief) const {
  SCLPP_RUN_ITEMS(device, "glands", add_ridges, each_pixel(plane), relief, plane);
}

void MapPasses::list_peaks(const Words& centres, const RawArray& basins, const RawArray& relief,
                           const Words& peaks) const {
  peaks.set_to_zero();
  SCLPP_RUN_ITEMS(device, "glands", list_peaks, each_word(plane), centres, basins, relief, peaks, plane);
}

std::vector<math::Saddle> MapPasses::list_saddles(const RawArray& basins, const RawArray& relief,
                                                  const Words& peaks, std::uint32_t wide) const {
  gpu::Launcher* launcher = device.backend().launcher();
  if (launcher == nullptr)
    return list_saddles_by_rows(device.threads(), on_cpu(basins), on_cpu(relief), peaks.data(), plane, wide);
  const Words counter(device, 1);
  // A list that overflows is made again, at the size that it turned out to need.
  for (auto room = static_cast<std::uint32_t>(32 * peaks.size());;) {
    const Array<math::Saddle> saddles(device, room);
    counter.set_to_zero();
    launch_items(*launcher, {"glands", "list_saddles"}, each_pixel(plane), basins, relief, peaks, saddles,
                 counter, room, plane, wide);
    const std::uint32_t count = counter.read()[0];
    if (count <= room) {
      std::vector<math::Saddle> listed(count);
      saddles.read(listed);
      return listed;
    }
    room = count;
  }
}

Words MapPasses::seed_cores(const RawArray& basins, const RawArray& relief, const Words& chamber_of,
                            const Chambers& chambers) const {
  Words keys(device, as_list(plane).columns);
  SCLPP_RUN_ITEMS(device, "glands", seed_cores, as_list(plane), basins, relief, chamber_of, chambers, keys);
  return keys;
}

Words MapPasses::seed_squares(const Words& mask, std::uint32_t shift) const {
  Words keys(device, as_list(plane).columns);
  SCLPP_RUN_ITEMS(device, "glands", seed_squares, each_pixel(plane), mask, keys, plane, shift);
  return keys;
}

Words MapPasses::nearest_seeds(const Words& seeds, std::uint32_t reach) const {
  Words nearest(device, seeds.size());
  if (gpu::Launcher* launcher = device.backend().launcher()) {
    const Words in_rows(device, seeds.size());
    launch_items(*launcher, {"glands", "spread_keys"}, each_pixel(plane), seeds, in_rows, plane, reach, 0U);
    launch_items(*launcher, {"glands", "spread_keys"}, each_pixel(plane), in_rows, nearest, plane, reach, 1U);
  } else {
    openmp::nearest_seeds(device.threads(), seeds.data(), nearest.data(), plane, reach);
  }
  return nearest;
}

std::vector<math::ChamberSums> MapPasses::sum_chambers(const Words& keys, const Chambers& chambers,
                                                       const RawArray& smooth, const Words& free_space,
                                                       const Words& blank, const Words& glass,
                                                       math::WallSizes sizes) const {
  return sum_items<math::ChamberSums, math::sum_chambers>(device, {"glands", "sum_chambers"},
                                                          each_pixel(plane), chambers.size(), keys, chambers,
                                                          smooth, free_space, blank, glass, plane, sizes);
}

std::vector<math::Profile> MapPasses::sum_profiles(const Words& keys, const Chambers& chambers,
                                                   const RawArray& covers, math::WallSizes sizes) const {
  return sum_items<math::Profile, math::sum_profiles>(device, {"glands", "sum_profiles"}, each_pixel(plane),
                                                      chambers.size(), keys, chambers, covers, plane, sizes);
}

void MapPasses::paint_walls(const Words& keys, const Chambers& chambers, const RawArray& smooth,
                            const RawArray& painted, math::WallSizes sizes) const {
  SCLPP_RUN_ITEMS(device, "glands", paint_walls, as_list(plane), keys, chambers, smooth, painted, sizes);
}

void MapPasses::mark_glands(const RawArray& painted, const Words& keys, const Chambers& chambers,
                            const RawArray& described, const Words& glands, const Words& lumina) const {
  SCLPP_RUN_ITEMS(device, "glands", mark_glands, each_word(plane), painted, keys, chambers, described, glands,
                  lumina, plane);
}

}  // namespace sclpp::passes
