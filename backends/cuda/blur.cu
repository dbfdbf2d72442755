// The portable kernels are bound by memory or by arithmetic that CUDA does no faster, so their text is
// included.
#include "cuda/kernel_table.hpp"
#include "math/portable.h"

using namespace sclpp::math;

#include "blur.cl"
#include "blur_binomial.cl"
#include "blur_tile.cl"

#define TILE_KERNEL(Sample, Radius) \
  { "blur_tile", "-DSample=" #Sample " -DRadius=" #Radius, blur_tile<Sample, Radius> }
#define KERNELS_OF(Sample)                                                               \
  {"blur_down", "-DSample=" #Sample, blur_down<Sample>},                                 \
      {"blur_across", "-DSample=" #Sample, blur_across<Sample>}, TILE_KERNEL(Sample, 1), \
      TILE_KERNEL(Sample, 3), TILE_KERNEL(Sample, 6), TILE_KERNEL(Sample, 9)

sclpp::cuda::KernelTable sclpp::cuda::blur_kernels() {
  return {{"blur_binomial", "-DSample=u8", blur_binomial},
          KERNELS_OF(u8),
          TILE_KERNEL(u8, 12),
          TILE_KERNEL(u8, 15),
          KERNELS_OF(u16),
          KERNELS_OF(f32)};
}
