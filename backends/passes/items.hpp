#pragma once

#include <type_traits>

#include "backend.hpp"
#include "gpu/launcher.hpp"
#include "openmp/bands.hpp"

namespace sclpp::passes {

/// The items of a kernel written with kernels_cl/items.h. There are fewer than 2^31.
struct Items {
  std::uint32_t columns = 0;
  std::uint32_t rows = 1;
  /// So many are worth a thread of the CPU.
  std::uint32_t grain = 1024;
};

template <class... Arguments>
void launch_items(gpu::Launcher& launcher, const gpu::KernelName& kernel, Items items,
                  const Arguments&... arguments) {
  const std::uint32_t count = items.columns * items.rows;
  // Small groups spread a short list over the device.
  launcher.launch_items(kernel, count, 1, count < 65536 ? 32 : 256, arguments..., items.columns, count);
}

/// Becomes whichever pointer a function asks for.
struct Address {
  void* memory;

  template <class T>
  operator T*() const {
    return static_cast<T*>(memory);
  }
};

template <class T>
auto on_cpu(const T& argument) {
  if constexpr (std::is_base_of_v<RawArray, T>) {
    return Address{argument.handle()};
  } else {
    return argument;
  }
}

template <class T>
void check_device(const Device& device, const T& argument) {
  if constexpr (std::is_base_of_v<RawArray, T>) argument.check_device(device);
}

template <auto Kernel, class... Arguments>
void loop_over_items(int threads, Items items, Arguments... arguments) {
  const std::size_t count = std::size_t{items.columns} * items.rows;
  const std::size_t block =
      std::max<std::size_t>(count / (4 * static_cast<std::size_t>(threads)), std::size_t{4} * items.grain);
  openmp::parallel_bands(count, block, threads, [&](std::size_t begin, std::size_t end, int) {
    [](std::uint32_t first, std::uint32_t last, std::uint32_t columns, Arguments... local) {
      for (std::uint32_t y = first / columns, x = first % columns; first < last; ++y, x = 0) {
        const std::uint32_t stop = std::min(columns, x + last - first);
        for (first += stop - x; x < stop; ++x) Kernel(local..., x, y);
      }
    }(begin, end, items.columns, arguments...);
  });
}

/// On a GPU by its name, and on the CPU as the function `Kernel`.
template <auto Kernel, class... Arguments>
void run_items(const Device& device, const gpu::KernelName& kernel, Items items,
               const Arguments&... arguments) {
  (check_device(device, arguments), ...);
  if (gpu::Launcher* launcher = device.backend().launcher()) {
    launch_items(*launcher, kernel, items, arguments...);
  } else {
    loop_over_items<Kernel>(device.threads(), items, on_cpu(arguments)...);
  }
}

/// The same, for a kernel whose work the CPU does with `whole(threads, arguments...)`.
template <class Whole, class... Arguments>
void run_items_or(Whole* whole, const Device& device, const gpu::KernelName& kernel, Items items,
                  const Arguments&... arguments) {
  (check_device(device, arguments), ...);
  if (gpu::Launcher* launcher = device.backend().launcher()) {
    launch_items(*launcher, kernel, items, arguments...);
  } else {
    whole(device.threads(), on_cpu(arguments)...);
  }
}

}  // namespace sclpp::passes

#define SCLPP_RUN_ITEMS(device, file, name, ...) run_items<math::name>(device, {file, #name}, __VA_ARGS__)
