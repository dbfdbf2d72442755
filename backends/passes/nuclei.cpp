#include "sclpp/passes/nuclei.hpp"

#include "nuclei.cl"
#include "openmp/ascent.hpp"
#include "openmp/stain.hpp"
#include "passes/sum_items.hpp"

namespace sclpp::passes {

std::size_t most_pixels_at_once(const Device& device) {
  // A chequered mask needs 10 bytes a pixel for its runs.
  const MemoryLimits limits = device.backend().limits();
  return std::min(limits.total / 20, limits.largest_array / 10);
}

void convert_to_hsv(const Device& device, math::Plane plane, const RawArray& rgb, std::uint64_t stride,
                    const RawArray& hsv) {
  SCLPP_RUN_ITEMS(device, "nuclei", convert_to_hsv, {plane.width, plane.height}, rgb, hsv, stride, plane);
}

void stain_density(const Device& device, math::Plane plane, const RawArray& rgb, std::uint64_t stride,
                   math::HsvGate gate, const RawArray& density) {
  run_items_or(openmp::stain_density, device, {"nuclei", "stain_density"}, {plane.width, plane.height}, rgb,
               density, stride, plane, gate);
}

void gather_patches(const Device& device, const RawArray& rgb, std::uint64_t stride, const Patches& patches,
                    math::Sheet sheet, const RawArray& gathered) {
  const Items each_pixel{sheet.width, sheet.slot_height * static_cast<std::uint32_t>(patches.size())};
  SCLPP_RUN_ITEMS(device, "nuclei", gather_patches, each_pixel, rgb, patches, gathered, stride, sheet);
}

std::vector<math::PatchCounts> count_patches(const Device& device, const RawArray& rgb, std::uint64_t stride,
                                             const RawArray& density, const Patches& patches,
                                             math::Sheet sheet) {
  const auto half_of = [sheet](std::uint32_t side) { return (side + 1) / 2 - sheet.border; };
  const std::uint32_t rows = half_of(sheet.slot_height);
  const Items items{half_of(sheet.width), rows * static_cast<std::uint32_t>(patches.size())};
  return sum_items<math::PatchCounts, math::count_patches>(
      device, {"nuclei", "count_patches"}, items, patches.size(), rgb, density, patches, stride, sheet, rows);
}

void average_cells(const Device& device, math::Plane plane, const RawArray& density, math::StainLevels levels,
                   const RawArray& cells) {
  const math::Plane grid = cells_of(plane);
  run_items_or(openmp::average_cells, device, {"nuclei", "average_cells"}, {grid.width, grid.height}, density,
               cells, plane, levels);
}

void cell_thresholds(const Device& device, math::Plane plane, const RawArray& cells, const RawArray& means,
                     math::StainLevels levels, std::uint32_t radius, const RawArray& thresholds) {
  const math::Plane grid = cells_of(plane);
  run_items_or(openmp::cell_thresholds, device, {"nuclei", "cell_thresholds"}, {grid.width, grid.height},
               cells, means, thresholds, grid, levels, radius);
}

void apply_thresholds(const Device& device, math::Plane plane, const RawArray& density,
                      const RawArray& thresholds, const Words& mask) {
  run_items_or(openmp::apply_thresholds, device, {"nuclei", "apply_thresholds"},
               {plane.words * 4, plane.height}, density, thresholds, mask, plane);
}

void find_steps(const Device& device, math::Plane plane, const RawArray& relief, std::uint32_t radius,
                std::uint32_t level, const RawArray& steps, const Words& centres) {
  if (gpu::Launcher* launcher = device.backend().launcher()) launcher->fill(centres, 0);
  run_items_or(openmp::find_steps, device, {"nuclei", "find_steps"}, {plane.width, plane.height}, relief,
               steps, centres, plane, radius, level);
}

void follow_steps(const Device& device, math::Plane plane, const RawArray& steps, const Words& centres,
                  const Numbering& numbers, std::uint32_t reach, const RawArray& labels) {
  run_items_or(openmp::follow_steps, device, {"nuclei", "follow_steps"}, {plane.width, plane.height}, steps,
               centres, numbers.rows, numbers.words, labels, plane, reach);
}

Array<math::NucleusSums> sum_nuclei(const Device& device, math::Plane plane, const RawArray& labels,
                                    const Words& centres, const Numbering& numbers, const RawArray& density,
                                    const RawArray& thresholds) {
  if (numbers.count == 0) return {};
  Array<math::NucleusSums> nuclei(device, numbers.count);
  SCLPP_RUN_ITEMS(device, "nuclei", start_sums, {plane.words, plane.height}, centres, numbers.rows,
                  numbers.words, nuclei, plane);
  constexpr std::uint32_t rows = 32;
  run_items_or(openmp::sum_pixels, device, {"nuclei", "sum_pixels"},
               {plane.width, (plane.height + rows - 1) / rows}, labels, density, thresholds, nuclei, plane,
               rows);
  return nuclei;
}

Array<math::NucleusSums> drop_specks(const Device& device, math::Plane plane, const RawArray& labels,
                                     const Array<math::NucleusSums>& nuclei, math::SpeckRule rule) {
  const auto count = static_cast<std::uint32_t>(nuclei.size());
  if (count == 0) return {};
  const Words kept_before(device, count + std::size_t{1});
  SCLPP_RUN_ITEMS(device, "nuclei", mark_kept, {count}, nuclei, kept_before, rule);
  Array<math::NucleusSums> kept(device, running_totals(device, kept_before));
  const Words renamed(device, kept_before.size());
  SCLPP_RUN_ITEMS(device, "nuclei", gather_kept, {count}, nuclei, kept_before, kept, renamed);
  passes::rename_labels(device, plane, labels, renamed);
  return kept;
}

void rename_labels(const Device& device, math::Plane plane, const RawArray& labels, const Words& renamed) {
  SCLPP_RUN_ITEMS(device, "nuclei", rename_labels, {plane.width * plane.height}, labels, renamed);
}

Array<math::LabelRun> list_label_runs(const Device& device, math::Plane plane, const RawArray& labels) {
  gpu::Launcher* launcher = device.backend().launcher();
  if (launcher == nullptr) return openmp::list_label_runs(device, on_cpu(labels), plane);
  const Words starts(device, std::size_t{plane.words} * plane.height);
  launch_items(*launcher, {"nuclei", "mark_label_starts"}, {plane.words * 4, plane.height}, labels, starts,
               plane);
  const Numbering numbers = number_bits(device, plane, starts);
  if (numbers.count == 0) return {};
  Array<math::LabelRun> runs(device, numbers.count);
  launch_items(*launcher, {"nuclei", "list_label_runs"}, {plane.words, plane.height}, labels, starts,
               numbers.rows, numbers.words, runs, plane);
  return runs;
}

}  // namespace sclpp::passes
