#include "sclpp/samples.hpp"

#include <algorithm>
#include <cmath>

#include "sclpp/error.hpp"

namespace sclpp {

void TrainingSet::validate() const {
  if (samples.rows == 0 || samples.features == 0 || !samples.values) fail("there are no samples to train on");
  if (samples.rows >= std::size_t{1} << 31) fail("{} samples are past the limit of 2^31", samples.rows);
  if (classes.size() != samples.rows)
    fail("there are {} samples but {} labels", samples.rows, classes.size());
  if (class_count < 2 || class_count > most_classes) {
    fail("training needs 2 to {} classes, not {}", most_classes, class_count);
  }
  if (const std::size_t highest = std::ranges::max(classes); highest >= class_count) {
    fail("a sample has class {}, but there are {} classes", highest, class_count);
  }
}

ClassInfo default_class(std::int64_t id, std::size_t index) {
  if (id == 0) return {id, "0", {}};
  // Steps of the golden angle keep any run of hues well apart.
  const double hue = std::fmod(static_cast<double>(index) * 0.61803398875 + 0.4, 1.0) * 6;
  const double saturation = index % 3 == 2 ? 0.5 : 0.72;
  const auto channel = [&](double offset) {
    const double sector = std::fmod(offset + hue, 6.0);
    const double dip = std::clamp(std::min(sector, 4 - sector), 0.0, 1.0);
    return static_cast<std::uint8_t>(std::lround(240 * (1 - saturation * dip)));
  };
  return {id, std::to_string(id), {channel(5), channel(3), channel(1)}};
}

std::vector<std::uint8_t> class_indices(std::span<const ClassInfo> classes,
                                        std::span<const std::int64_t> ids) {
  std::vector<std::uint8_t> indices;
  for (const std::int64_t id : ids) {
    const auto found = std::ranges::find(classes, id, &ClassInfo::id);
    indices.push_back(found == classes.end() ? no_class : found - classes.begin());
  }
  return indices;
}

}  // namespace sclpp
