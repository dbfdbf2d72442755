#include "backend.hpp"

#include <hwy/targets.h>
#include <unistd.h>

#include <cstring>
#include <limits>

#include "sclpp/error.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/pool.hpp"

namespace sclpp::openmp {
namespace {

class OpenMpBackend final : public Backend {
 public:
  using Backend::Backend;

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    if (bytes < smallest_pooled || bytes > idle_limit || !options().reuse_memory)
      return allocate_host_bytes(bytes);
    const Pool::Block block = pool_.acquire(bytes);
    return {static_cast<Owner*>(block.handle)->get(), [this, block](void*) { pool_.release(block); }};
  }

  void write(void* memory, std::size_t offset, const void* host, std::size_t bytes) override {
    copy(static_cast<char*>(memory) + offset, static_cast<const char*>(host), bytes);
  }
  void write_alongside(void* memory, const void* host, std::size_t bytes) override {
    write(memory, 0, host, bytes);
  }
  void read(void* memory, std::size_t offset, void* host, std::size_t bytes) override {
    copy(static_cast<char*>(host), static_cast<const char*>(memory) + offset, bytes);
  }
  void finish() override {}
  gpu::Launcher* launcher() override { return nullptr; }

 private:
  using Owner = std::shared_ptr<std::byte[]>;

  // Fresh pages cost about as much as a pass over them. The allocator keeps small blocks itself.
  static constexpr std::size_t smallest_pooled = std::size_t{512} << 10;
  static constexpr std::size_t idle_limit = std::size_t{96} << 20;
  // Enough for all of the arrays that a picture's stages take in turn.
  static constexpr std::size_t spare_limit = std::size_t{320} << 20;

  MemoryLimits free_memory() override {
    return {std::numeric_limits<std::size_t>::max(), std::numeric_limits<std::size_t>::max()};
  }

  void copy(char* to, const char* from, std::size_t bytes) {
    parallel_blocks(
        bytes, std::size_t{2} << 20, options().threads,
        [&](std::size_t begin, std::size_t end, int) { std::memcpy(to + begin, from + begin, end - begin); });
  }

  Pool pool_{[](std::size_t bytes) -> void* { return new Owner(allocate_host_bytes(bytes)); },
             [](void* owner) { delete static_cast<Owner*>(owner); },
             {.idle_limit = idle_limit, .spare_limit = spare_limit}};
};

}  // namespace

std::vector<DeviceDescription> describe() {
  DeviceDescription cpu;
  cpu.name = fmt::format("{} cores", thread_count(0));
  cpu.details = fmt::format("OpenMP, {}", hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()));
  cpu.memory =
      static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  return {cpu};
}

std::shared_ptr<Backend> open(const DeviceDescription& device, const DeviceOptions& options) {
  return std::make_shared<OpenMpBackend>(device, options);
}

}  // namespace sclpp::openmp
