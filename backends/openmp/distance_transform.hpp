#pragma once

#include "openmp/bit_rows.hpp"

namespace sclpp::openmp {

void distance_transform(int threads, const u32* mask, u16* distances, Plane plane, u32 reach);

}  // namespace sclpp::openmp
