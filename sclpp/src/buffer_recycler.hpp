#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "sclpp/event.hpp"
#include "sclpp/pool.hpp"

namespace sclpp::detail {

/// Counts a queue's commands, to tell without asking the driver that none is under way.
struct QueueActivity {
  cl_command_queue queue = nullptr;
  std::atomic<std::uint64_t> submitted = 0;
  std::atomic<std::uint64_t> completed = 0;  ///< May lag behind the truth.

  [[nodiscard]] bool busy() const { return completed != submitted; }
};

/// A context's pool of cl_mem objects. A dropped block is reused only once every queue has passed the point
/// where it stood at the drop, so launches need not record which buffers they use.
class BufferRecycler {
 public:
  BufferRecycler(cl_context context, const PoolOptions& options);
  ~BufferRecycler();
  BufferRecycler(const BufferRecycler&) = delete;
  BufferRecycler& operator=(const BufferRecycler&) = delete;

  void watch(const QueueActivity& queue);
  /// The queue must be idle.
  void forget(const QueueActivity& queue);

  Pool::Block acquire(size_t bytes);
  void retire(Pool::Block block, bool reusable) noexcept;
  /// Waits for the retired blocks, then frees them and the idle ones.
  void trim();
  PoolStatistics statistics();

 private:
  struct Retired {
    Pool::Block block;
    std::vector<Event> markers;
  };

  /// Moves the blocks whose markers have passed to the pool.
  void collect();

  Pool pool_;
  std::mutex mutex_;
  std::vector<const QueueActivity*> queues_;
  std::deque<Retired> retired_;  // Oldest first.
};

}  // namespace sclpp::detail
