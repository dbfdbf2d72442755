#pragma once

#include "sclpp/passes/ecoc.hpp"

namespace sclpp::openmp {

void ecoc_volume(int threads, const passes::Slab& slab, const passes::VoxelRows& voxel_rows,
                 const passes::EcocTables& tables);

}  // namespace sclpp::openmp
