#include "gpu/ecoc_volume.hpp"

#include "gpu/voxel_variant.hpp"

namespace sclpp::gpu {

void ecoc_volume(Launcher& launcher, const passes::Slab& slab, const passes::VoxelRows& voxel_rows,
                 const passes::EcocTables& tables) {
  const std::size_t plane = std::size_t{slab.extent.width} * slab.extent.height;
  const std::size_t slices = slab.extent.end - slab.extent.begin;
  // Long runs guess better; short ones keep a small volume from leaving the device idle.
  const std::size_t filling = plane * slices / (launcher.compute_units() * 8192);
  const auto run =
      static_cast<std::uint32_t>(std::max(std::clamp<std::size_t>(filling, 2, 16), divide_up(slices, 65535)));
  launcher.launch_items({"ecoc_volume", "ecoc_volume", voxel_variant(slab.type)}, plane,
                        divide_up(slices, run), 128, slab.voxels, slab.labels, voxel_rows.row_of, tables.rows,
                        tables.losses, tables.label_of_class, slab.extent, voxel_rows.scale, tables.layout,
                        run);
}

}  // namespace sclpp::gpu
