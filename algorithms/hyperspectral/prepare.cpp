#include "hyperspectral/prepare.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "hyperspectral/strips.hpp"
#include "sclpp/cube_strips.hpp"

namespace sclpp::cube {
namespace {

std::size_t end_of(const Preparation& preparation, std::size_t raw_bands) {
  return preparation.end_band > 0 ? preparation.end_band : raw_bands;
}

/// The weight of each raw band in a prepared one.
std::map<std::size_t, double> weights_of(const Preparation& preparation, std::size_t raw_bands,
                                         std::size_t bands, std::size_t band) {
  const std::size_t kept = end_of(preparation, raw_bands) - preparation.first_band;
  const std::size_t begin = preparation.first_band + band * kept / bands;
  const std::size_t end = preparation.first_band + (band + 1) * kept / bands;
  std::map<std::size_t, double> weights;
  for (std::size_t centre = begin; centre < end; ++centre) {
    const std::size_t reach = std::min({preparation.smooth / 2, centre, raw_bands - 1 - centre});
    for (std::size_t raw = centre - reach; raw <= centre + reach; ++raw)
      weights[raw] += 1.0 / static_cast<double>((2 * reach + 1) * (end - begin));
  }
  return weights;
}

/// A white or dark reference: on the device, unless it is too large and must follow the cube strip by strip.
class Reference {
 public:
  Reference(const Device& device, const std::optional<Cube>& source, const CubeShape& shape,
            const char* name) {
    if (!source) return;
    const CubeShape& own = source->shape;
    if (own.samples != shape.samples || own.bands != shape.bands || own.lines == 0) {
      fail("the {} reference is {}x{}x{} and the cube {}x{}x{}; their samples and bands must agree", name,
           own.lines, own.samples, own.bands, shape.lines, shape.samples, shape.bands);
    }
    if (own.lines != shape.lines) {
      held_ = {device, mean_line(*source)};
      return;
    }
    by_pixel_ = source;
    if (strip_lines(device, shape) == shape.lines) held_ = upload(device, *source).values;
  }

  [[nodiscard]] Array<float> for_strip(const Device& device, std::size_t first_line,
                                       std::size_t lines) const {
    return !by_pixel_ || (first_line == 0 && held_.size() > 0)
               ? held_
               : upload(device, *by_pixel_, first_line, lines).values;
  }

 private:
  std::optional<Cube> by_pixel_;
  Array<float> held_;
};

/// For references whose shapes are right.
void check_references(const RawCube& raw) {
  for (const std::optional<Cube>* reference : {&raw.white, &raw.dark}) {
    if (!reference->has_value()) continue;
    const std::vector<double>& own = reference->value().wavelengths;
    if (const auto band = first_differing_band(own, raw.cube.wavelengths)) {
      fail("band {} is at {:.6g} nm in a reference and at {:.6g} nm in the cube", *band + 1, own[*band],
           raw.cube.wavelengths[*band]);
    }
  }
  if (!raw.white || !raw.dark) return;
  const std::size_t length = raw.cube.shape.samples * raw.cube.shape.bands;
  const auto white = raw.white->read(0, 1);
  const auto dark = raw.dark->read(0, 1);
  std::size_t darker = 0;
  for (std::size_t cell = 0; cell < length; ++cell) darker += white[cell] < dark[cell] ? 1 : 0;
  if (10 * darker > 9 * length) fail("the white reference is darker than the dark one; are they swapped?");
}

}  // namespace

std::vector<float> mean_line(const Cube& reference) {
  check_shape(reference.shape);
  const std::size_t length = reference.shape.samples * reference.shape.bands;
  std::vector<double> sums(length);
  std::vector<double> counts(length);
  const std::size_t at_once = 1 + (std::size_t{16} << 20) / length;
  for (std::size_t first = 0; first < reference.shape.lines; first += at_once) {
    const std::size_t lines = std::min(at_once, reference.shape.lines - first);
    const auto values = reference.read(first, lines);
    for (const float* line = values.get(); line < values.get() + lines * length; line += length) {
      for (std::size_t cell = 0; cell < length; ++cell) {
        sums[cell] += std::isfinite(line[cell]) ? line[cell] : 0;
        counts[cell] += std::isfinite(line[cell]) ? 1 : 0;
      }
    }
  }
  std::vector<float> means(length);
  std::ranges::transform(sums, counts, means.begin(), std::divides{});
  return means;
}

std::optional<std::size_t> first_differing_band(std::span<const double> first,
                                                std::span<const double> second) {
  if (first.empty() || first.size() != second.size()) return std::nullopt;
  // Headers round their wavelengths, so a quarter of a band's spacing is let pass.
  const auto [shortest, longest] = std::ranges::minmax(second);
  const double tolerance = std::max(0.05, (longest - shortest) / static_cast<double>(4 * second.size()));
  for (std::size_t band = 0; band < first.size(); ++band) {
    if (std::abs(first[band] - second[band]) > tolerance) return band;
  }
  return std::nullopt;
}

std::size_t prepared_bands(const Preparation& preparation, std::size_t raw_bands) {
  const std::size_t end = end_of(preparation, raw_bands);
  if (preparation.smooth % 2 == 0) fail("the moving mean's width must be odd, not {}", preparation.smooth);
  if (preparation.first_band >= end || end > raw_bands) {
    fail("cannot keep the bands from index {} up to {} of a cube with {}", preparation.first_band, end,
         raw_bands);
  }
  if (preparation.bands > end - preparation.first_band)
    fail("cannot average {} bands down to {}", end - preparation.first_band, preparation.bands);
  return preparation.bands > 0 ? preparation.bands : end - preparation.first_band;
}

struct Preparer::State {
  State(const Device& target, const RawCube& raw)
      : device(target),
        shape(raw.cube.shape),
        white(target, raw.white, shape, "white"),
        dark(target, raw.dark, shape, "dark") {}

