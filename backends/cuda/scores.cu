#include "cuda/kernel_table.hpp"
#include "math/portable.h"

using namespace sclpp::math;

#include "scores.cl"
#include "voxel_rows.cl"

sclpp::cuda::KernelTable sclpp::cuda::scores_kernels() {
  return {{"ecoc_find_rows", "", ecoc_find_rows},
          {"ecoc_scores", "", ecoc_scores},
          {"score_shares", "", score_shares},
          {"best_labels", "", best_labels},
          {"voxel_rows", "-DVoxel=u8", voxel_rows<u8>},
          {"voxel_rows", "-DVoxel=i8", voxel_rows<i8>},
          {"voxel_rows", "-DVoxel=u16", voxel_rows<u16>},
          {"voxel_rows", "-DVoxel=i16", voxel_rows<i16>},
          {"voxel_rows", "-DVoxel=f32", voxel_rows<f32>}};
}
