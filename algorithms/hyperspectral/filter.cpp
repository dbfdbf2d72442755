#include "hyperspectral/filter.hpp"

#include <algorithm>

#include "hyperspectral/strips.hpp"
#include "sclpp/cube_filter.hpp"

namespace sclpp::cube {
namespace {

/// By rising spatial term, every offset that can be among the nearest of a pixel in a corner, and some more.
/// Empty if the image is too small for that.
std::vector<math::KnnOffset> nearest_offsets(const math::KnnPlan& plan) {
  const std::size_t in_corner = std::size_t{4} * plan.neighbours;
  for (int radius = 8; radius <= 4 * std::int64_t{std::max(plan.lines, plan.samples)}; radius *= 2) {
    const int lines = std::min<int>(radius, plan.half_window);
    const float unlisted = math::spatial_term(plan, radius + 1, 0);
    std::vector<math::KnnOffset> offsets;
    for (int down = -lines; down <= lines; ++down) {
      for (int across = -radius; across <= radius; ++across) {
        const float spatial = math::spatial_term(plan, down, across);
        if (spatial > 0 && spatial < unlisted)
          offsets.push_back(
              {static_cast<std::int32_t>(std::int64_t{down} * plan.samples + across), spatial, down, across});
      }
    }
    if (offsets.size() < in_corner) continue;
    std::ranges::stable_sort(offsets, {}, &math::KnnOffset::spatial);
    if (offsets.back().spatial > offsets[in_corner - 1].spatial + 1) return offsets;
  }
  return {};
}

}  // namespace

void check_options(const FilterOptions& options) {
  if (options.neighbours > math::MOST_NEIGHBOURS)
    fail("the filter takes at most {} neighbours, not {}", int{math::MOST_NEIGHBOURS}, options.neighbours);
  if (!(options.lambda >= 0.01 && options.lambda <= 1000))
    fail("lambda must be from 0.01 to 1000, not {}", options.lambda);
}

math::KnnPlan distance_plan(const FilterOptions& options) {
  math::KnnPlan plan{};
  plan.manhattan = options.distance == Distance::manhattan ? 1 : 0;
  plan.spatial_scale =
      static_cast<float>(plan.manhattan != 0 ? options.lambda : options.lambda * options.lambda);
  return plan;
}

Filter::Filter(const Device& device, const CubeShape& probabilities, const FilterOptions& options)
    : device_(device), plan_(distance_plan(options)) {
  check_options(options);
  check_shape(probabilities);
  if (probabilities.bands > most_classes)
    fail("the filter takes at most {} classes, not {}", most_classes, probabilities.bands);
  plan_.lines = probabilities.lines;
  plan_.samples = probabilities.samples;
  plan_.classes = probabilities.bands;
  plan_.neighbours = options.neighbours;
  if (options.guide_range) {
    for (const float end : *options.guide_range) math::widen_range(plan_.known_range, end);
  }
  plan_.half_window =
      std::min<std::size_t>(options.window > 0 ? options.window / 2 : plan_.lines, plan_.lines - 1);
  if (options.neighbours == 0) return;

  const std::vector<math::KnnOffset> offsets = nearest_offsets(plan_);
  plan_.listed = offsets.size();
  plan_.reach_lines = offsets.empty() ? plan_.lines : 0;
  for (const math::KnnOffset& offset : offsets) {
    if (offset.spatial > offsets[plan_.neighbours - 1].spatial + 1) break;
    // It is certain if too few others could come before it, however unlike its guide is.
    ++(offset.spatial + 1 < offsets[plan_.neighbours].spatial ? plan_.certain : plan_.contested);
    plan_.reach_lines = std::max<std::uint32_t>(plan_.reach_lines, std::abs(offset.down));
    plan_.reach_samples = std::max<std::uint32_t>(plan_.reach_samples, std::abs(offset.across));
  }
  offsets_ = {device, offsets};
}

Filtered Filter::operator()(const Array<float>& probabilities, const Array<float>& guide,
                            const Progress& progress) const {
  const CubeShape shape{plan_.lines, plan_.samples, plan_.classes};
  Filtered filtered;
  filtered.probabilities = {shape, {device_, shape.values()}};
  filtered.classes = {device_, shape.pixels()};
  passes::knn_filter(device_, probabilities, guide, offsets_, plan_, filtered.probabilities.values,
                     filtered.classes, progress);
  report(progress, 1);
  return filtered;
}

Filtered filter(const Device& device, const DeviceCube& probabilities, const DeviceCube& guide,
                const FilterOptions& options) {
  return filter(device, probabilities, guide, options, {});
}

Filtered filter(const Device& device, const DeviceCube& probabilities, const DeviceCube& guide,
                const FilterOptions& options, const Progress& progress) {
  const CubeShape& shape = probabilities.shape;
  if (guide.shape != CubeShape{shape.lines, shape.samples, 1}) {
    fail("the guide is {}x{}x{}, but the probabilities need one of {}x{}x1", guide.shape.lines,
         guide.shape.samples, guide.shape.bands, shape.lines, shape.samples);
  }
  return Filter(device, shape, options)(spectra_of(device, probabilities).values,
                                        spectra_of(device, guide).values, progress);
}

}  // namespace sclpp::cube
