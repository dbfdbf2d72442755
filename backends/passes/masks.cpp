#include "sclpp/passes/masks.hpp"

#include <numeric>

#include "masks.cl"
#include "openmp/distance_transform.hpp"
#include "passes/items.hpp"

namespace sclpp::passes {

std::uint32_t running_totals(const Device& device, const Words& values) {
  const auto count = static_cast<std::uint32_t>(values.size() - 1);
  if (gpu::Launcher* launcher = device.backend().launcher()) {
    const gpu::KernelName kernel{"masks", "running_totals"};
    const std::size_t group = std::min(launcher->largest_group(kernel), std::size_t{1024});
    launcher->launch(kernel, {1, 1, group, group * sizeof(std::uint32_t)}, values, count);
  } else {
    values.data()[count] = 0;
    std::exclusive_scan(values.data(), values.data() + count + 1, values.data(), 0U);
  }
  std::uint32_t total = 0;
  values.read({&total, 1}, count);
  return total;
}

Numbering number_bits(const Device& device, math::Plane plane, const Words& mask) {
  Numbering numbering{{device, plane.height + std::size_t{1}}, {device, mask.size()}};
  const Items each_row{.columns = plane.height, .grain = 1024 / plane.words + 1};
  SCLPP_RUN_ITEMS(device, "masks", count_along_rows, each_row, mask, numbering.rows, numbering.words, plane);
  numbering.count = running_totals(device, numbering.rows);
  return numbering;
}

void pack_mask(const Device& device, math::Plane plane, const RawArray& pixels, std::uint32_t threshold,
               const Words& mask) {
  SCLPP_RUN_ITEMS(device, "masks", pack_mask, {plane.words, plane.height}, pixels, mask, plane, threshold);
}

void unpack_mask(const Device& device, math::Plane plane, const Words& mask, const RawArray& pixels) {
  SCLPP_RUN_ITEMS(device, "masks", unpack_mask, {plane.width, plane.height}, mask, pixels, plane);
}

void distance_transform(const Device& device, math::Plane plane, const Words& mask, std::uint32_t reach,
                        const RawArray& distances) {
  if (gpu::Launcher* launcher = device.backend().launcher()) {
    const Words gaps(device, mask.size() * 8);
    launch_items(*launcher, {"masks", "row_gaps"}, {plane.words * 8, plane.height}, mask, gaps, plane, reach);
    launch_items(*launcher, {"masks", "column_distances"}, {(plane.width + 3) / 4, plane.height}, gaps,
                 distances, plane);
  } else {
    openmp::distance_transform(device.threads(), mask.data(), on_cpu(distances), plane, reach);
  }
}

}  // namespace sclpp::passes
