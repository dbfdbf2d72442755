#pragma once

#include <vector>

#include "math/ascent.h"
#include "math/patches.h"
#include "math/stain.h"
#include "sclpp/passes/masks.hpp"

/// The kernels of kernels_cl/nuclei.cl. `plane` is always that of the pixels.
namespace sclpp::passes {

constexpr math::Plane cells_of(math::Plane plane) {
  return plane_of((plane.width + CELL - 1) / CELL, (plane.height + CELL - 1) / CELL);
}

/// How many pixels the device has the memory to take through all of the stages.
std::size_t most_pixels_at_once(const Device& device);

void convert_to_hsv(const Device& device, math::Plane plane, const RawArray& rgb, std::uint64_t stride,
                    const RawArray& hsv);
void stain_density(const Device& device, math::Plane plane, const RawArray& rgb, std::uint64_t stride,
                   math::HsvGate gate, const RawArray& density);

using Patches = Array<math::Patch>;
void gather_patches(const Device& device, const RawArray& rgb, std::uint64_t stride, const Patches& patches,
                    math::Sheet sheet, const RawArray& gathered);
/// Waits for the counts of each patch of a sheet, whose RGB has this `stride`.
std::vector<math::PatchCounts> count_patches(const Device& device, const RawArray& rgb, std::uint64_t stride,
                                             const RawArray& density, const Patches& patches,
                                             math::Sheet sheet);

void average_cells(const Device& device, math::Plane plane, const RawArray& density, math::StainLevels levels,
                   const RawArray& cells);
void cell_thresholds(const Device& device, math::Plane plane, const RawArray& cells, const RawArray& means,
                     math::StainLevels levels, std::uint32_t radius, const RawArray& thresholds);
void apply_thresholds(const Device& device, math::Plane plane, const RawArray& density,
                      const RawArray& thresholds, const Words& mask);

void find_steps(const Device& device, math::Plane plane, const RawArray& relief, std::uint32_t radius,
                std::uint32_t level, const RawArray& steps, const Words& centres);
void follow_steps(const Device& device, math::Plane plane, const RawArray& steps, const Words& centres,
                  const Numbering& numbers, std::uint32_t reach, const RawArray& labels);

Array<math::NucleusSums> sum_nuclei(const Device& device, math::Plane plane, const RawArray& labels,
                                    const Words& centres, const Numbering& numbers, const RawArray& density,
                                    const RawArray& thresholds);
/// Returns the nuclei that are left, and renames the labels to match.
Array<math::NucleusSums> drop_specks(const Device& device, math::Plane plane, const RawArray& labels,
                                     const Array<math::NucleusSums>& nuclei, math::SpeckRule rule);
/// `renamed` has the new label of each old one, and of 0.
void rename_labels(const Device& device, math::Plane plane, const RawArray& labels, const Words& renamed);
/// The runs of all labels but 0, in raster order.
Array<math::LabelRun> list_label_runs(const Device& device, math::Plane plane, const RawArray& labels);

}  // namespace sclpp::passes
