#include "backend.hpp"
#include "gpu/cube.hpp"
#include "gpu/launcher.hpp"
#include "gpu/sum_parts.hpp"

namespace sclpp::gpu {
namespace {

/// A group for each part.
Grid grid_of(Launcher& launcher, const KernelName& kernel, const passes::ClusterMembers& members,
             std::size_t wanted_group) {
  return {members.counts.size(), 1, std::min(wanted_group, launcher.largest_group(kernel))};
}

}  // namespace

void assign_clusters(const Device& device, const passes::Spectra& spectra, const Array<std::uint8_t>& links,
                     const Array<float>& centres, const Array<std::uint8_t>& clusters) {
  device.backend().launcher()->launch_items({"clusters", "assign_clusters"}, spectra.pixels, 1, 128,
                                            spectra.values, links, centres, clusters, spectra.pixels,
                                            spectra.bands);
}

void list_members(const Device& device, const passes::Spectra& spectra, const Array<std::uint8_t>& clusters,
                  std::uint32_t cluster, const passes::ClusterMembers& members) {
  Launcher& launcher = *device.backend().launcher();
  const KernelName list{"clusters", "list_members"};
  Grid grid = grid_of(launcher, list, members, std::max(32U, members.part / 16));
  grid.local_bytes = grid.group_size * sizeof(std::uint32_t);
  launcher.launch(list, grid, clusters, members.places, members.counts, spectra.pixels, members.part,
                  cluster);
  if (!members.are_packed()) return;
  const KernelName pack{"clusters", "pack_members"};
  launcher.launch(pack, grid_of(launcher, pack, members, 256), spectra.values, members.places, members.counts,
                  members.packed, spectra.bands);
}

std::vector<double> sum_sides(const Device& device, const passes::Spectra& spectra,
                              const passes::ClusterMembers& members, std::span<const float> centres) {
  Launcher& launcher = *device.backend().launcher();
  const std::uint32_t length = 2 * math::cluster_sums_per_side(spectra.bands);
  const Array<float> parts(device, members.counts.size() * length);
  if (members.are_packed()) {
    const KernelName kernel{"clusters", "sum_packed_sides"};
    Grid grid = grid_of(launcher, kernel, members, math::PACKED_LANES);
    grid.groups_y = divide_up(spectra.bands, math::SPECTRUM_LANES);
    math::PackedCentres given{};
    std::ranges::copy(centres, given.values);
    launcher.launch(kernel, grid, members.packed, members.counts, members.sides, parts, given, spectra.bands);
  } else {
    const KernelName kernel{"clusters", "sum_sides"};
    Grid grid = grid_of(launcher, kernel, members, spectra.bands > 64 ? 256 : 128);
    grid.local_bytes = divide_up(grid.group_size, math::SPECTRUM_LANES) * math::SHARED_SUMS * sizeof(float);
    launcher.launch(kernel, grid, spectra.values, Array<float>(device, centres), members.places,
                    members.counts, members.sides, parts, spectra.bands);
  }
  return total_of_parts(device, parts, length);
}

void move_members(const Device& device, const passes::ClusterMembers& members,
                  const Array<std::uint8_t>& clusters, std::uint32_t cluster) {
  Launcher& launcher = *device.backend().launcher();
  const KernelName kernel{"clusters", "move_members"};
  launcher.launch(kernel, grid_of(launcher, kernel, members, std::max(64U, members.part / 16)),
                  members.places, members.counts, members.sides, clusters, members.part, cluster);
}

}  // namespace sclpp::gpu
