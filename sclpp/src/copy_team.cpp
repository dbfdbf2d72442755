#include "copy_team.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <system_error>

namespace sclpp::detail {
namespace {

constexpr size_t piece_bytes = size_t{256} << 10;

// Longer than the device takes over a chunk, so that workers stay awake during a transfer.
constexpr std::chrono::microseconds spin_time{500};

size_t pieces_in(size_t bytes) {
  return (bytes + piece_bytes - 1) / piece_bytes;
}

}  // namespace

CopyTeam::CopyTeam(size_t threads, size_t slots, size_t largest_bytes)
    : ring_(slots * pieces_in(largest_bytes)), unfinished_(slots) {
  workers_.reserve(threads);
  try {
    while (workers_.size() + 1 < threads) workers_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    // A smaller team is only slower.
  }
}

CopyTeam::~CopyTeam() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

template <class PieceAt>
void CopyTeam::post(size_t slot, size_t pieces, PieceAt piece_at) {
  size_t next = posted_;
  for (size_t index = 0; index < pieces; ++index) ring_[next++ % ring_.size()] = piece_at(index);
  unfinished_[slot] = pieces;
  {
    const std::lock_guard lock(mutex_);
    posted_ = next;
  }
  wake_.notify_all();
}

void CopyTeam::start(size_t slot, void* to, const void* from, size_t bytes) {
  post(slot, pieces_in(bytes), [&](size_t index) {
    const size_t offset = index * piece_bytes;
    return Piece{static_cast<std::byte*>(to) + offset, static_cast<const std::byte*>(from) + offset,
                 std::min(piece_bytes, bytes - offset), slot};
  });
}

void CopyTeam::touch(void* to, size_t bytes) {
  constexpr size_t huge_page = size_t{2} << 20;
  static constexpr std::byte zero{};
  const size_t pages = (bytes + huge_page - 1) / huge_page;
  for (size_t first = 0; first < pages; first += ring_.size()) {
    post(0, std::min(ring_.size(), pages - first), [&](size_t index) {
      return Piece{static_cast<std::byte*>(to) + (first + index) * huge_page, &zero, 1, 0};
    });
    wait(0);
  }
}

void CopyTeam::wait(size_t slot) {
  while (unfinished_[slot] != 0) {
    if (!copy_one_piece()) std::this_thread::yield();
  }
}

bool CopyTeam::copy_one_piece() {
  size_t index = claimed_;
  do {
    if (index >= posted_) return false;
  } while (!claimed_.compare_exchange_weak(index, index + 1));
  const Piece piece = ring_[index % ring_.size()];
  std::memcpy(piece.to, piece.from, piece.bytes);
  --unfinished_[piece.slot];
  return true;
}

void CopyTeam::work() {
  using Clock = std::chrono::steady_clock;
  for (;;) {
    while (copy_one_piece()) {
    }
    const auto deadline = Clock::now() + spin_time;
    while (!has_work() && Clock::now() < deadline) std::this_thread::yield();
    if (has_work()) continue;
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [this] { return stopping_ || has_work(); });
    if (stopping_) return;
  }
}

}  // namespace sclpp::detail
