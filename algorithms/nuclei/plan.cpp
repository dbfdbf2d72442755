// A slide's stain levels, from patches whose places depend on its size alone.
#include "nuclei/plan.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "morphology/planes.hpp"
#include "nuclei/white.hpp"
#include "sclpp/blur.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/nuclei_blocks.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/passes/nuclei.hpp"

namespace sclpp {
namespace {

using Histogram = std::array<std::uint64_t, 256>;

constexpr std::size_t patch_side = 256;
/// Densities up to this are glass.
constexpr int glass = 7;
/// Without these floors, dust or bare stroma would be parted into nuclei and tissue.
constexpr int least_threshold = 14;
constexpr int least_contrast = 10;
/// For a slide whose tissue the sample misses.
constexpr StainLevels usual_levels{.threshold = 32, .pale = 20, .dark = 44};

/// All patches of a small image; else a golden-ratio lattice, which keeps in step with no grid of tissue
/// cores.
std::vector<std::size_t> choose_patches(std::size_t columns, std::size_t rows) {
  const std::size_t all = columns * rows;
  const std::size_t wanted = std::clamp<std::size_t>(all / 16, 64, 512);
  std::set<std::size_t> chosen;
  for (std::size_t index = 0; index < std::min(all, wanted); ++index) {
    const double across = std::fmod((static_cast<double>(index) + 0.5) * std::numbers::phi, 1);
    chosen.insert(all <= wanted ? index
                                : (2 * index + 1) * rows / (2 * wanted) * columns +
                                      static_cast<std::size_t>(across * static_cast<double>(columns)));
  }
  return {chosen.begin(), chosen.end()};
}

template <class Counts>
void add_to(DensityCounts& total, const Counts& part) {
  std::ranges::transform(total, part, total.begin(), std::plus{});
}

math::Patch patch_of(const PixelBox& box) {
  const auto word = [](std::size_t value) { return static_cast<std::uint32_t>(value); };
  return {word(box.left), word(box.top), word(box.width()), word(box.height())};
}

DensityCounts count_on_sheet(const DeviceImage& rgb, const passes::Patches& patches, math::Sheet sheet,
                             const NucleusMethod& method) {
  const DeviceImage density = stain_density(blur(rgb, {method.sizes.blur_sigma}), method.colours);
  DensityCounts total{};
  for (const math::PatchCounts& part :
       passes::count_patches(rgb.device, rgb.pixels, rgb.stride, density.pixels, patches, sheet))
    add_to(total, part.bins);
  return total;
}

/// All patches go through the stages at once, and their borders keep the blur of each to itself.
DensityCounts sample_densities(const DeviceImage& rgb, const NucleusMethod& method) {
  std::vector<math::Patch> places;
  for (const PixelBox& box : stain_patches({.width = rgb.width, .height = rgb.height}))
    places.push_back(patch_of(box));
  const passes::Patches patches(rgb.device, places);
  const auto border = static_cast<std::uint32_t>(blur_radius({method.sizes.blur_sigma}));
  const auto slot = [border](std::size_t side) {
    return static_cast<std::uint32_t>(std::min(side, patch_side)) + 2 * border;
  };
  const math::Sheet sheet{slot(rgb.width), slot(rgb.height), border};
  const DeviceImage gathered(rgb.device,
                             ImageLayout::packed(sheet.width, sheet.slot_height * places.size(), 3));
  passes::gather_patches(rgb.device, rgb.pixels, rgb.stride, patches, sheet, gathered.pixels);
  return count_on_sheet(gathered, patches, sheet, method);
}

DensityCounts sample_densities(const Slide& slide, const NucleusMethod& method, int threads) {
  const std::vector<PixelBox> patches = stain_patches(slide.description());
  const Device host = Device::open("cpu", {.threads = 1});
  std::vector<DensityCounts> counts(patches.size());
  parallel_for(patches.size(), threads, [&](std::size_t index, int) {
    counts[index] = count_densities(host, read_patch(slide, patches[index]), method);
  });
  DensityCounts total{};
  for (const DensityCounts& part : counts) add_to(total, part);
  return total;
}

/// Otsu's two classes among the densities above `lowest`, if there are two.
std::optional<StainLevels> split(const Histogram& counts, int lowest) {
  double count = 0;
  double sum = 0;
  for (int bin = lowest + 1; bin < 256; ++bin)
    count += static_cast<double>(counts[bin]), sum += static_cast<double>(counts[bin] * bin);
  std::optional<StainLevels> best;
  double widest = 0;
  double count_below = 0;
  double sum_below = 0;
  for (int bin = lowest + 1; bin < 256; ++bin) {
    count_below += static_cast<double>(counts[bin]);
    sum_below += static_cast<double>(counts[bin] * bin);
    if (count_below == 0 || count_below == count) continue;
    const double pale = sum_below / count_below;
    const double dark = (sum - sum_below) / (count - count_below);
    const double variance = count_below * (count - count_below) * (dark - pale) * (dark - pale);
    if (variance > widest) {
      widest = variance;
      best = {bin, static_cast<int>(std::lround(pale)), static_cast<int>(std::lround(dark))};
    }
  }
  return best;
}

/// Drops a small class that is far darker than the tissue: ink, or a black border. It would take the place of
/// the nuclei.
Histogram without_ink(Histogram counts) {
  constexpr int darkest_tissue_threshold = 64;
  const std::optional<StainLevels> rough = split(counts, glass);
  if (!rough || rough->threshold <= darkest_tissue_threshold || rough->dark <= 3 * rough->pale) return counts;
  const auto first_dark = counts.begin() + rough->threshold + 1;
  if (3 * std::reduce(first_dark, counts.end()) < std::reduce(counts.begin() + glass + 1, first_dark))
    std::fill(first_dark, counts.end(), 0);
  return counts;
}

StainLevels levels_of(const Histogram& counts) {
  const std::optional<StainLevels> rough = split(counts, glass);
  if (!rough) return usual_levels;
  // On a dark slide, what is far paler than its tissue is glass too.
  StainLevels levels = split(counts, rough->pale / 2).value_or(*rough);
  levels.threshold = std::max(levels.threshold, least_threshold);
  levels.dark = std::max({levels.dark, levels.pale + least_contrast, levels.threshold + least_contrast / 2});
  return levels;
}

Colour white_in(const DensityCounts& counts) {
  return white_of(std::span(counts).last<colour_levels>());
}

/// `sample` gives the counts for a method.
template <class Sample>
NucleusMethod levelled(NucleusMethod method, Sample sample) {
  DensityCounts counts = sample(method);
  if (shows_grey_tissue(counts)) {
    method.colours = {};
    counts = sample(method);
  }
  method.levels = stain_levels(counts);
  method.white = white_in(counts);
  return method;
}

}  // namespace

std::vector<PixelBox> stain_patches(const SlideDescription& slide) {
  const std::size_t columns = (slide.width + patch_side - 1) / patch_side;
  std::vector<PixelBox> boxes;
  for (const std::size_t patch : choose_patches(columns, (slide.height + patch_side - 1) / patch_side)) {
    const std::size_t x = patch % columns * patch_side;
    const std::size_t y = patch / columns * patch_side;
    boxes.push_back({x, y, std::min(x + patch_side, slide.width), std::min(y + patch_side, slide.height)});
  }
  return boxes;
}

Image read_patch(const Slide& slide, const PixelBox& box) {
  const auto layout = ImageLayout::packed(box.width(), box.height(), 3);
  const auto pixels = allocate_host<std::uint8_t>(layout.bytes());
  slide.read(static_cast<std::int64_t>(box.left), static_cast<std::int64_t>(box.top), layout.width,
             layout.height, pixels.get(), layout.stride);
  return {layout, pixels};
}

NucleusMethod unlevelled_method(const SlideDescription& slide, const NucleiOptions& options) {
  const double microns =
      options.microns_per_pixel.value_or(slide.microns_per_pixel.value_or(assumed_microns_per_pixel));
  NucleusMethod method{NucleusSizes(microns, options.least_area),
                       options.colours.value_or(haematoxylin_colours)};
  method.colours.validate();
  return method;
}

DensityCounts count_densities(const Device& device, const Image& patch, const NucleusMethod& method) {
  const math::Patch whole = patch_of({0, 0, patch.width, patch.height});
  return count_on_sheet(upload(device, to_rgb8(patch, device.threads())), {device, std::span(&whole, 1)},
                        {whole.width, whole.height, 0}, method);
}

bool shows_grey_tissue(const DensityCounts& counts) {
  const auto channel = [&](std::size_t index) { return std::span(counts).subspan(256 * (index + 1), 256); };
  if (!std::ranges::equal(channel(0), channel(1)) || !std::ranges::equal(channel(0), channel(2)))
    return false;
  // Glass and a black border are grey on any slide.
  const auto levels = channel(0).begin();
  const int white = white_in(counts).red;
  return 200 * std::reduce(levels + white / 8, levels + white * 3 / 4) > std::reduce(levels, levels + 256);
}

StainLevels stain_levels(const DensityCounts& counts) {
  const int of_glass = density_of_glass(white_in(counts));
  Histogram of_stain{};
  std::copy(counts.begin() + of_glass, counts.begin() + 256, of_stain.begin());
  const StainLevels levels = levels_of(without_ink(of_stain));
  return {levels.threshold + of_glass, levels.pale + of_glass, levels.dark + of_glass};
}

NucleusMethod plan_nuclei(const Slide& slide, const NucleiOptions& options, int threads) {
  const NucleusMethod method = unlevelled_method(slide.description(), options);
  return options.colours ? method : levelled(method, [&](const NucleusMethod& tried) {
    return sample_densities(slide, tried, threads);
  });
}

NucleusMethod plan_nuclei(const DeviceImage& rgb, const NucleiOptions& options) {
  plane_of_rgb(rgb);
  const NucleusMethod method = unlevelled_method({.microns_per_pixel = rgb.microns_per_pixel}, options);
  return options.colours
             ? method
             : levelled(method, [&](const NucleusMethod& tried) { return sample_densities(rgb, tried); });
}

}  // namespace sclpp
