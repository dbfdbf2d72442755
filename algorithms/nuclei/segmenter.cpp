#include "nuclei/segmenter.hpp"

#include <algorithm>

namespace sclpp {

Segmenter::Segmenter(const StartingDevice& device, const NucleusMethod& method, bool pixels, Collect collect,
                     std::function<void()> on_failure)
    : device_(device),
      method_(method),
      pixels_(pixels),
      collect_(std::move(collect)),
      on_failure_(std::move(on_failure)) {}

Segmenter::~Segmenter() {
  close();
}

WindowSums Segmenter::segment(const Image& window) {
  const Device& device = device_.device.get();
  const Segmentation found = segment_nuclei(upload(device, window), method_);
  if (!pixels_ || found.sums.size() == 0) return {found.sums.read(), {}};
  if (device.description().api == Api::cpu) return {found.sums.read(), download(found.labels)};
  const auto labels = label_buffers_.take(found.labels.bytes());
  found.labels.pixels.read_bytes(0, labels.get(), found.labels.bytes());
  return {found.sums.read(), {found.labels, labels}};
}

void Segmenter::submit(std::size_t tile, const Image& window) {
  if (is_blank(window, method_)) return collect_(tile, {});
  const Device* open = device_.if_open();
  if (open != nullptr && open->description().api == Api::cpu) return collect_(tile, segment(window));

  const auto threads = static_cast<std::size_t>(device_.threads);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || queue_.size() < threads; });
  if (failure_) std::rethrow_exception(failure_);
  queue_.emplace_back(tile, window);
  // Collecting pixels is the host's work, and needs more threads than the device has places.
  if (feeders_.size() < std::clamp<std::size_t>(threads / 2, windows_on_device, 6))
    feeders_.emplace_back([this] { feed(); });
  changed_.notify_all();
}

void Segmenter::feed() try {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || !queue_.empty(); });
    if (queue_.empty() || failure_) return;
    std::pair<std::size_t, Image> job = std::move(queue_.front());
    queue_.pop_front();
    changed_.notify_all();
    lock.unlock();

    places_.acquire();
    std::shared_ptr<void> place(nullptr, [this](void*) { places_.release(); });
    const WindowSums found = segment(std::exchange(job.second, {}));
    place.reset();
    collect_(job.first, found);
  }
} catch (...) {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = std::current_exception();
  changed_.notify_all();
  on_failure_();
}

void Segmenter::close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  changed_.notify_all();
  feeders_.clear();
}

void Segmenter::finish() {
  close();
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace sclpp
