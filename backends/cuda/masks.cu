#include "cuda/kernel_table.hpp"

// An item of a list has no use for its y.
#pragma nv_diag_suppress declared_but_not_referenced
#include "masks.cl"

sclpp::cuda::KernelTable sclpp::cuda::masks_kernels() {
  using namespace sclpp::math;
  return {
      {"pack_mask", "", pack_mask},
      {"unpack_mask", "", unpack_mask},
      {"count_along_rows", "", count_along_rows},
      {"running_totals", "", running_totals},
      {"row_gaps", "", row_gaps},
      {"column_distances", "", column_distances},
  };
}
