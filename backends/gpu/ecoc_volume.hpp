#pragma once

#include "gpu/launcher.hpp"
#include "sclpp/passes/ecoc.hpp"

namespace sclpp::gpu {

void ecoc_volume(Launcher& launcher, const passes::Slab& slab, const passes::VoxelRows& voxel_rows,
                 const passes::EcocTables& tables);

}  // namespace sclpp::gpu
