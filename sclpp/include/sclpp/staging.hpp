#pragma once

#include <cstddef>
#include <memory>

namespace sclpp {

struct StagingOptions {
  /// Smaller transfers go direct.
  size_t threshold_bytes = size_t{4} << 20;
  /// The size of a pinned slot, and so of one copy to or from the device.
  size_t chunk_bytes = size_t{4} << 20;
  /// Half of the slots are with the device while the host works on the others.
  size_t slots = 6;
  /// Threads that copy on the host, the caller among them. 0 means one a core, up to 12.
  size_t threads = 0;
  /// Whether a Context stages for a device that shares the host's memory, where it gains nothing.
  bool on_unified_memory = false;
};

/// What a Stager needs from a GPU API. Every call comes from the thread that called the Stager, one at a
/// time. `target` is the value given to the Stager, passed on untouched; `slot` is below
/// StagingOptions::slots.
class StagingDriver {
 public:
  virtual ~StagingDriver() = default;

  /// Returns null if the memory cannot be pinned.
  virtual void* allocate_pinned(size_t bytes) = 0;
  virtual void free_pinned(void* pinned) noexcept = 0;
  /// Starts a copy to `offset` bytes into the target, and returns without waiting.
  virtual void start_upload(size_t slot, const void* pinned, void* target, size_t offset, size_t bytes) = 0;
  /// Starts a copy from `offset` bytes into the target, and returns without waiting.
  virtual void start_download(size_t slot, void* pinned, void* target, size_t offset, size_t bytes) = 0;
  /// Waits for the copy last started on `slot`. Called once for each copy.
  virtual void wait(size_t slot) = 0;
};

/// Moves large ranges of ordinary host memory through a few reused pinned slots, so that the host's copies,
/// on several threads, overlap the device's. It has no threads and no pinned memory until a transfer needs
/// them. Safe to call from several threads; transfers take turns.
class Stager {
 public:
  /// The driver must outlive the Stager.
  explicit Stager(StagingDriver& driver, const StagingOptions& options = {});
  ~Stager();
  Stager(const Stager&) = delete;
  Stager& operator=(const Stager&) = delete;

  /// Replaces the options, and gives up the threads and the pinned memory.
  void configure(const StagingOptions& options);
  [[nodiscard]] StagingOptions options() const;

  /// Each returns true once the whole range has arrived. It returns false, having copied nothing, if the
  /// range is below the threshold or no memory can be pinned: the caller then copies directly.
  [[nodiscard]] bool try_upload(void* target, const void* host, size_t bytes);
  [[nodiscard]] bool try_download(void* target, void* host, size_t bytes);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace sclpp
