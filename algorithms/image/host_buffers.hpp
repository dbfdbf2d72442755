#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "sclpp/host_memory.hpp"

namespace sclpp {

/// Lends host memory, which saves the page faults of a fresh allocation. A buffer comes back when its last
/// user lets go, on whichever thread.
class HostBuffers {
 public:
  std::shared_ptr<std::uint8_t[]> take(std::size_t bytes) {
    const std::lock_guard lock(shelf_->mutex);
    Buffer buffer;
    if (!shelf_->spare.empty()) {
      buffer = std::move(shelf_->spare.back());
      shelf_->spare.pop_back();
    }
    if (buffer.bytes < bytes) buffer = {allocate_host<std::uint8_t>(bytes), bytes};
    return {buffer.memory.get(), [shelf = shelf_, buffer](std::uint8_t*) {
              const std::lock_guard returning(shelf->mutex);
              shelf->spare.push_back(buffer);
            }};
  }

 private:
  struct Buffer {
    std::shared_ptr<std::uint8_t[]> memory;
    std::size_t bytes = 0;
  };
  struct Shelf {
    std::mutex mutex;
    std::vector<Buffer> spare;
  };

  std::shared_ptr<Shelf> shelf_ = std::make_shared<Shelf>();
};

}  // namespace sclpp
