#include <condition_variable>
#include <mutex>
#include <thread>

#include "sclpp/cube_model.hpp"

namespace sclpp {

/// The caller's thread uploads, and a worker classifies.
class CubeStream::State {
 public:
  State(const Device& device, const cube::RawCube& like, const CubeModel& model, const CubeOptions& options)
      : device_(device),
        options_(options),
        classifier_(device, model, options.filter),
        preparer_(device, like, model.preparation) {
    const CubeShape& shape = like.cube.shape;
    for (Slot& slot : slots_) {
      slot.frame = {shape, {device, shape.values()}};
      slot.labels.classes.resize(shape.pixels());
      slot.labels.probabilities.resize(options.probabilities ? shape.pixels() * model.classes.size() : 0);
    }
    // The frames' memory may have just served other work.
    device.finish();
    worker_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
  }

  void push(std::span<const float> frame) {
    if (pushed_ - popped_ == slots_.size()) fail("two frames are waiting; pop one first");
    const Array<float>& values = slots_[pushed_ % slots_.size()].frame.values;
    if (frame.size() != values.size()) fail("a frame has {} values, not {}", values.size(), frame.size());
    values.write_alongside(frame.data());
    const std::lock_guard lock(mutex_);
    ++pushed_;
    changed_.notify_all();
  }

  const CubeLabels& pop() {
    if (popped_ == pushed_) fail("no frame is waiting; push one first");
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return done_ > popped_; });
    Slot& slot = slots_[popped_++ % slots_.size()];
    if (slot.failure) std::rethrow_exception(std::exchange(slot.failure, nullptr));
    return slot.labels;
  }

 private:
  struct Slot {
    DeviceCube frame;
    CubeLabels labels;
    std::exception_ptr failure;
  };

  void work(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return pushed_ > done_; })) {
      Slot& slot = slots_[done_ % slots_.size()];
      lock.unlock();
      try {
        classify(slot);
      } catch (...) {
        slot.failure = std::current_exception();
      }
      lock.lock();
      ++done_;
      changed_.notify_all();
    }
  }

  void classify(Slot& slot) const {
    const DeviceCube prepared = preparer_(slot.frame);
    const cube::Filtered filtered = classifier_(prepared);
    filtered.classes.read(slot.labels.classes);
    filtered.probabilities.values.read(slot.labels.probabilities);
    if (options_.vote_clusters == 0) return;
    const cube::ClusterTree tree = cube::fit_clusters(device_, prepared, options_.vote_clusters);
    cube::vote_in_clusters(slot.labels.classes, cube::assign_clusters(device_, prepared, tree).read());
  }

  Device device_;
  CubeOptions options_;
  CubeClassifier classifier_;
  cube::Preparer preparer_;
  std::array<Slot, 2> slots_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::size_t pushed_ = 0;
  std::size_t done_ = 0;
  std::size_t popped_ = 0;
  /// Last, so that it stops first.
  std::jthread worker_;
};

CubeStream::CubeStream(const Device& device, const cube::RawCube& like, const CubeModel& model,
                       const CubeOptions& options) {
  check_fits(like, model);
  state_ = std::make_unique<State>(device, like, model, options);
}

CubeStream::~CubeStream() = default;

void CubeStream::push(std::span<const float> frame) {
  state_->push(frame);
}

const CubeLabels& CubeStream::pop() {
  return state_->pop();
}

}  // namespace sclpp
