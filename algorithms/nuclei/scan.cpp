// Workers decode tiles and take them through the device, while the caller's thread numbers each finished row
// of tiles and hands it on.
#include <algorithm>
#include <condition_variable>
#include <limits>
#include <numeric>

#include "image/image_slide.hpp"
#include "nuclei/segmenter.hpp"
#include "sclpp/nuclei_blocks.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/passes/nuclei.hpp"

namespace sclpp {
namespace {

std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

/// The picture, if it is in memory and one device can take it at once. It then needs no copies and no
/// margins, and all threads share each stage.
const Image* as_one_tile(const StartingDevice& device, const Slide& slide, const ScanOptions& options) {
  constexpr std::size_t most_pixels = std::size_t{1} << 25;
  const Image* image = image_under(slide);
  if (image == nullptr || options.tile != 0) return nullptr;
  const std::size_t pixels = image->width * image->height;
  const Device open = taking_part(device.device.get(), nuclei_cost(static_cast<double>(pixels)));
  const bool fits = pixels <= std::min(most_pixels, passes::most_pixels_at_once(open));
  return fits && open.members().size() == 1 ? image : nullptr;
}

/// Windows start on whole cells, so that every tiling sees the same ones.
WindowGrid choose_grid(const StartingDevice& device, const SlideDescription& slide,
                       const NucleusMethod& method, std::size_t tile, bool spares_memory) {
  constexpr std::size_t longest = std::numeric_limits<std::int32_t>::max();
  if (std::max(slide.width, slide.height) > longest) fail("a slide's side is at most {} pixels", longest);
  const std::size_t margin = round_up(method.sizes.reach(), CELL);
  if (tile != 0) {
    const std::size_t side = round_up(std::min(tile, longest), CELL);
    return {slide, side, side, margin};
  }

  // Large tiles waste least on margins, but each thread needs a few, and 17 bytes for each pixel of its
  // window.
  constexpr std::size_t largest = 2048;
  constexpr std::size_t most_pixels_in_hand = 60'000'000;
  const bool has_many = slide.width * slide.height >= largest * largest * 2 * device.threads;
  std::size_t side = has_many ? largest : largest / 2;
  while (side > std::max<std::size_t>(768, 2 * margin) &&
         (side + 2 * margin) * (side + 2 * margin) * device.threads > most_pixels_in_hand)
    side -= 256;
  if (spares_memory) side = std::min(side, std::max(round_up(7 * margin, 256), largest / 2));
  std::size_t room = SIZE_MAX;
  if (const Device* open = device.if_open()) {
    for (const Device& member : open->members())
      room = std::min(room, passes::most_pixels_at_once(member) / Segmenter::windows_on_device);
  }
  while (side > 64 && (side + 2 * margin) * (side + 2 * margin) > room) side /= 2;
  const auto fit = [side](std::size_t stored) {
    const std::size_t step = std::max<std::size_t>(std::lcm(stored, std::size_t{CELL}), CELL);
    return step <= side ? side / step * step : step <= 2 * side ? step : side;
  };
  return {slide, fit(slide.tile_width), fit(slide.tile_height), margin};
}

bool is_cpu(const StartingDevice& device) {
  const Device* open = device.if_open();
  return open != nullptr && open->description().api == Api::cpu;
}

/// The threads that feed a GPU hold up all others if they must wait for a core.
int decoding_threads(const StartingDevice& device) {
  return is_cpu(device) ? device.threads : device.threads - std::min(device.threads / 8, 3);
}

/// OpenMP's threads spin after a loop, which can cost a GPU's next upload more than a short loop gains.
int measuring_threads(const StartingDevice& device, const WindowSums& found) {
  return is_cpu(device) || found.sums.size() + found.runs.size() > 16384 ? device.threads : 1;
}

void show_in_strips(const WindowGrid& grid, std::size_t tile, const Image& window, const ScanOptions& options,
                    int threads) {
  if (!options.show) return;
  const PixelBox core = grid.core(tile);
  parallel_blocks(core.height(), 64, threads, [&](std::size_t begin, std::size_t end, int) {
    options.show({core.left, core.top + begin, core.right, core.top + end}, grid.window(tile), window);
  });
}

/// Carries rows of tiles from the workers to the caller, and holds the workers back if the caller is slower.
class RowQueue {
 public:
  RowQueue(const WindowGrid& grid, const std::vector<bool>& wanted, int threads)
      : columns_(grid.columns()),
        lead_(columns_ + 8 * static_cast<std::size_t>(threads)),
        rows_(grid.rows()) {
    for (std::size_t tile = 0; tile < wanted.size(); ++tile)
      rows_[tile / columns_].missing += wanted[tile] ? 1 : 0;
  }

  void admit(std::size_t tile) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stopped_ || tile < (taken_ + 1) * columns_ + lead_; });
  }

  void put(std::size_t tile, std::vector<Nucleus> nuclei) {
    const std::lock_guard lock(mutex_);
    Row& row = rows_[tile / columns_];
    row.tiles.push_back(std::move(nuclei));
    if (--row.missing == 0) changed_.notify_all();
  }

  /// Adds the next row's nuclei. Returns false if the scan has stopped.
  bool take(std::vector<Nucleus>& nuclei) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return stopped_ || rows_[taken_].missing == 0; });
    if (stopped_) return false;
    Row row = std::move(rows_[taken_++]);
    changed_.notify_all();
    lock.unlock();
    for (std::vector<Nucleus>& tile : row.tiles) {
      if (nuclei.empty()) nuclei.swap(tile);
      std::ranges::move(tile, std::back_inserter(nuclei));
    }
    return true;
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    changed_.notify_all();
  }

 private:
  struct Row {
    std::vector<std::vector<Nucleus>> tiles;
    std::size_t missing = 0;
  };

  std::size_t columns_;
  std::size_t lead_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Row> rows_;
  std::size_t taken_ = 0;
  bool stopped_ = false;
};

