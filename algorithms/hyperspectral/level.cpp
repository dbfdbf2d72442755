#include "hyperspectral/level.hpp"

#include <algorithm>
#include <cmath>

namespace sclpp {
namespace cube {

LevelSample::LevelSample(const RawCube& raw)
    : watched_(raw),
      lines_(std::min<std::size_t>(raw.cube.shape.lines, 16)),
      from_each_(std::min<std::size_t>(raw.cube.shape.samples * raw.cube.shape.bands, 128)),
      values_(lines_ * from_each_) {
  watched_.cube.read = [this, read = raw.cube.read](std::size_t first, std::size_t count) {
    auto strip = read(first, count);
    take(strip.get(), first, count);
    return strip;
  };
}

void LevelSample::take(const float* strip, std::size_t first_line, std::size_t count) {
  const CubeShape& shape = watched_.cube.shape;
  const std::size_t width = shape.samples * shape.bands;
  for (std::size_t slot = 0; slot < lines_; ++slot) {
    const std::size_t line = (2 * slot + 1) * shape.lines / (2 * lines_);
    if (line < first_line || line >= first_line + count) continue;
    for (std::size_t index = slot * from_each_; index < (slot + 1) * from_each_; ++index) {
      // Steps of the golden ratio cover a line evenly, and keep out of step with the bands.
      const double along = static_cast<std::uint32_t>(index * 2'654'435'769U) * 0x1p-32;
      values_[index] = strip[(line - first_line) * width + static_cast<std::size_t>(along * width)];
    }
  }
}

std::optional<CubeLevel> LevelSample::level() const {
  std::vector<float> positive = values_;
  std::erase_if(positive, [](float value) { return value <= 0 || !std::isfinite(value); });
  if (positive.empty()) return {};
  const auto median = positive.begin() + std::ssize(positive) / 2;
  std::ranges::nth_element(positive, median);
  return {{*median, *std::max_element(median, positive.end())}};
}

}  // namespace cube

std::optional<CubeLevel> level_of(const Cube& cube) {
  cube::LevelSample sample({cube});
  sample.watched().cube.read(0, cube.shape.lines);
  return sample.level();
}

void check_level(const CubeLevel& level, const CubeModel& model) {
  if (model.levels.empty()) return;
  // A median against a peak, so that neither dark backgrounds nor glints set two scenes apart.
  constexpr double most_ratio = 6;
  const auto [median, peak] = level;
  for (const auto& [trained_median, trained_peak] : model.levels) {
    if (median <= most_ratio * trained_peak && trained_median <= most_ratio * peak) return;
  }
  fail(
      "the cube's values are around {:.3g}, but the training's around {:.3g}, so their units seem to differ; "
      "rescale the cube, train with a white reference or normalising, or set any-scale to accept it",
      median, model.levels[0][0]);
}

}  // namespace sclpp
