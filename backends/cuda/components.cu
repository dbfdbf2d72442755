#include "cuda/kernel_table.hpp"

// An item of a list has no use for its y.
#pragma nv_diag_suppress declared_but_not_referenced
#include "components.cl"

sclpp::cuda::KernelTable sclpp::cuda::components_kernels() {
  using namespace sclpp::math;
  return {
      {"mark_run_starts", "", mark_run_starts},
      {"list_runs", "", list_runs},
      {"join_runs", "", join_runs},
      {"bound_components", "", bound_components},
      {"fill_enclosed", "", fill_enclosed},
      {"mark_roots", "", mark_roots},
      {"label_components", "", label_components},
  };
}
