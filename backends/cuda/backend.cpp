#include "backend.hpp"

#include <array>
#include <mutex>
#include <unordered_map>

#include "cuda/all_kernels.hpp"
#include "cuda/stream.hpp"
#include "gpu/launcher.hpp"
#include "held_owners.hpp"
#include "hosted.hpp"
#include "sclpp/pool.hpp"

namespace sclpp::cuda {
namespace {

constexpr int oldest_capability = 75;

cudaPointerAttributes place_of(const void* pointer) {
  cudaPointerAttributes place{};
  check(cudaPointerGetAttributes(&place, pointer), "look up a pointer");
  return place;
}

class CudaBackend final : public Backend, public Hosted, gpu::Launcher {
 public:
  CudaBackend(const DeviceDescription& description, const DeviceOptions& options,
              std::optional<cudaStream_t> adopted = {}, std::shared_ptr<const void> owner = {})
      : Backend(description, options),
        stream_owner_(std::move(owner)),
        device_(static_cast<int>(description.index)),
        context_(device_, adopted),
        stream_(context_, options.staging, adopted),
        side_stream_(context_, options.staging),
        pool_(allocate_block, [this](void* block) { free_block(block); },
              {.idle_limit = options.reuse_memory ? description.memory / 4 : 0}) {}

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    const Current current(context_);
    const Pool::Block block = pool_.acquire(bytes);
    std::shared_ptr<void> memory(block.handle, [this, block](void*) { recycle(block); });
    const std::lock_guard lock(mutex_);
    is_lent_[block.handle] = false;
    return memory;
  }

  [[nodiscard]] cudaStream_t stream() const override { return stream_.handle(); }

  std::shared_ptr<void> adopt(void* pointer, std::size_t bytes, std::shared_ptr<const void> owner) override {
    const Current current(context_);
    for (const std::size_t offset : {std::size_t{0}, bytes - 1}) {
      const cudaPointerAttributes place = place_of(static_cast<char*>(pointer) + offset);
      if (place.type == cudaMemoryTypeUnregistered && offset > 0)
        fail("{} bytes run past the end of the CUDA memory at {}", bytes, pointer);
      if (place.type == cudaMemoryTypeUnregistered) fail("{} does not point to CUDA memory", pointer);
      if (place.type == cudaMemoryTypeDevice && place.device != device_)
        fail("the memory is on cuda:{}, not on cuda:{}", place.device, device_);
    }
    return {held_.share(std::move(owner)), pointer};
  }

  void lend(void* pointer) override {
    const std::lock_guard lock(mutex_);
    if (const auto found = is_lent_.find(pointer); found != is_lent_.end()) found->second = true;
  }

  void order(cudaStream_t earlier, cudaStream_t later) override {
    if (earlier == later) return;
    const Current current(context_);
    check(cudaStreamWaitEvent(later, record(context_, earlier).get(), 0), "order two streams");
  }

  void write(void* memory, std::size_t offset, const void* host, std::size_t bytes) override {
    const Current current(context_);
    if (bytes > largest_unwaited_write) return stream_.write(memory, offset, host, bytes);
    // CUDA does not promise to be done even with pageable memory when an asynchronous copy returns.
    const auto copy = std::make_shared<const std::string>(static_cast<const char*>(host), bytes);
    stream_.upload(copy->data(), memory, offset, bytes);
    held_.hold(copy, mark());
  }

  void write_alongside(void* memory, const void* host, std::size_t bytes) override {
    const Current current(context_);
    side_stream_.write(memory, 0, host, bytes);
    side_stream_.finish();
  }

  void read(void* memory, std::size_t offset, void* host, std::size_t bytes) override {
    const Current current(context_);
    stream_.read(memory, offset, host, bytes);
  }

  void finish() override {
    const Current current(context_);
    stream_.finish();
    held_.release_passed();
  }
  gpu::Launcher* launcher() override { return this; }

 private:
  static void* allocate_block(std::size_t bytes) {
    void* block = nullptr;
    const cudaError_t status = cudaMalloc(&block, bytes);
    if (status != cudaErrorMemoryAllocation) check(status, "allocate device memory");
    if (status != cudaSuccess) cudaGetLastError();
    return block;
  }

  void free_block(void* block) const {
    const Current current(context_);
    cudaFree(block);
  }

  /// The host program may still be reading a lent block, on any of its streams.
  void recycle(Pool::Block block) noexcept {
    std::unique_lock lock(mutex_);
    const auto entry = is_lent_.extract(block.handle);
    lock.unlock();
    const bool is_safe = !entry || !entry.mapped() || context_.hold_back(stream_.handle());
    is_safe ? pool_.release(block) : pool_.discard(block);
  }

  [[nodiscard]] HeldOwners::Mark mark() const {
    return [this, event = record(context_, stream_.handle())](bool wait) {
      const Current current(context_);
      return (wait ? cudaEventSynchronize(event.get()) : cudaEventQuery(event.get())) != cudaErrorNotReady;
    };
  }

  MemoryLimits free_memory() override {
    const Current current(context_);
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "read the free memory");
    // The pool rounds sizes up by as much as an eighth.
    const std::size_t planned = (free + pool_.statistics().idle_bytes) / 5 * 4;
    return {planned, planned};
  }

