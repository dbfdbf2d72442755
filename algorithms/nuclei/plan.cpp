// A slide's stain levels, from patches whose places depend on its size alone.
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "sclpp/blur.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/nuclei.hpp"
#include "sclpp/parallel.hpp"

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

Histogram sample_densities(const Slide& slide, const NucleusMethod& method, int threads) {
  const SlideDescription& about = slide.description();
  const std::size_t columns = (about.width + patch_side - 1) / patch_side;
  const std::vector<std::size_t> patches =
      choose_patches(columns, (about.height + patch_side - 1) / patch_side);
  const Device host = Device::open("cpu", {.threads = 1});
  std::vector<Histogram> counts(thread_count(threads));
  parallel_for(patches.size(), threads, [&](std::size_t index, int worker) {
    const std::size_t x = patches[index] % columns * patch_side;
    const std::size_t y = patches[index] / columns * patch_side;
    const DeviceImage patch(host, ImageLayout::packed(std::min(patch_side, about.width - x),
                                                      std::min(patch_side, about.height - y), 3));
    slide.read(static_cast<std::int64_t>(x), static_cast<std::int64_t>(y), patch.width, patch.height,
               static_cast<std::uint8_t*>(patch.pixels.handle()), patch.stride);
    const Image density = download(stain_density(blur(patch, {method.sizes.blur_sigma}), method.colours));
    for (std::size_t row = 0; row < density.height; row += 2) {
      for (std::size_t column = 0; column < density.width; column += 2)
        ++counts[worker][density.row(row)[column]];
    }
  });
  Histogram total{};
  for (const Histogram& part : counts) {
    for (std::size_t bin = 0; bin < total.size(); ++bin) total[bin] += part[bin];
  }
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

}  // namespace

NucleusMethod plan_nuclei(const Slide& slide, const NucleiOptions& options, int threads) {
  const double microns = options.microns_per_pixel.value_or(
      slide.description().microns_per_pixel.value_or(assumed_microns_per_pixel));
  NucleusMethod method{NucleusSizes(microns, options.least_area),
                       options.colours.value_or(haematoxylin_colours)};
  method.colours.validate();
  if (!options.colours) method.levels = levels_of(without_ink(sample_densities(slide, method, threads)));
  return method;
}

}  // namespace sclpp