/// On one thread this takes as long as collecting them did.
void free_pixels(std::span<Nucleus> nuclei, int threads) {
  parallel_blocks(nuclei.size(), 2048, threads, [&](std::size_t begin, std::size_t end, int) {
    for (Nucleus& nucleus : nuclei.subspan(begin, end - begin)) nucleus.pixels = std::vector<PixelRun>();
  });
}

/// Numbers the nuclei that no later row of tiles can come before, and hands them on.
void hand_on(RowQueue& queue, const WindowGrid& grid, const NucleusMethod& method,
             const std::function<void(const NucleusBand&)>& take, const ScanOptions& options, int threads) {
  std::vector<Nucleus> waiting;
  std::size_t count = 0;
  for (std::size_t row = 1; row <= grid.rows() && queue.take(waiting); ++row) {
    if (grid.size() > 1) std::ranges::sort(waiting, comes_before);
    const bool is_last = row == grid.rows();
    const double frontier = is_last ? static_cast<double>(grid.block(grid.size() - 1).bottom)
                                    : span_of_tile(grid, row * grid.columns(), method).top;
    const auto end = std::ranges::partition_point(
        waiting, [&](const Nucleus& nucleus) { return nucleus.centre.y < frontier; });
    const std::span band(waiting.begin(), end);
    if (count + band.size() > std::numeric_limits<std::uint32_t>::max())
      fail("the slide has over 2^32 nuclei");
    for (Nucleus& nucleus : band) nucleus.id = static_cast<std::uint32_t>(++count);
    const double height = is_last ? 0 : 2.0 * static_cast<double>(method.sizes.growth_reach) + 1;
    take({band, static_cast<std::size_t>(std::max(frontier - height, 0.0))});
    if (options.pixels) free_pixels(band, grid.size() == 1 ? threads : 1);
    waiting.erase(waiting.begin(), end);
    report(options.progress, static_cast<double>(row) / static_cast<double>(grid.rows()));
  }
}

}  // namespace

StartingDevice::StartingDevice(const Device& open) : threads(open.threads()) {
  std::promise<Device> promise;
  promise.set_value(open);
  device = promise.get_future();
}

StartingDevice::StartingDevice(std::shared_future<Device> opening, int host_threads)
    : device(std::move(opening)), threads(thread_count(host_threads)) {}

const Device* StartingDevice::if_open() const {
  return device.wait_for(std::chrono::seconds(0)) != std::future_status::timeout ? &device.get() : nullptr;
}

void scan_nuclei(const StartingDevice& device, const Slide& slide, const NucleusMethod& method,
                 const std::function<void(const NucleusBand&)>& take, const ScanOptions& options) {
  const Image* whole = as_one_tile(device, slide, options);
  const WindowGrid grid = choose_grid(device, slide.description(), method,
                                      whole != nullptr ? std::max(whole->width, whole->height) : options.tile,
                                      options.spares_memory);
  std::vector<bool> wanted(grid.size());
  for (std::size_t tile = 0; tile < grid.size(); ++tile) {
    wanted[tile] = grid.core(tile).width() > 0 && grid.core(tile).height() > 0 &&
                   (options.region == nullptr || options.region->may_meet(span_of_tile(grid, tile, method)));
  }

  RowQueue queue(grid, wanted, device.threads);
  const auto stop = [&] { queue.stop(); };
  const auto collect = [&](std::size_t tile, const WindowSums& found) {
    queue.put(tile, nuclei_of_tile(found, grid, tile, method, options.region,
                                   grid.size() == 1 ? measuring_threads(device, found) : 1));
  };
  std::atomic<bool> caller_failed = false;
  const auto work = [&] {
    try {
      Segmenter segmenter(device, grid, method, options.pixels, collect, stop);
      const auto admit = [&](std::size_t tile) {
        queue.admit(tile);
        if (caller_failed) throw Cancelled();
      };
      const auto visit = [&](std::size_t tile, const Image& window) {
        show_in_strips(grid, tile, window, options, grid.size() == 1 ? device.threads : 1);
        segmenter.submit(tile, window);
      };
      if (whole == nullptr) {
        visit_windows(slide, grid, wanted, decoding_threads(device), {admit, visit, stop});
      } else if (wanted[0]) {
        // The upload goes first, while no thread spins.
        segmenter.submit(0, *whole);
        show_in_strips(grid, 0, *whole, options, device.threads);
      }
      segmenter.finish();
    } catch (...) {
      stop();
      throw;
    }
  };
  // One row leaves nothing to overlap, and this thread's OpenMP team is up already.
  std::future<void> workers;
  if (grid.rows() == 1) {
    work();
  } else {
    workers = std::async(std::launch::async, work);
  }
  try {
    hand_on(queue, grid, method, take, options, device.threads);
  } catch (...) {
    caller_failed = true;
    queue.stop();
    throw;
  }
  if (workers.valid()) workers.get();
}

std::vector<Nucleus> find_nuclei(const Device& device, const Slide& slide, const NucleiOptions& options,
                                 const Progress& progress) {
  std::vector<Nucleus> nuclei;
  scan_nuclei(device, slide, plan_nuclei(slide, options, device.threads()),
              [&](const NucleusBand& band) { std::ranges::move(band.nuclei, std::back_inserter(nuclei)); },
              {.region = options.region ? &*options.region : nullptr, .progress = progress});
  return nuclei;
}

JobCost nuclei_cost(double pixels) {
  return {.cpu_core_seconds = pixels * 15e-9, .gpu_seconds = pixels * 0.2e-9};
}

}  // namespace sclpp