  [[nodiscard]] std::size_t attribute(cudaDeviceAttr which) const {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, device_), "query the device");
    return value;
  }
  [[nodiscard]] std::size_t compute_units() const override {
    return attribute(cudaDevAttrMultiProcessorCount);
  }
  [[nodiscard]] std::size_t local_memory() const override {
    return attribute(cudaDevAttrMaxSharedMemoryPerBlock);
  }

  void fill(const RawArray& array, std::uint8_t byte) override {
    const Current current(context_);
    check(cudaMemsetAsync(array.handle(), byte, array.bytes(), stream_.handle()), "fill an array");
  }

  std::size_t largest_group(const gpu::KernelName& kernel) override {
    const KernelEntry& entry = find(kernel);
    std::atomic<std::size_t>& known = largest_groups_[&entry - kernels_.data()];
    if (known != 0) return known;
    const Current current(context_);
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, entry.function), "load a kernel");
    return known = attributes.maxThreadsPerBlock;
  }

  void submit(const gpu::KernelName& kernel, const gpu::Grid& grid,
              std::span<const gpu::KernelArgument> arguments) override {
    const KernelEntry& entry = find(kernel);
    std::vector<void*> values;
    std::vector<std::size_t> sizes;
    for (const gpu::KernelArgument& argument : arguments) {
      const bool is_value = argument.value != nullptr;
      values.push_back(const_cast<void*>(is_value ? argument.value : &argument.array));
      sizes.push_back(is_value ? argument.bytes : sizeof(void*));
    }
    if (sizes != entry.parameter_bytes) fail("the arguments do not fit kernel {}", kernel.name);
    const Current current(context_);
    check(cudaLaunchKernel(entry.function, dim3(grid.groups_x, grid.groups_y), dim3(grid.group_size),
                           values.data(), grid.local_bytes, stream_.handle()),
          "launch a kernel");
  }

  [[nodiscard]] const KernelEntry& find(const gpu::KernelName& kernel) const {
    for (const KernelEntry& entry : kernels_) {
      if (entry.name == kernel.name && entry.variant == kernel.variant) return entry;
    }
    fail("there is no CUDA kernel {} {}", kernel.name, kernel.variant);
  }

  std::shared_ptr<const void> stream_owner_;
  int device_;
  Context context_;
  KernelTable kernels_ = all_kernels();
  /// For each kernel, or 0 until it is asked for.
  std::vector<std::atomic<std::size_t>> largest_groups_ = decltype(largest_groups_)(kernels_.size());
  Stream stream_;
  Stream side_stream_;
  Pool pool_;
  std::mutex mutex_;
  std::unordered_map<void*, bool> is_lent_;  // For each block in use.
  HeldOwners held_{[this] { return mark(); }};
};

std::string why_no_device(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "the NVIDIA driver is missing";
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  return fmt::format("the NVIDIA driver supports CUDA {}.{} and this build needs {}; update it or use OpenCL",
                     driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
}

}  // namespace

std::vector<DeviceDescription> describe() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    cudaGetLastError();
    return {missing_api(Api::cuda, why_no_device(status))};
  }
  std::vector<DeviceDescription> devices;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp card{};
    check(cudaGetDeviceProperties(&card, index), "query the device");
    const bool too_old = card.major * 10 + card.minor < oldest_capability;
    devices.push_back({.api = Api::cuda,
                       .index = devices.size(),
                       .name = card.name,
                       .details = fmt::format("compute capability {}.{}, {} multiprocessors", card.major,
                                              card.minor, card.multiProcessorCount),
                       .is_gpu = true,
                       .memory = card.totalGlobalMem,
                       .problem = too_old ? "CUDA needs compute capability 7.5 or more; use OpenCL" : ""});
  }
  if (devices.empty()) return {missing_api(Api::cuda, why_no_device(cudaErrorNoDevice))};
  return devices;
}

std::shared_ptr<Backend> open(const DeviceDescription& device, const DeviceOptions& options) {
  return std::make_shared<CudaBackend>(device, options);
}

std::shared_ptr<Backend> adopt(int device, CUstream_st* stream, const DeviceOptions& options,
                               const std::shared_ptr<const void>& owner) {
  const std::vector<DeviceDescription> devices = describe();
  const DeviceDescription& nearest = devices[std::min<std::size_t>(device, devices.size() - 1)];
  if (!nearest.name.empty() && nearest.index != static_cast<std::size_t>(device))
    fail("there is no device cuda:{}; the last one is {}", device, nearest.id());
  if (!nearest.problem.empty()) fail("cannot use cuda:{}: {}", device, nearest.problem);
  // That handle names another stream in each of our threads. The legacy stream is in order with all of those.
  if (stream == nullptr || stream == cudaStreamPerThread) stream = cudaStreamLegacy;
  return std::make_shared<CudaBackend>(nearest, options, stream, owner);
}

int device_of(const void* pointer) {
  const cudaPointerAttributes place = place_of(pointer);
  if (place.type == cudaMemoryTypeUnregistered) fail("{} does not point to CUDA memory", pointer);
  return place.device;
}

}  // namespace sclpp::cuda
