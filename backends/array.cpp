#include "sclpp/array.hpp"

#include <cstring>

#include "backend.hpp"
#include "gpu/launcher.hpp"
#include "sclpp/error.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp {
namespace {

std::shared_ptr<void> allocate_counted(Backend& backend, std::size_t bytes) {
  const std::shared_ptr<void> memory = backend.allocate(bytes);
  const std::size_t held = backend.array_bytes += bytes;
  if (held > backend.peak_array_bytes) backend.peak_array_bytes = held;
  return {memory.get(), [memory, &backend, bytes](void*) { backend.array_bytes -= bytes; }};
}

}  // namespace

RawArray::RawArray(const Device& device, std::size_t bytes)
    : RawArray(device, allocate_counted(device.backend(), bytes), bytes) {}

RawArray::RawArray(const Device& device, std::shared_ptr<void> handle, std::size_t bytes)
    : memory_(std::make_shared<const Memory>(Memory{device, std::move(handle)})), bytes_(bytes) {}

RawArray RawArray::mirror(const Device& device, std::shared_ptr<const void> host, std::size_t bytes) {
  if (device.backend().launcher() != nullptr) {
    RawArray copy(device, bytes);
    copy.write_bytes(0, host.get(), bytes);
    return copy;
  }
  return {device, std::const_pointer_cast<void>(std::move(host)), bytes};
}

void RawArray::check_range(std::size_t offset, std::size_t bytes) const {
  if (offset > bytes_ || bytes > bytes_ - offset) {
    fail("{} bytes at offset {} do not fit in an array of {} bytes", bytes, offset, bytes_);
  }
}

void RawArray::check_device(const Device& device) const {
  if (!memory_ || &memory_->device.backend() == &device.backend()) return;
  const DeviceDescription& own = memory_->device.description();
  if (own.api == Api::cpu && device.description().api == Api::cpu) return;
  fail("the array was made on another Device ({}) than the one that is given it ({})", own.id(),
       device.description().id());
}

void RawArray::write_bytes(std::size_t offset, const void* host, std::size_t bytes) const {
  check_range(offset, bytes);
  if (bytes > 0) memory_->device.backend().write(handle(), offset, host, bytes);
}

void RawArray::write_alongside(const void* host) const {
  if (bytes_ > 0) memory_->device.backend().write_alongside(handle(), host, bytes_);
}

void RawArray::read_bytes(std::size_t offset, void* host, std::size_t bytes) const {
  check_range(offset, bytes);
  if (bytes > 0) memory_->device.backend().read(handle(), offset, host, bytes);
}

void RawArray::set_to_zero() const {
  if (bytes_ == 0) return;
  if (gpu::Launcher* launcher = memory_->device.backend().launcher()) return launcher->fill(*this, 0);
  parallel_blocks(bytes_, std::size_t{2} << 20, memory_->device.threads(),
                  [&](std::size_t begin, std::size_t end, int) {
                    std::memset(static_cast<char*>(handle()) + begin, 0, end - begin);
                  });
}

std::shared_ptr<const void> RawArray::on_host() const {
  if (!memory_) return nullptr;
  if (memory_->device.backend().launcher() == nullptr) return {memory_, handle()};
  const auto copy = allocate_host_bytes(bytes_);
  read_bytes(0, copy.get(), bytes_);
  return copy;
}

}  // namespace sclpp