  Device device;
  CubeShape shape;
  Reference white;
  Reference dark;
  passes::PreparePlan plan;
  std::vector<double> wavelengths;
  bool does_nothing = false;
};

Preparer::Preparer(const Device& device, const RawCube& raw, const Preparation& preparation) {
  const Cube& cube = raw.cube;
  check_shape(cube.shape);
  if (!cube.wavelengths.empty() && cube.wavelengths.size() != cube.shape.bands) {
    fail("the cube has {} wavelengths for {} bands", cube.wavelengths.size(), cube.shape.bands);
  }
  const std::size_t bands = prepared_bands(preparation, cube.shape.bands);
  const auto state = std::make_shared<State>(device, raw);
  check_references(raw);
  std::vector<math::BandTaps> taps;
  std::vector<float> weights;
  for (std::size_t band = 0; band < bands; ++band) {
    const std::map<std::size_t, double> own = weights_of(preparation, cube.shape.bands, bands, band);
    std::vector<float> own_weights;
    double wavelength = 0;
    for (const auto& [raw_band, weight] : own) {
      own_weights.push_back(static_cast<float>(weight));
      wavelength += cube.wavelengths.empty() ? 0 : weight * cube.wavelengths[raw_band];
    }
    if (band == 0 || !std::ranges::equal(own_weights, std::span(weights).last(taps.back().count)))
      weights.insert(weights.end(), own_weights.begin(), own_weights.end());
    taps.push_back({static_cast<std::uint16_t>(own.begin()->first), static_cast<std::uint16_t>(own.size()),
                    static_cast<std::uint32_t>(weights.size() - own.size())});
    if (!cube.wavelengths.empty()) state->wavelengths.push_back(wavelength);
  }
  state->plan.shape.raw_bands = cube.shape.bands;
  state->plan.shape.bands = bands;
  state->plan.normalise = preparation.normalise;
  state->does_nothing =
      !raw.white && !raw.dark && !preparation.normalise && bands == cube.shape.bands && weights.size() == 1;
  if (!state->does_nothing) {
    state->plan.taps = {device, taps};
    state->plan.weights = {device, weights};
  }
  state_ = state;
}

std::size_t Preparer::bands() const {
  return state_->plan.shape.bands;
}

const std::vector<double>& Preparer::wavelengths() const {
  return state_->wavelengths;
}

DeviceCube Preparer::operator()(const DeviceCube& strip, std::size_t first_line) const {
  const State& state = *state_;
  const CubeShape& shape = strip.shape;
  if (shape.samples != state.shape.samples || shape.bands != state.shape.bands ||
      first_line + shape.lines > state.shape.lines) {
    fail("a strip of {}x{}x{} from line {} is no part of a cube of {}x{}x{}", shape.lines, shape.samples,
         shape.bands, first_line, state.shape.lines, state.shape.samples, state.shape.bands);
  }
  if (state.does_nothing) return strip;
  passes::PreparePlan plan = state.plan;
  plan.white = state.white.for_strip(state.device, first_line, shape.lines);
  plan.dark = state.dark.for_strip(state.device, first_line, shape.lines);
  plan.shape.pixels = spectra_of(state.device, strip).pixels;
  plan.shape.white_pixels = plan.white.size() / shape.bands;
  plan.shape.dark_pixels = plan.dark.size() / shape.bands;
  DeviceCube prepared{{shape.lines, shape.samples, bands()}, {state.device, shape.pixels() * bands()}};
  passes::prepare_spectra(state.device, strip.values, plan, prepared.values);
  return prepared;
}

Cube prepare(const Device& device, const RawCube& raw, const Preparation& preparation) {
  const Preparer preparer(device, raw, preparation);
  return through_stage(
      device, raw.cube, preparer.bands(), preparer.wavelengths(), [=](const Device& member) -> Stage {
        return &member.backend() == &device.backend() ? preparer : Preparer(member, raw, preparation);
      });
}

}  // namespace sclpp::cube
