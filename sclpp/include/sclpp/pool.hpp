#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <mutex>

namespace sclpp {

struct PoolOptions {
  /// The most bytes kept for reuse; the blocks idle for longest go first. With 0, nothing is kept and every
  /// block has exactly the size asked for, which is what a memory checker needs.
  size_t idle_limit = size_t{1} << 30;
  /// A larger request is an error, and rounding up stops here.
  size_t largest_block = std::numeric_limits<size_t>::max();
  /// More than `idle_limit` may be kept while the idle blocks and those in use together stay within this.
  size_t spare_limit = 0;
};

struct PoolStatistics {
  size_t used_bytes = 0;
  size_t idle_bytes = 0;
  size_t allocations = 0;  ///< Requests that went to the driver.
  size_t reuses = 0;       ///< Requests met by an idle block.
};

/// Keeps freed device memory for reuse, whatever API it comes from. Safe to call from several threads.
/// Sizes are rounded up to one of eight classes per power of two, so a large block wastes at most an eighth.
class Pool {
 public:
  struct Block {
    void* handle = nullptr;
    size_t bytes = 0;  ///< At least what was asked for.
  };
  /// Returns null if memory is short, and throws on any other failure.
  using Allocate = std::function<void*(size_t bytes)>;
  /// Must not throw.
  using Free = std::function<void(void* handle)>;

  Pool(Allocate allocate, Free free, PoolOptions options = {});
  /// Frees the idle blocks. Every other block must have been handed back.
  ~Pool();
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  /// If memory is short, frees the idle blocks and tries again before it throws. 0 bytes give a null block.
  [[nodiscard]] Block acquire(size_t bytes);
  /// Hands a block back. The next `acquire` may return it, so work that still uses it must be ordered before
  /// any later work, as on a single stream.
  void release(Block block) noexcept;
  /// Hands back a block that must not be reused.
  void discard(Block block) noexcept;
  /// Frees every idle block.
  void trim() noexcept;

  [[nodiscard]] PoolStatistics statistics() const;

 private:
  struct Idle {
    void* handle;
    std::uint64_t since;
  };

  [[nodiscard]] size_t size_class(size_t bytes) const;
  [[nodiscard]] size_t idle_room(size_t used_bytes) const;
  void shrink_to(size_t idle_bytes) noexcept;

  Allocate allocate_;
  Free free_;
  PoolOptions options_;
  mutable std::mutex mutex_;
  std::map<size_t, std::deque<Idle>> idle_;  // By size class, oldest first.
  std::uint64_t clock_ = 0;
  PoolStatistics statistics_;
};

}  // namespace sclpp
