#include "cuda/kernel_table.hpp"
#include "math/portable.h"

using namespace sclpp::math;

#include "angles.cl"
#include "clusters.cl"
#include "knn_filter.cl"
#include "pca.cl"
#include "spectra.cl"

sclpp::cuda::KernelTable sclpp::cuda::cube_kernels() {
  return {{"guide_range", "", guide_range},
          {"scale_guide", "", scale_guide},
          {"knn_filter", "", knn_filter},
          {"pilot_means", "-DWIDTH=1", pilot_means},
          {"sum_products", "-DWIDTH=1", sum_products},
          {"sum_parts", "-DWIDTH=1", sum_parts},
          {"project", "-DWIDTH=1", project<1>},
          {"project", "-DWIDTH=4", project<4>},
          {"project_and_sum", "-DWIDTH=1", project_and_sum},
          {"prepare_spectra", "", prepare_spectra},
          {"unit_references", "-DSTRETCHES=0", unit_references},
          {"spectral_angles", "-DSTRETCHES=0", spectral_angles<false>},
          {"spectral_angles", "-DSTRETCHES=1", spectral_angles<true>},
          {"assign_clusters", "", assign_clusters},
          {"list_members", "", list_members},
          {"pack_members", "", pack_members},
          {"move_members", "", move_members},
          {"sum_packed_sides", "", sum_packed_sides},
          {"sum_sides", "", sum_sides}};
}
