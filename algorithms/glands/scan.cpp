// The scan for nuclei fills the map. Each time that a row of its windows is complete they go through the
// device, and the nuclei above them are handed on.
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "glands/census.hpp"
#include "glands/mask_rows.hpp"
#include "glands/slide_map.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp {
namespace {

/// In µm.
constexpr double overlap = 230;
/// Windows start on whole words of their masks, which also lines up their ridges and squares.
constexpr std::size_t word = MaskRows::word;
/// Each takes about 30 MiB.
constexpr int most_windows_at_once = 16;
constexpr int most_windows_on_gpu = 4;
/// A pass over fewer pixels takes less time than it does to share it out.
constexpr std::size_t least_shared_window = 50'000;

std::size_t margin_of(const TissueMethod& method) {
  return static_cast<std::size_t>(std::ceil(overlap / method.map_microns() / word)) * word;
}

/// The part of the map that a region needs.
PixelBox extent_of(const SlideDescription& slide, const TissueMethod& method, const Region* region) {
  const PixelBox whole{0, 0, (slide.width - 1) / method.factor + 1, (slide.height - 1) / method.factor + 1};
  if (region == nullptr) return whole;
  const Box bounds = region->bounds();
  const auto margin = static_cast<double>(margin_of(method));
  const auto moved = [&](double place, double by, std::size_t least, std::size_t most) {
    return static_cast<std::size_t>(std::clamp(place / static_cast<double>(method.factor) + by,
                                               static_cast<double>(least), static_cast<double>(most)));
  };
  const std::size_t left = moved(bounds.left, -margin, 0, whole.right - 1) / word * word;
  const std::size_t top = moved(bounds.top, -margin, 0, whole.bottom - 1) / word * word;
  return {left, top, moved(bounds.right, margin, left + 1, whole.right),
          moved(bounds.bottom, margin, top + 1, whole.bottom)};
}

/// A window's span along one axis, and the part of that whose result is kept.
struct Span {
  std::size_t begin, core_begin, core_end, end;
};

/// As few windows as will do, of nearly one size, so that each can reuse the memory of the last.
std::vector<Span> spans_of(std::size_t begin, std::size_t end, const TissueMethod& method) {
  const std::size_t margin = margin_of(method);
  const std::size_t inner = std::max(end - begin, 2 * margin + 1) - 2 * margin;
  const std::size_t count = (inner - 1) / method.block + 1;
  const std::size_t step = ((inner - 1) / count / word + 1) * word;
  std::vector<Span> spans;
  for (std::size_t start = begin; start < begin + inner; start += step)
    spans.push_back({start, start + margin, start + margin + step, start + 2 * margin + step});
  spans.front().core_begin = begin;
  spans.back().core_end = spans.back().end = end;
  return spans;
}

class TissueScan {
 public:
  TissueScan(const StartingDevice& device, const SlideDescription& slide, const TissueMethod& method,
             const Region* region)
      : device_(device),
        method_(method),
        height_(slide.height),
        extent_(extent_of(slide, method, region)),
        columns_(spans_of(extent_.left, extent_.right, method)),
        rows_(spans_of(extent_.top, extent_.bottom, method)),
        map_(method.factor, method.white, extent_),
        census_(slide, method, extent_, region) {}

  [[nodiscard]] SlideMap& map() { return map_; }
  [[nodiscard]] Tissue finish() { return census_.finish(); }

  [[nodiscard]] Region pixels_needed() const {
    const auto scaled = [this](std::size_t place) { return static_cast<double>(place * method_.factor); };
    return Region::rectangle(scaled(extent_.left), scaled(extent_.top), scaled(extent_.width()),
                             scaled(extent_.height()));
  }

  void add(const NucleusBand& band, const std::function<void(const NucleusBand&)>& take) {
    map_.add_nuclei(band.nuclei, tallest_nucleus(), device_.threads);
    const bool is_last = band.settled_rows == height_;
    const std::size_t first = next_row_;
    while (next_row_ < rows_.size() &&
           (is_last || rows_[next_row_].end * method_.factor <= band.settled_rows))
      ++next_row_;
    if (next_row_ > first) analyse(std::span(rows_).subspan(first, next_row_ - first), is_last);
    if (next_row_ < rows_.size()) map_.forget_rows_before(rows_[next_row_].begin);
    hand_on(band.nuclei, is_last, take);
  }

 private:
  struct LoneThread {
    Device device;
    std::size_t pixels;
  };

  [[nodiscard]] std::size_t tallest_nucleus() const { return 2 * method_.nuclei.sizes.growth_reach + 1; }

  /// While the nuclei keep every core busy, a team would wait at each pass for its slowest member. So the CPU
  /// gives each window one thread, with a memory pool that stays warm.
  const Device& device_for(int worker, const PixelBox& window, bool is_alone) {
    const Device& device = device_.device.get();
    if (device.description().api != Api::cpu || is_alone) return device;
    std::optional<LoneThread>& own = lone_threads_[worker];
    // A pool would keep the memory for each size that it has seen.
    const std::size_t pixels = window.width() * window.height();
    if (!own || own->pixels != pixels) own = {Device::open("cpu", {.threads = 1}), pixels};
    return own->device;
  }

