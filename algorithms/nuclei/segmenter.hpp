#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <semaphore>
#include <thread>

#include "nuclei/tile.hpp"
#include "sclpp/team.hpp"

namespace sclpp {

/// Takes each window through a member of a device. The CPU works on the thread that submits one, as does
/// any device on a lone window. Otherwise a device has a short queue and threads that feed it, so that
/// decoding goes on while it starts, copies and computes.
class Segmenter {
 public:
  /// Enough to overlap one window's transfers with another's kernels.
  static constexpr std::size_t windows_on_device = 3;

  using Collect = std::function<void(std::size_t tile, const WindowSums&)>;

  /// Both callbacks come from several threads. `on_failure` tells of an error that the next call will throw.
  Segmenter(const StartingDevice& device, const WindowGrid& grid, const NucleusMethod& method, bool pixels,
            Collect collect, std::function<void()> on_failure);
  ~Segmenter();
  Segmenter(const Segmenter&) = delete;
  Segmenter& operator=(const Segmenter&) = delete;

  /// Safe to call from several threads. It waits while the queue is full.
  void submit(std::size_t tile, const Image& window);
  /// Waits until every window is collected.
  void finish();

 private:
  struct Job {
    std::size_t tile;
    Image window;
    /// False if it came before the device was open; the lead does those.
    bool is_assigned;
  };
  struct Feed {
    std::deque<Job> queue;
    std::counting_semaphore<> places{windows_on_device};
    std::vector<std::jthread> feeders;
  };

  /// Waits for the device.
  Team& team();
  [[nodiscard]] WindowSums segment(std::size_t member, Job job);
  void feed(std::size_t member, Feed& own);
  void close();

  const StartingDevice& device_;
  const WindowGrid& grid_;
  const NucleusMethod& method_;
  bool pixels_;
  Collect collect_;
  std::function<void()> on_failure_;

  std::once_flag team_made_;
  std::optional<Team> team_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool closed_ = false;
  std::exception_ptr failure_;
  std::map<std::size_t, Feed> feeds_;
};

}  // namespace sclpp
