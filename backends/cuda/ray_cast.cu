#include "cuda/kernel_table.hpp"
#include "math/portable.h"

using namespace sclpp::math;

#include "ray_cast.cl"

sclpp::cuda::KernelTable sclpp::cuda::ray_cast_kernels() {
  return {{"mark_mixed_bricks", "", mark_mixed_bricks}, {"cast_rays", "", cast_rays}};
}
