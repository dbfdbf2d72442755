#include "backend.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "gpu/launcher.hpp"
#include "opencl/kernel_sources.hpp"
#include "sclpp/sclpp.hpp"

namespace sclpp::opencl {
namespace {

ContextOptions context_options(const DeviceOptions& options) {
  ContextOptions chosen{.staging = options.staging};
  if (!options.reuse_memory) chosen.idle_limit = 0;
  return chosen;
}

class OpenClBackend final : public Backend, gpu::Launcher {
 public:
  OpenClBackend(const DeviceDescription& description, const DeviceOptions& options)
      : Backend(description, options),
        context_(opencl_devices().at(description.index), context_options(options)),
        queue_(context_.queue()),
        side_queue_(context_) {}

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    return std::make_shared<RawBuffer>(context_, bytes);
  }
  void write(void* memory, std::size_t offset, const void* host, std::size_t bytes) override {
    queue_.write(*static_cast<RawBuffer*>(memory), offset, host, bytes);
  }
  void write_alongside(void* memory, const void* host, std::size_t bytes) override {
    side_queue_.write(*static_cast<RawBuffer*>(memory), 0, host, bytes);
    side_queue_.finish();
  }
  void read(void* memory, std::size_t offset, void* host, std::size_t bytes) override {
    queue_.read(*static_cast<RawBuffer*>(memory), offset, host, bytes);
  }
  void finish() override { queue_.finish(); }
  gpu::Launcher* launcher() override { return this; }

 private:
  MemoryLimits free_memory() override {
    // OpenCL cannot say how much is free, so a quarter is left to the driver and to others.
    const std::size_t planned = context_.device().memory / 4 * 3;
    return {planned - std::min(planned, context_.pool_statistics().used_bytes),
            context_.device().largest_allocation};
  }

  [[nodiscard]] std::size_t compute_units() const override { return context_.device().compute_units; }

  [[nodiscard]] std::size_t local_memory() const override { return context_.device().local_memory; }

  void fill(const RawArray& array, std::uint8_t byte) override {
    // Some drivers fill at the pace of the pattern's size.
    const std::array<std::uint8_t, 4> pattern{byte, byte, byte, byte};
    if (array.bytes() == 0) return;
    queue_.fill(*static_cast<RawBuffer*>(array.handle()), 0, array.bytes(), pattern.data(),
                array.bytes() % 4 == 0 ? 4 : 1);
  }

  std::size_t largest_group(const gpu::KernelName& kernel) override {
    return std::min(find(kernel).largest_group(), context_.device().largest_group_per_axis[0]);
  }

  void submit(const gpu::KernelName& kernel, const gpu::Grid& grid,
              std::span<const gpu::KernelArgument> arguments) override {
    std::vector<Argument> list;
    list.reserve(arguments.size());
    for (const gpu::KernelArgument& argument : arguments) {
      const RawBuffer* buffer =
          argument.array != nullptr ? static_cast<RawBuffer*>(argument.array) : &no_buffer_;
      list.push_back(argument.value != nullptr ? Argument::value(argument.value, argument.bytes)
                                               : Argument::buffer(*buffer));
    }
    if (grid.local_bytes > 0) list.push_back(Argument::local(grid.local_bytes));
    queue_.submit(find(kernel), {grid.groups_x * grid.group_size, grid.groups_y}, Group(grid.group_size),
                  list);
  }

  Kernel find(const gpu::KernelName& kernel) {
    const std::lock_guard lock(mutex_);
    const std::pair<std::string, std::string> key(kernel.file, kernel.variant);
    auto program = programs_.find(key);
    if (program == programs_.end()) {
      const ProgramOptions options{.options = "-cl-std=CL1.2 -w " + key.second,
                                   .headers = kernel_sources(),
                                   .name = key.first + ".cl"};
      program = programs_.emplace(key, Program(context_, options.headers.at(options.name), options)).first;
    }
    return program->second[kernel.name];
  }

  Context context_;
  Queue queue_;
  Queue side_queue_;
  RawBuffer no_buffer_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, Program> programs_;
};

}  // namespace

std::vector<DeviceDescription> describe() {
  std::vector<DeviceDescription> devices;
  for (const DeviceInfo& info : opencl_devices()) {
    devices.push_back({.api = Api::opencl,
                       .index = devices.size(),
                       .name = info.name,
                       .details = fmt::format("{}, {} compute units", info.platform, info.compute_units),
                       .is_gpu = info.type == DeviceType::gpu,
                       .memory = info.memory,
                       .problem = {}});
  }
  if (devices.empty()) {
    return {missing_api(Api::opencl,
                        "an OpenCL driver is missing; install the GPU vendor's, or PoCL for the CPU")};
  }
  return devices;
}

std::shared_ptr<Backend> open(const DeviceDescription& device, const DeviceOptions& options) {
  return std::make_shared<OpenClBackend>(device, options);
}

}  // namespace sclpp::opencl