  void analyse(std::span<const Span> rows, bool is_last) {
    const PixelBox cores{extent_.left, rows.front().core_begin, extent_.right, rows.back().core_end};
    std::vector<MaskRows> masks(4, MaskRows(cores));
    const std::size_t count = rows.size() * columns_.size();
    // Once the nuclei are done, a few windows go faster in turn on all threads than side by side on one each.
    // So do any number on a GPU, whose waits are then short.
    const bool is_cpu = device_.device.get().description().api == Api::cpu;
    const bool are_few = 3 * count <= 2 * static_cast<std::size_t>(std::max(device_.threads, 2));
    const bool go_in_turn = is_last && (are_few || !is_cpu);
    const int workers =
        go_in_turn ? 1 : std::min(device_.threads, is_cpu ? most_windows_at_once : most_windows_on_gpu);
    parallel_for(count, workers, [&](std::size_t index, int worker) {
      const Span& row = rows[index / columns_.size()];
      const Span& column = columns_[index % columns_.size()];
      const PixelBox window{column.begin, row.begin, column.end, row.end};
      const PixelBox core{column.core_begin, row.core_begin, column.core_end, row.core_end};
      const bool is_alone = go_in_turn && window.width() * window.height() >= least_shared_window;
      const Device& device = device_for(worker, window, is_alone);
      const Compartments found = find_compartments(
          upload(device, map_.window(window, workers == 1 ? device.threads() : 1)), method_);
      const std::array parts{&found.glands, &found.lumina, &found.surface, &found.empty};
      for (std::size_t part = 0; part < parts.size(); ++part) masks[part].insert(*parts[part], window, core);
    });
    CompartmentRuns runs;
    const std::array parts{&runs.glands, &runs.lumina, &runs.surface, &runs.empty};
    parallel_for(parts.size(), device_.threads,
                 [&](std::size_t part, int) { *parts[part] = masks[part].runs(); });
    census_.add_rows(runs, cores.bottom, device_.threads);
  }

  /// Hands on those of the waiting and the `fresh` nuclei whose glands are known, and keeps the others.
  void hand_on(std::span<Nucleus> fresh, bool is_last, const std::function<void(const NucleusBand&)>& take) {
    const std::size_t frontier =
        is_last ? height_ : std::min(census_.settled_rows() * method_.factor, height_);
    std::vector<Nucleus> earlier = std::exchange(waiting_, {});
    if (!earlier.empty()) std::ranges::move(fresh, std::back_inserter(earlier));
    const std::span all = earlier.empty() ? fresh : std::span(earlier);
    const auto end = std::ranges::partition_point(
        all, [&](const Nucleus& nucleus) { return nucleus.centre.y < static_cast<double>(frontier); });
    waiting_.assign(std::move_iterator(end), std::move_iterator(all.end()));
    const std::size_t tallest = is_last ? 0 : tallest_nucleus();
    take({census_.place({all.begin(), end}, device_.threads), frontier - std::min(frontier, tallest)});
  }

  const StartingDevice& device_;
  const TissueMethod& method_;
  std::size_t height_;
  PixelBox extent_;
  std::vector<Span> columns_;
  std::vector<Span> rows_;
  std::array<std::optional<LoneThread>, most_windows_at_once> lone_threads_;
  SlideMap map_;
  Census census_;
  std::size_t next_row_ = 0;
  std::vector<Nucleus> waiting_;
};

}  // namespace

void TissueMethod::validate() const {
  if (block == 0 || block % word != 0 || block > 1024)
    fail("the map's blocks are a multiple of {} pixels, up to 1024, not {}", word, block);
  // The finest is where a wall is as many pixels deep as a key can count.
  if (!(map_microns() >= 1.3 && map_microns() <= NucleusSizes::coarsest_microns))
    fail("a tissue map has from 1.3 to 4 µm a pixel, not {:g}", map_microns());
  if (std::min({white.red, white.green, white.blue}) == 0)
    fail("the slide's white must not be 0 in any channel");
  if (levels.dark - levels.pale < 4) fail("nuclei must be darker than their tissue");
}

Tissue scan_tissue(const StartingDevice& device, const Slide& slide, const TissueMethod& method,
                   const std::function<void(const NucleusBand&)>& take, const ScanOptions& options) {
  method.validate();
  TissueScan scan(device, slide.description(), method, options.region);
  const Region needed = scan.pixels_needed();
  ScanOptions for_map = options;
  for_map.region = options.region != nullptr ? &needed : nullptr;
  for_map.pixels = true;
  for_map.spares_memory = true;
  for_map.show = [&](const PixelBox& core, const PixelBox& window, const Image& rgb) {
    scan.map().add_colours(core, window, rgb);
    if (options.show) options.show(core, window, rgb);
  };
  scan_nuclei(
      device, slide, method.nuclei, [&](const NucleusBand& band) { scan.add(band, take); }, for_map);
  return scan.finish();
}

Tissue find_tissue(const Device& device, const Slide& slide, const NucleiOptions& options,
                   const Progress& progress) {
  std::vector<Nucleus> nuclei;
  Tissue tissue = scan_tissue(
      device, slide, plan_tissue(slide, plan_nuclei(slide, options, device.threads()), device.threads()),
      [&](const NucleusBand& band) { std::ranges::move(band.nuclei, std::back_inserter(nuclei)); },
      {.region = options.region ? &*options.region : nullptr, .progress = progress});
  tissue.nuclei = std::move(nuclei);
  return tissue;
}

}  // namespace sclpp
