#pragma once

#include "math/stain.h"
#include "openmp/bit_rows.hpp"

/// Each does the work of the kernel of its name in kernels_cl/nuclei.cl.
namespace sclpp::openmp {

void stain_density(int threads, const u8* rgb, u8* density, u64 stride, Plane plane, math::HsvGate gate);
void average_cells(int threads, const u8* density, u8* cells, Plane plane, math::StainLevels levels);
void cell_thresholds(int threads, const u8* cells, const u8* means, u8* thresholds, Plane grid,
                     math::StainLevels levels, u32 radius);
void apply_thresholds(int threads, const u8* density, const u8* thresholds, u32* mask, Plane plane);

}  // namespace sclpp::openmp
