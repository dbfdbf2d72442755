#pragma once

#include <cstdint>

#include "math/ecoc_row.h"
#include "math/voxel_row.h"
#include "sclpp/passes/ecoc.hpp"

/// Passes on rows of features.
namespace sclpp::passes {

/// How a table's rows find their rows in EcocTables; see math/ecoc_row.h.
struct EcocColumns {
  std::uint32_t features = 0;
  Array<math::EcocColumn> columns;
  Array<float> thresholds;
};

/// A score for each class of each row.
Array<std::uint32_t> ecoc_scores(const Device& device, const EcocColumns& columns, const EcocTables& tables,
                                 const Array<float>& values, std::uint32_t rows);

/// Writes the label of each row's best class, from `labels[first_label]` on.
void best_labels(const Device& device, const Array<std::uint32_t>& scores,
                 const Array<std::uint8_t>& label_of_class, const RawArray& labels,
                 std::uint64_t first_label);

/// Writes the probabilities of each row, from row `first_row` of `shares` on.
void score_shares(const Device& device, const Array<std::uint32_t>& scores, std::uint32_t classes,
                  const Array<float>& shares, std::uint32_t first_row);

/// The features of `count` voxels of a slab, from voxel `begin` of the volume.
Array<float> voxel_rows(const Device& device, const Slab& slab, const math::VoxelAxes& axes,
                        std::uint64_t begin, std::uint32_t count);

}  // namespace sclpp::passes
