#include "nuclei/segmenter.hpp"

#include <algorithm>

namespace sclpp {

Segmenter::Segmenter(const StartingDevice& device, const WindowGrid& grid, const NucleusMethod& method,
                     bool pixels, Collect collect, std::function<void()> on_failure)
    : device_(device),
      grid_(grid),
      method_(method),
      pixels_(pixels),
      collect_(std::move(collect)),
      on_failure_(std::move(on_failure)) {}

Segmenter::~Segmenter() {
  close();
}

Team& Segmenter::team() {
  const Device& device = device_.device.get();
  std::call_once(team_made_, [&] {
    const PixelBox last = grid_.block(grid_.size() - 1);
    std::vector<Device> members = device.members();
    // The host's cores decode tiles more slowly than a GPU segments them, so they have no time to spare.
    if (device.description().is_gpu)
      std::erase_if(members, [](const Device& member) { return !member.description().is_gpu; });
    team_.emplace(Device::together(members), grid_.size(),
                  nuclei_cost(static_cast<double>(last.right * last.bottom)));
  });
  return *team_;
}

WindowSums Segmenter::segment(std::size_t member, Job job) {
  const Device& device = team().device(member);
  const auto start = std::chrono::steady_clock::now();
  WindowSums result = segment_window(upload(device, std::exchange(job.window, {})), method_, pixels_);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (job.is_assigned) team().finish(member, windows_on_device, taken.count());
  return result;
}

void Segmenter::submit(std::size_t tile, const Image& window) {
  if (is_blank(window, method_)) return collect_(tile, {});
  Job job{tile, window, grid_.size() == 1 || device_.if_open() != nullptr};
  const std::size_t member = job.is_assigned ? team().assign(windows_on_device) : 0;
  if (job.is_assigned && (grid_.size() == 1 || team().device(member).description().api == Api::cpu))
    return collect_(tile, segment(member, std::move(job)));

  const auto threads = static_cast<std::size_t>(device_.threads);
  std::unique_lock lock(mutex_);
  Feed& own = feeds_[member];
  changed_.wait(lock, [&] { return failure_ || own.queue.size() < threads; });
  if (failure_) std::rethrow_exception(failure_);
  own.queue.push_back(std::move(job));
  // Collecting pixels is the host's work, and needs more threads than the device has places.
  if (own.feeders.size() < std::clamp<std::size_t>(threads / 2, windows_on_device, 6))
    own.feeders.emplace_back([this, member, &own] { feed(member, own); });
  changed_.notify_all();
}

void Segmenter::feed(std::size_t member, Feed& own) try {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return closed_ || !own.queue.empty(); });
    if (own.queue.empty() || failure_) return;
    Job job = std::move(own.queue.front());
    own.queue.pop_front();
    changed_.notify_all();
    lock.unlock();

    own.places.acquire();
    std::shared_ptr<void> place(nullptr, [&own](void*) { own.places.release(); });
    const std::size_t tile = job.tile;
    const WindowSums found = segment(member, std::move(job));
    place.reset();
    collect_(tile, found);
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
  for (auto& [member, own] : feeds_) own.feeders.clear();
}

void Segmenter::finish() {
  close();
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace sclpp
