#pragma once

#include <span>
#include <vector>

#include "passes/items.hpp"
#include "sclpp/passes/sums.hpp"

namespace sclpp::passes {

/// Runs a kernel that ADDs to its first argument, `count` structs of words, and waits for those.
template <class Sums, auto Kernel, class... Arguments>
std::vector<Sums> sum_items(const Device& device, const gpu::KernelName& kernel, Items items,
                            std::size_t count, const Arguments&... arguments) {
  if (gpu::Launcher* launcher = device.backend().launcher()) {
    const Array<Sums> sums(device, count);
    sums.set_to_zero();
    launch_items(*launcher, kernel, items, sums, arguments...);
    return sums.read();
  }
  std::vector<std::vector<Sums>> parts(device.threads());
  openmp::parallel_bands(items.rows, 32, device.threads(),
                         [&](std::uint32_t begin, std::uint32_t end, int worker) {
                           parts[worker].resize(count);
                           [begin, end, columns = items.columns](auto... local) {
                             for (std::uint32_t y = begin; y < end; ++y) {
                               for (std::uint32_t x = 0; x < columns; ++x) Kernel(local..., x, y);
                             }
                           }(parts[worker].data(), on_cpu(arguments)...);
                         });
  std::erase_if(parts, [](const std::vector<Sums>& part) { return part.empty(); });
  parallel_blocks(count, 16384 / sizeof(Sums), device.threads(),
                  [&](std::size_t begin, std::size_t end, int) {
                    for (const std::vector<Sums>& part : std::span(parts).subspan(1)) {
                      for (std::size_t index = begin; index < end; ++index)
                        add_sums(parts[0][index], part[index]);
                    }
                  });
  return std::move(parts[0]);
}

}  // namespace sclpp::passes
