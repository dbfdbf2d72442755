#pragma once

#include "math/ascent.h"
#include "openmp/bit_rows.hpp"
#include "sclpp/array.hpp"

/// Each does the work of the kernel of its name in kernels_cl/nuclei.cl.
namespace sclpp::openmp {

void find_steps(int threads, const u16* relief, u16* steps, u32* centres, Plane plane, u32 radius, u32 level);
void follow_steps(int threads, const u16* steps, const u32* centres, const u32* rows, const u32* words,
                  u32* labels, Plane plane, u32 reach);
void sum_pixels(int threads, const u32* labels, const u8* density, const u8* thresholds,
                math::NucleusSums* nuclei, Plane plane, u32 rows);
Array<math::LabelRun> list_label_runs(const Device& device, const u32* labels, Plane plane);

}  // namespace sclpp::openmp
