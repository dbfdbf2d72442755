#include "sclpp/passes/ecoc.hpp"

#include "backend.hpp"
#include "gpu/ecoc_volume.hpp"
#include "openmp/ecoc_volume.hpp"

namespace sclpp::passes {

void ecoc_volume(const Device& device, const Slab& slab, const VoxelRows& voxel_rows,
                 const EcocTables& tables) {
  if (gpu::Launcher* launcher = device.backend().launcher()) {
    gpu::ecoc_volume(*launcher, slab, voxel_rows, tables);
  } else {
    openmp::ecoc_volume(device.threads(), slab, voxel_rows, tables);
  }
}

}  // namespace sclpp::passes
