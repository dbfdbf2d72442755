#include "sclpp/pool.hpp"

#include <algorithm>
#include <bit>
#include <new>

#include "sclpp/error.hpp"

namespace sclpp {

Pool::Pool(Allocate allocate, Free free, PoolOptions options)
    : allocate_(std::move(allocate)), free_(std::move(free)), options_(options) {}

Pool::~Pool() {
  trim();
}

size_t Pool::size_class(size_t bytes) const {
  constexpr size_t smallest_step = 256;
  const size_t step = std::max(std::bit_floor(bytes) / 8, smallest_step);
  const size_t padding = std::min((step - bytes % step) % step, options_.largest_block - bytes);
  // A block too large to be kept gains nothing from rounding.
  return bytes + padding <= options_.idle_limit ? bytes + padding : bytes;
}

size_t Pool::idle_room(size_t used_bytes) const {
  return std::max(options_.idle_limit, options_.spare_limit - std::min(options_.spare_limit, used_bytes));
}

Pool::Block Pool::acquire(size_t bytes) {
  if (bytes == 0) return {};
  if (bytes > options_.largest_block) {
    fail("cannot allocate {} bytes: the device's largest allocation is {} bytes", bytes,
         options_.largest_block);
  }
  Block block{nullptr, size_class(bytes)};
  const std::lock_guard lock(mutex_);
  if (const auto found = idle_.find(block.bytes); found != idle_.end() && !found->second.empty()) {
    block.handle = found->second.back().handle;
    found->second.pop_back();
    statistics_.idle_bytes -= block.bytes;
    ++statistics_.reuses;
  } else {
    shrink_to(idle_room(statistics_.used_bytes + block.bytes));
    block.handle = allocate_(block.bytes);
    if (block.handle == nullptr) {
      shrink_to(0);
      block.handle = allocate_(block.bytes);
    }
    if (block.handle == nullptr && block.bytes != bytes) block = {allocate_(bytes), bytes};
    if (block.handle == nullptr) {
      fail("cannot allocate {} bytes: out of device memory, with {} bytes in use", bytes,
           statistics_.used_bytes);
    }
    ++statistics_.allocations;
  }
  statistics_.used_bytes += block.bytes;
  return block;
}

void Pool::release(Block block) noexcept {
  if (block.handle == nullptr) return;
  if (block.bytes > options_.idle_limit || block.bytes != size_class(block.bytes)) return discard(block);
  const std::lock_guard lock(mutex_);
  statistics_.used_bytes -= block.bytes;
  shrink_to(idle_room(statistics_.used_bytes) - block.bytes);
  try {
    idle_[block.bytes].push_back({block.handle, ++clock_});
    statistics_.idle_bytes += block.bytes;
  } catch (const std::bad_alloc&) {
    free_(block.handle);
  }
}

void Pool::discard(Block block) noexcept {
  if (block.handle == nullptr) return;
  const std::lock_guard lock(mutex_);
  statistics_.used_bytes -= block.bytes;
  free_(block.handle);
}

void Pool::trim() noexcept {
  const std::lock_guard lock(mutex_);
  shrink_to(0);
}

PoolStatistics Pool::statistics() const {
  const std::lock_guard lock(mutex_);
  return statistics_;
}

void Pool::shrink_to(size_t idle_bytes) noexcept {
  const auto idle_since = [this](const auto& entry) {
    return entry.second.empty() ? clock_ + 1 : entry.second.front().since;
  };
  while (statistics_.idle_bytes > idle_bytes) {
    const auto oldest = std::min_element(idle_.begin(), idle_.end(), [&](const auto& a, const auto& b) {
      return idle_since(a) < idle_since(b);
    });
    free_(oldest->second.front().handle);
    oldest->second.pop_front();
    statistics_.idle_bytes -= oldest->first;
  }
}

}  // namespace sclpp
