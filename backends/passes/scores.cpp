// Each pass is one formula of math/ for each row, so its two forms stand side by side.
#include "sclpp/passes/scores.hpp"

#include "backend.hpp"
#include "gpu/launcher.hpp"
#include "gpu/voxel_variant.hpp"
#include "math/ecoc_decode.h"
#include "sclpp/parallel.hpp"

namespace sclpp::passes {
namespace {

constexpr std::size_t group_size = 128;
constexpr std::size_t block_rows = 1024;

}  // namespace

Array<std::uint32_t> ecoc_scores(const Device& device, const EcocColumns& columns, const EcocTables& tables,
                                 const Array<float>& values, std::uint32_t rows) {
  const math::EcocLayout layout = tables.layout;
  const auto count = static_cast<std::uint32_t>(columns.columns.size());
  Array<std::uint32_t> scores(device, std::size_t{rows} * layout.classes);
  if (gpu::Launcher* launcher = device.backend().launcher()) {
    const Array<std::uint32_t> found(device, std::size_t{rows} * count);
    launcher->launch_items({"scores", "ecoc_find_rows"}, found.size(), 1, group_size, values, columns.columns,
                           columns.thresholds, found, rows, columns.features, count);
    launcher->launch_items({"scores", "ecoc_scores"}, rows, layout.classes, group_size, found, tables.rows,
                           tables.losses, scores, layout, rows, count);
    return scores;
  }
  const auto* table = static_cast<const math::u32x4*>(tables.rows.handle());
  parallel_blocks(rows, block_rows, device.threads(), [&](std::size_t begin, std::size_t end, int) {
    std::vector<std::uint32_t> found(count);
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t column = 0; column < count; ++column) {
        found[column] = math::ecoc_row_of(columns.columns.data()[column], columns.thresholds.data(),
                                          values.data() + row * columns.features);
      }
      for (std::uint32_t own = 0; own < layout.classes; ++own) {
        scores.data()[row * layout.classes + own] = math::ecoc_score(math::ecoc_loss(
            table, tables.losses.data(), layout, math::EcocRow{found.data(), count}, own, 0xFFFFFFFF));
      }
    }
  });
  return scores;
}

void best_labels(const Device& device, const Array<std::uint32_t>& scores,
                 const Array<std::uint8_t>& label_of_class, const RawArray& labels,
                 std::uint64_t first_label) {
  const auto classes = static_cast<std::uint32_t>(label_of_class.size());
  const auto rows = static_cast<std::uint32_t>(scores.size() / classes);
  if (gpu::Launcher* launcher = device.backend().launcher()) {
    return launcher->launch_items({"scores", "best_labels"}, rows, 1, group_size, scores, label_of_class,
                                  labels, first_label, rows, classes);
  }
  std::uint8_t* target = static_cast<std::uint8_t*>(labels.handle()) + first_label;
  parallel_blocks(rows, 16 * block_rows, device.threads(), [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t row = begin; row < end; ++row)
      target[row] = label_of_class.data()[math::best_class(scores.data() + row * classes, classes)];
  });
}

void score_shares(const Device& device, const Array<std::uint32_t>& scores, std::uint32_t classes,
                  const Array<float>& shares, std::uint32_t first_row) {
  const auto rows = static_cast<std::uint32_t>(scores.size() / classes);
  if (gpu::Launcher* launcher = device.backend().launcher()) {
    const gpu::KernelName kernel{"scores", "score_shares"};
    const std::size_t group = std::min(group_size, launcher->largest_group(kernel));
    return launcher->launch(kernel, {gpu::divide_up(rows, group), 1, group, group * sizeof(float)}, scores,
                            shares, first_row, rows, classes);
  }
  parallel_blocks(rows, 16 * block_rows, device.threads(), [&](std::size_t begin, std::size_t end, int) {
    const std::uint32_t* source = scores.data();
    float* target = shares.data() + std::size_t{first_row} * classes;
    const auto write = [&](auto known_classes) {
      for (std::size_t cell = begin * known_classes; cell < end * known_classes; cell += known_classes)
        math::write_shares(source + cell, known_classes, target + cell);
    };
    // Four make one vector.
    classes == 4 ? write(std::integral_constant<std::uint32_t, 4>()) : write(classes);
  });
}

Array<float> voxel_rows(const Device& device, const Slab& slab, const math::VoxelAxes& axes,
                        std::uint64_t begin, std::uint32_t count) {
  Array<float> rows(device, std::size_t{count} * math::VOXEL_FEATURES);
  const std::uint64_t first =
      std::uint64_t{slab.extent.first_voxel_slice} * slab.extent.width * slab.extent.height;
  if (gpu::Launcher* launcher = device.backend().launcher()) {
    launcher->launch_items({"voxel_rows", "voxel_rows", gpu::voxel_variant(slab.type)}, count, 1, group_size,
                           slab.voxels, rows, first, begin, axes, count);
    return rows;
  }
  visit_type(slab.type, [&]<class Voxel>(Voxel) {
    parallel_blocks(count, block_rows, device.threads(), [&](std::size_t from, std::size_t to, int) {
      for (std::size_t row = from; row < to; ++row) {
        math::write_voxel_row(static_cast<const Voxel*>(slab.voxels.handle()), first, begin + row, &axes,
                              rows.data() + row * math::VOXEL_FEATURES);
      }
    });
  });
  return rows;
}

}  // namespace sclpp::passes
