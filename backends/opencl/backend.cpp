#include "backend.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "gpu/launcher.hpp"
#include "held_owners.hpp"
#include "hosted.hpp"
#include "opencl/kernel_sources.hpp"
#include "sclpp/sclpp.hpp"

namespace sclpp::opencl {
namespace {

ContextOptions context_options(const DeviceOptions& options) {
  ContextOptions chosen{.staging = options.staging};
  if (!options.reuse_memory) chosen.idle_limit = 0;
  return chosen;
}

HeldOwners::Mark mark_of(Event event) {
  return [event = std::move(event)](bool wait) {
    if (wait) event.wait();
    return event.done();
  };
}

class OpenClBackend final : public Backend, gpu::Launcher {
 public:
  OpenClBackend(const DeviceDescription& description, const DeviceOptions& options, Context context)
      : Backend(description, options),
        context_(std::move(context)),
        queue_(context_.queue()),
        side_queue_(context_) {}

  [[nodiscard]] const Queue& queue() const { return queue_; }

  std::shared_ptr<RawBuffer> adopt(cl_mem memory, std::shared_ptr<const void> owner) {
    const std::lock_guard lock(adopted_mutex_);
    std::erase_if(adopted_, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<RawBuffer> buffer = adopted_[memory].lock();
    if (!buffer) adopted_[memory] = buffer = std::make_shared<RawBuffer>(RawBuffer::adopt(context_, memory));
    return {held_.share(std::move(owner), buffer), buffer.get()};
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    return std::make_shared<RawBuffer>(context_, bytes);
  }
  void write(void* memory, std::size_t offset, const void* host, std::size_t bytes) override {
    const auto& buffer = *static_cast<RawBuffer*>(memory);
    if (bytes > largest_unwaited_write) return queue_.write(buffer, offset, host, bytes);
    const auto copy = std::make_shared<const std::string>(static_cast<const char*>(host), bytes);
    held_.hold(copy, mark_of(queue_.write_async(buffer, offset, copy->data(), bytes)));
  }
  void write_alongside(void* memory, const void* host, std::size_t bytes) override {
    side_queue_.write(*static_cast<RawBuffer*>(memory), 0, host, bytes);
    side_queue_.finish();
  }
  void read(void* memory, std::size_t offset, void* host, std::size_t bytes) override {
    queue_.read(*static_cast<RawBuffer*>(memory), offset, host, bytes);
  }
  void finish() override {
    queue_.finish();
    held_.release_passed();
  }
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
  /// So that arrays over one buffer have one handle.
  std::map<cl_mem, std::weak_ptr<RawBuffer>> adopted_;
  std::mutex adopted_mutex_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, Program> programs_;
  HeldOwners held_{[this] { return mark_of(queue_.marker()); }};
};

OpenClBackend& backend_of(const Device& device) {
  require_api(device, Api::opencl);
  return static_cast<OpenClBackend&>(device.backend());
}

std::string problem_of(const DeviceInfo& info) {
  if (!info.little_endian) return "it is big-endian";
  return info.full_profile ? "" : "it has only OpenCL's embedded profile, whose arithmetic may differ";
}

DeviceDescription description_of(const DeviceInfo& info, std::size_t index) {
  return {.api = Api::opencl,
          .index = index,
          .name = info.name,
          .details = fmt::format("{}, {} compute units", info.platform, info.compute_units),
          .is_gpu = info.type == DeviceType::gpu,
          .memory = info.memory,
          .problem = problem_of(info)};
}

}  // namespace

std::vector<DeviceDescription> describe() {
  std::vector<DeviceDescription> devices;
  for (const DeviceInfo& info : opencl_devices()) devices.push_back(description_of(info, devices.size()));
  if (devices.empty()) {
    return {missing_api(
        Api::opencl,
        "an OpenCL driver is missing; install the GPU vendor's, or PoCL for the CPU (OpenCL 1.2 or later)")};
  }
  return devices;
}

std::shared_ptr<Backend> open(const DeviceDescription& device, const DeviceOptions& options) {
  return std::make_shared<OpenClBackend>(
      device, options, Context(opencl_devices().at(device.index), context_options(options)));
}

}  // namespace sclpp::opencl

namespace sclpp {

Device adopt_opencl_queue(cl_command_queue queue, const DeviceOptions& options) {
  const Context context = Context::adopt(queue, opencl::context_options(options));
  const DeviceInfo& info = context.device();
  if (const std::string problem = opencl::problem_of(info); !problem.empty())
    fail("cannot use {}: {}", info.name, problem);
  const std::vector<DeviceInfo> listed = opencl_devices();
  auto found = std::ranges::find(listed, info.id, &DeviceInfo::id);
  // A sub-device is not listed, but has its parent's name.
  if (found == listed.end()) found = std::ranges::find(listed, info.name, &DeviceInfo::name);
  return Device(std::make_shared<opencl::OpenClBackend>(opencl::description_of(info, found - listed.begin()),
                                                        options, context));
}

RawArray adopt_opencl_buffer(const Device& device, cl_mem buffer, std::shared_ptr<const void> owner) {
  const auto adopted = opencl::backend_of(device).adopt(buffer, std::move(owner));
  return {device, adopted, adopted->bytes()};
}

cl_command_queue opencl_queue_of(const Device& device) {
  return opencl::backend_of(device).queue().handle();
}

cl_mem opencl_buffer_of(const Device& device, const RawArray& array) {
  array.check_device(device);
  require_api(device, Api::opencl);
  return array.bytes() > 0 ? static_cast<RawBuffer*>(array.handle())->handle() : nullptr;
}

}  // namespace sclpp
