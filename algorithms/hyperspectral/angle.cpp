#include <algorithm>
#include <cmath>
#include <numbers>

#include "hyperspectral/strips.hpp"
#include "sclpp/cube_stages.hpp"

namespace sclpp::cube {

Angles spectral_angles(const Device& device, const DeviceCube& cube, std::span<const float> spectra) {
  const passes::Spectra own = spectra_of(device, cube);
  if (spectra.empty() || spectra.size() % own.bands != 0 || spectra.size() / own.bands > most_classes) {
    fail("{} values are not 1 to {} spectra of {} bands", spectra.size(), most_classes, own.bands);
  }
  Angles angles;
  angles.nearest = {device, own.pixels};
  angles.chords = {device, own.pixels};
  passes::spectral_angles(device, own, {device, spectra}, angles.nearest, angles.chords);
  return angles;
}

std::vector<std::uint8_t> label_by_angle(const Device& device, const Cube& cube,
                                         std::span<const PixelPlace> references, double most_degrees,
                                         const Progress& progress) {
  const CubeShape& shape = cube.shape;
  check_shape(shape);
  if (!(most_degrees >= 0 && most_degrees <= 180))
    fail("an angle is from 0 to 180 degrees, not {}", most_degrees);
  std::vector<float> spectra;
  for (const PixelPlace& place : references) {
    if (place.line >= shape.lines || place.sample >= shape.samples) {
      fail("line {}, sample {} is outside the cube of {} lines and {} samples", place.line, place.sample,
           shape.lines, shape.samples);
    }
    const auto line = cube.read(place.line, 1);
    const float* spectrum = &line[place.sample * shape.bands];
    if (!std::isnormal(math::unit_scale(spectrum, shape.bands))) {
      fail("the reference at line {}, sample {} is invalid or all zero", place.line, place.sample);
    }
    spectra.insert(spectra.end(), spectrum, spectrum + shape.bands);
  }

  const double longest_chord = 2 * std::sin(most_degrees * std::numbers::pi / 360);
  std::vector<std::uint8_t> labels(shape.pixels());
  for_each_strip(device, cube, stage_cost(shape, Work::angles), progress,
                 [&](const Piece& piece, const DeviceCube& strip, std::size_t first_line) {
                   const Angles angles = spectral_angles(piece.device, strip, spectra);
                   std::ranges::transform(
                       angles.nearest.read(), angles.chords.read(), &labels[first_line * shape.samples],
                       [&](std::uint8_t nearest, float chord) {
                         return std::min(chord, 2.0F) <= longest_chord ? nearest : no_class;
                       });
                 });
  return labels;
}

}  // namespace sclpp::cube
