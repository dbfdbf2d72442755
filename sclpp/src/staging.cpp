#include "sclpp/staging.hpp"

#include <algorithm>
#include <functional>
#include <optional>

#include "copy_team.hpp"
#include "sclpp/error.hpp"

namespace sclpp {
namespace {

/// The part of a transfer that one slot carries.
struct Chunk {
  size_t slot;
  void* pinned;
  size_t offset;
  size_t bytes;
};

/// One side of a transfer, the host's or the device's. It counts its chunks, which start and end in order.
struct Stage {
  using Start = std::function<void(const Chunk&)>;

  Start start;
  std::function<void(size_t slot)> wait;
  size_t started = 0;
  size_t ended = 0;
};

size_t team_size(const StagingOptions& options) {
  return options.threads != 0 ? options.threads
                              : std::clamp<size_t>(std::thread::hardware_concurrency(), 1, 12);
}

}  // namespace

class Stager::State {
 public:
  explicit State(StagingDriver& driver) : driver_(driver) {}
  ~State() { release(); }

  void configure(const StagingOptions& options) {
    if (options.chunk_bytes == 0 || options.slots == 0)
      fail("staging needs at least one slot of at least one byte");
    const std::scoped_lock lock(transfer_mutex_, options_mutex_);
    release();
    options_ = options;
  }

  StagingOptions options() {
    const std::lock_guard lock(options_mutex_);
    return options_;
  }

  bool upload(void* target, const std::byte* host, size_t bytes) {
    return transfer(bytes, on_host([=, this](const Chunk& c) {
                      team_->start(c.slot, c.pinned, host + c.offset, c.bytes);
                    }),
                    on_device([=, this](const Chunk& c) {
                      driver_.start_upload(c.slot, c.pinned, target, c.offset, c.bytes);
                    }));
  }

  bool download(void* target, std::byte* host, size_t bytes) {
    return transfer(
        bytes, on_device([=, this](const Chunk& c) {
          driver_.start_download(c.slot, c.pinned, target, c.offset, c.bytes);
          if (c.offset == 0) team_->touch(host, bytes);
        }),
        on_host([=, this](const Chunk& c) { team_->start(c.slot, host + c.offset, c.pinned, c.bytes); }));
  }

 private:
  Stage on_host(Stage::Start start) {
    return {std::move(start), [this](size_t slot) { team_->wait(slot); }};
  }

  Stage on_device(Stage::Start start) {
    return {std::move(start), [this](size_t slot) { driver_.wait(slot); }};
  }

  /// Each chunk is put into a slot by `fill` and taken out by `drain`.
  bool transfer(size_t bytes, Stage fill, Stage drain) {
    if (bytes == 0 || bytes < options().threshold_bytes) return false;
    const std::lock_guard lock(transfer_mutex_);
    const size_t chunks = (bytes - 1) / options_.chunk_bytes + 1;
    if (!prepare(std::min(chunks, options_.slots))) return false;

    const size_t slots = pinned_.size();
    const auto start_next = [&](Stage& stage) {
      const size_t slot = stage.started % slots;
      const size_t offset = stage.started * options_.chunk_bytes;
      stage.start({slot, pinned_[slot], offset, std::min(options_.chunk_bytes, bytes - offset)});
      ++stage.started;
    };
    const auto end_next = [&](Stage& stage) { stage.wait(stage.ended++ % slots); };
    try {
      while (drain.started < chunks) {
        while (fill.started < std::min(chunks, drain.ended + slots)) start_next(fill);
        end_next(fill);
        start_next(drain);
        if (fill.started < chunks && drain.started - drain.ended > slots / 2) end_next(drain);
      }
      while (drain.ended < chunks) end_next(drain);
    } catch (...) {
      abandon(fill);
      abandon(drain);
      throw;
    }
    return true;
  }

  /// Lets the copies under way end, so that none touches the caller's memory or a slot after a failure.
  void abandon(Stage& stage) const {
    while (stage.ended < stage.started) {
      try {
        stage.wait(stage.ended++ % pinned_.size());
      } catch (const Error&) {
        // The first failure is the one to report.
      }
    }
  }

  /// Pinning is slow, so it stops at the slots that this transfer can use. Fewer will do if memory is short.
  bool prepare(size_t slots) {
    pinned_.reserve(slots);
    while (pinned_.size() < slots) {
      void* block = driver_.allocate_pinned(options_.chunk_bytes);
      if (block == nullptr) break;
      pinned_.push_back(block);
    }
    if (pinned_.empty()) return false;
    if (!team_) team_.emplace(team_size(options_), options_.slots, options_.chunk_bytes);
    return true;
  }

  void release() {
    team_.reset();
    for (void* block : pinned_) driver_.free_pinned(block);
    pinned_.clear();
  }

  StagingDriver& driver_;
  // Changing the options takes both locks, so that a small transfer never waits for a large one.
  std::mutex transfer_mutex_;
  std::mutex options_mutex_;
  StagingOptions options_;
  std::vector<void*> pinned_;
  std::optional<detail::CopyTeam> team_;
};

Stager::Stager(StagingDriver& driver, const StagingOptions& options)
    : state_(std::make_unique<State>(driver)) {
  configure(options);
}

Stager::~Stager() = default;

void Stager::configure(const StagingOptions& options) {
  state_->configure(options);
}

StagingOptions Stager::options() const {
  return state_->options();
}

bool Stager::try_upload(void* target, const void* host, size_t bytes) {
  return state_->upload(target, static_cast<const std::byte*>(host), bytes);
}

bool Stager::try_download(void* target, void* host, size_t bytes) {
  return state_->download(target, static_cast<std::byte*>(host), bytes);
}

}  // namespace sclpp
