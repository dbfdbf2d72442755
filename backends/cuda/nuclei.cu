#include "cuda/kernel_table.hpp"

// An item of a list has no use for its y.
#pragma nv_diag_suppress declared_but_not_referenced
#include "nuclei.cl"

sclpp::cuda::KernelTable sclpp::cuda::nuclei_kernels() {
  using namespace sclpp::math;
  return {
      {"convert_to_hsv", "", convert_to_hsv},
      {"gather_patches", "", gather_patches},
      {"count_patches", "", count_patches},
      {"start_sums", "", start_sums},
      {"mark_kept", "", mark_kept},
      {"gather_kept", "", gather_kept},
      {"rename_labels", "", rename_labels},
      {"stain_density", "", stain_density},
      {"average_cells", "", average_cells},
      {"cell_thresholds", "", cell_thresholds},
      {"apply_thresholds", "", apply_thresholds},
      {"find_steps", "", find_steps},
      {"follow_steps", "", follow_steps},
      {"sum_pixels", "", sum_pixels},
      {"mark_label_starts", "", mark_label_starts},
      {"list_label_runs", "", list_label_runs},
  };
}
