#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <thread>
#include <vector>

namespace sclpp::detail {

/// Threads that share host copies in small pieces. They move from one copy to the next without a barrier,
/// since waking a thread takes about as long as a whole copy. One thread at a time may call `start` and
/// `wait`.
class CopyTeam {
 public:
  /// `threads` counts the caller, who copies while it waits. Each slot holds one copy of up to
  /// `largest_bytes`.
  CopyTeam(size_t threads, size_t slots, size_t largest_bytes);
  ~CopyTeam();
  CopyTeam(const CopyTeam&) = delete;
  CopyTeam& operator=(const CopyTeam&) = delete;

  /// Copies must be waited for in the order they were started, and before their slot is used again.
  void start(size_t slot, void* to, const void* from, size_t bytes);
  void wait(size_t slot);
  /// Overwrites a few bytes of a range that is about to be filled, while no copy is under way. That has the
  /// threads fault fresh huge pages in side by side, where a copy would have them queue for one after
  /// another.
  void touch(void* to, size_t bytes);

 private:
  struct Piece {
    std::byte* to;
    const std::byte* from;
    size_t bytes;
    size_t slot;
  };

  [[nodiscard]] bool has_work() const { return claimed_ < posted_; }
  template <class PieceAt>
  void post(size_t slot, size_t pieces, PieceAt piece_at);
  bool copy_one_piece();
  void work();

  std::vector<Piece> ring_;
  std::vector<std::atomic<size_t>> unfinished_;  // Pieces, by slot.
  std::atomic<size_t> posted_ = 0;
  std::atomic<size_t> claimed_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace sclpp::detail
