#include "gpu/svm.hpp"

#include <fmt/core.h>

#include <bit>

namespace sclpp::gpu {

SvmShape svm_shape(std::size_t classes) {
  for (const std::uint32_t padded : {3, 4, 6, 9, 12, 16}) {
    if (classes <= padded) return {padded, (math::svm_pairs_below(padded) + 3) / 4 * 4};
  }
  return {0, 48};
}

void svm_scores(const Device& device, Launcher& launcher, const passes::SvmTables& tables,
                const Array<float>& values, std::uint32_t rows, const Array<std::uint32_t>& scores) {
  const math::SvmLayout& layout = tables.layout;
  const SvmShape shape = svm_shape(layout.classes);
  const std::string variant = fmt::format("-DCLASSES={} -DBLOCK={}", shape.classes, shape.block);
  const KernelName kernel{"svm", "svm_scores", variant};
  const std::size_t wanted_group = shape.block > 64 ? 256 : 128;
  const std::size_t group = std::bit_floor(std::min(wanted_group, launcher.largest_group(kernel)));
  const std::size_t lines = std::max<std::size_t>(group, 8);
  std::uint32_t chunk = std::clamp<std::size_t>(std::bit_ceil(layout.features), 8, 32);
  const auto local_bytes = [&] { return (chunk * shape.block + lines * (chunk + 1)) * sizeof(float); };
  while (chunk > 8 && local_bytes() >= launcher.local_memory()) chunk /= 2;

  std::size_t groups = divide_up(rows, group);
  Array<float> workspace;
  if (shape.classes == 0) {
    const std::size_t cells = group * (layout.blocks * layout.block + 2 * layout.classes);
    groups = std::clamp<std::size_t>(tables.workspace_bytes / (cells * sizeof(float)), 1,
                                     std::min(groups, 4 * launcher.compute_units()));
    workspace = {device, groups * cells};
  }
  launcher.launch(kernel, {groups, 1, group, local_bytes()}, values, tables.features, tables.weights,
                  tables.biases, tables.starts, workspace, scores, layout, rows, chunk);
}

}  // namespace sclpp::gpu
