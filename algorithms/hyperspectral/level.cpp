#include "hyperspectral/level.hpp"

#include <algorithm>
#include <cmath>

#include "sclpp/cube_model.hpp"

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
    // A prime stride keeps out of step with the bands.
    for (std::size_t index = slot * from_each_; index < (slot + 1) * from_each_; ++index)
      values_[index] = strip[(line - first_line) * width + index * 2'654'435'761U % width];
  }
}

double LevelSample::level() const {
  std::vector<float> positive = values_;
  std::erase_if(positive, [](float value) { return value <= 0 || !std::isfinite(value); });
  if (positive.empty()) return 0;
  const auto bright = positive.end() - 1 - std::ssize(positive) / 50;
  std::ranges::nth_element(positive, bright);
  return *bright;
}

}  // namespace cube

double level_of(const Cube& cube) {
  cube::LevelSample sample({cube});
  sample.watched().cube.read(0, cube.shape.lines);
  return sample.level();
}

void check_level(double level, const CubeModel& model) {
  // Scenes differ by less than this, and units, such as shares and percent, by more.
  constexpr double most_ratio = 30;
  if (level == 0 || model.levels.empty()) return;
  const auto [least, greatest] = std::ranges::minmax(model.levels);
  if (level >= least / most_ratio && level <= greatest * most_ratio) return;
  fail(
      "the cube's values reach about {:.3g}, but those of the training {:.3g}, so their units seem to "
      "differ; "
      "rescale the cube, train with a white reference or normalising, or set any-scale to accept it",
      level, std::clamp(level, least, greatest));
}

}  // namespace sclpp
