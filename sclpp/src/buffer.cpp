#include <limits>

#include "context_state.hpp"

namespace sclpp {
namespace {

void require_same_size(size_t buffer_bytes, size_t host_bytes) {
  if (host_bytes != buffer_bytes)
    fail("the buffer has {} bytes, but the host range {}", buffer_bytes, host_bytes);
}

}  // namespace

namespace detail {

size_t byte_count(size_t count, size_t element_bytes) {
  if (count > std::numeric_limits<size_t>::max() / element_bytes) {
    fail("cannot allocate {} elements of {} bytes", count, element_bytes);
  }
  return count * element_bytes;
}

BufferState::BufferState(Context owner, size_t size)
    : context(std::move(owner)), bytes(size), block(Access::state(context)->recycler().acquire(size)) {}

BufferState::~BufferState() {
  Access::state(context)->recycler().retire(block, !exposed);
}

}  // namespace detail

RawBuffer::RawBuffer(const Context& context, size_t bytes) {
  if (bytes != 0) state_ = std::make_shared<detail::BufferState>(context, bytes);
}

size_t RawBuffer::bytes() const {
  return state_ ? state_->bytes : 0;
}

cl_mem RawBuffer::handle() const {
  if (state_) state_->exposed = true;
  return detail::memory_of(*this);
}

void RawBuffer::upload(std::span<const std::byte> host) const {
  require_same_size(bytes(), host.size());
  if (state_) state_->context.queue().write(*this, 0, host.data(), host.size());
}

void RawBuffer::download(std::span<std::byte> host) const {
  require_same_size(bytes(), host.size());
  if (state_) state_->context.queue().read(*this, 0, host.data(), host.size());
}

}  // namespace sclpp
