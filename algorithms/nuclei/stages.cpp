#include <algorithm>
#include <cmath>

#include "morphology/planes.hpp"
#include "nuclei/gate.hpp"
#include "nuclei/specks.hpp"
#include "sclpp/blur.hpp"
#include "sclpp/nuclei_stages.hpp"
#include "sclpp/passes/nuclei.hpp"

namespace sclpp {
namespace {

/// Beyond it a nucleus's second moments could pass 2^32.
constexpr std::size_t longest_growth = 234;

void check_fit(const DeviceImage& image, ElementType type, math::Plane expected, const Device& device) {
  const math::Plane plane = plane_of(image, type);
  if (plane.width != expected.width || plane.height != expected.height) {
    fail("expected an image of {}x{} pixels, not {}x{}", expected.width, expected.height, plane.width,
         plane.height);
  }
  if (&image.device.backend() != &device.backend()) fail("the images are on different devices");
}

passes::Numbering numbering_of(const Centres& centres) {
  return {centres.before_row, centres.before_word, static_cast<std::uint32_t>(centres.count)};
}

struct Stain {
  DeviceImage density;
  DeviceImage thresholds;
};

Stain stain_of(const DeviceImage& rgb, const NucleusMethod& method) {
  plane_of_rgb(rgb);
  const DeviceImage density = stain_density(blur(rgb, {method.sizes.blur_sigma}), method.colours);
  return {density, local_thresholds(density, method)};
}

Centres centres_of(const Stain& stain, const NucleusSizes& sizes) {
  const Mask mask = fill_holes(apply_thresholds(stain.density, stain.thresholds), sizes.hole_reach);
  const DeviceImage relief = blur(distance_transform(mask, sizes.distance_reach), {sizes.blur_sigma});
  return local_maxima(relief, sizes.peak_radius, sizes.edge_level);
}

}  // namespace

DeviceImage rgb_to_hsv(const DeviceImage& rgb) {
  const math::Plane plane = plane_of_rgb(rgb);
  DeviceImage hsv(rgb.device, rgb.packed());
  passes::convert_to_hsv(rgb.device, plane, rgb.pixels, rgb.stride, hsv.pixels);
  return hsv;
}

DeviceImage stain_density(const DeviceImage& rgb, const HsvBounds& colours) {
  const math::Plane plane = plane_of_rgb(rgb);
  DeviceImage density = new_image(rgb.device, plane, ElementType::u8);
  passes::stain_density(rgb.device, plane, rgb.pixels, rgb.stride, gate_of(colours), density.pixels);
  return density;
}

DeviceImage local_thresholds(const DeviceImage& density, const NucleusMethod& method) {
  const Device& device = density.device;
  const math::Plane plane = plane_of(density, ElementType::u8);
  const DeviceImage cells = new_image(device, passes::cells_of(plane), ElementType::u8);
  DeviceImage thresholds = new_image(device, passes::cells_of(plane), ElementType::u8);
  if (!method.levels) {
    thresholds.pixels.write_bytes(0, std::vector<std::uint8_t>(thresholds.bytes()).data(),
                                  thresholds.bytes());
    return thresholds;
  }
  passes::average_cells(device, plane, density.pixels, *method.levels, cells.pixels);
  passes::cell_thresholds(device, plane, cells.pixels, blur(cells, {method.sizes.mean_sigma}).pixels,
                          *method.levels, method.sizes.darkest_radius, thresholds.pixels);
  return blur(thresholds);
}

Mask apply_thresholds(const DeviceImage& density, const DeviceImage& thresholds) {
  const math::Plane plane = plane_of(density, ElementType::u8);
  check_fit(thresholds, ElementType::u8, passes::cells_of(plane), density.device);
  Mask mask(density.device, plane.width, plane.height);
  passes::apply_thresholds(mask.device, plane, density.pixels, thresholds.pixels, mask.words);
  return mask;
}

Centres local_maxima(const DeviceImage& relief, std::size_t radius, std::size_t level) {
  const Device& device = relief.device;
  const math::Plane plane = plane_of(relief, ElementType::u16);
  if (radius < 1 || radius > 127) fail("the radius of local maxima is from 1 to 127 pixels, not {}", radius);
  const Mask mask(device, plane.width, plane.height);
  const DeviceImage steps = new_image(device, plane, ElementType::u16);
  passes::find_steps(device, plane, relief.pixels, radius, std::min<std::size_t>(level, 65535), steps.pixels,
                     mask.words);
  const passes::Numbering numbers = passes::number_bits(device, plane, mask.words);
  return {mask, steps, numbers.count, numbers.rows, numbers.words};
}

DeviceImage grow_centres(const Centres& centres, std::size_t reach) {
  if (reach > longest_growth) fail("centres grow by at most {} pixels, not {}", longest_growth, reach);
  const Mask& mask = centres.mask;
  DeviceImage labels = new_image(mask.device, plane_of(mask), ElementType::u32);
  passes::follow_steps(mask.device, plane_of(mask), centres.steps.pixels, mask.words, numbering_of(centres),
                       reach, labels.pixels);
  return labels;
}

Segmentation sum_nuclei(const DeviceImage& labels, const Centres& centres, const DeviceImage& density,
                        const DeviceImage& thresholds) {
  const Device& device = centres.mask.device;
  const math::Plane plane = plane_of(centres.mask);
  check_fit(labels, ElementType::u32, plane, device);
  check_fit(density, ElementType::u8, plane, device);
  check_fit(thresholds, ElementType::u8, passes::cells_of(plane), device);
  return {labels, passes::sum_nuclei(device, plane, labels.pixels, centres.mask.words, numbering_of(centres),
                                     density.pixels, thresholds.pixels)};
}

math::SpeckRule speck_rule(const NucleusMethod& method) {
  // A nucleus exceeds its thresholds by a share of the slide's contrast, and a small or ragged one by more.
  const double contrast = method.levels ? method.levels->dark - method.levels->pale : 0;
  const double microns = method.sizes.microns_per_pixel;
  return {.least_area = static_cast<std::uint32_t>(method.sizes.least_area),
          .excess = static_cast<std::uint32_t>(contrast * 0.75 / (microns * microns)),
          .excess_a_pixel = static_cast<std::uint32_t>(256 * contrast * 0.25),
          .allowance = static_cast<std::uint32_t>(256 * contrast * 0.06 * microns)};
}

void drop_specks(Segmentation& nuclei, const NucleusMethod& method) {
  const DeviceImage& labels = nuclei.labels;
  nuclei.sums = passes::drop_specks(labels.device, plane_of(labels, ElementType::u32), labels.pixels,
                                    nuclei.sums, speck_rule(method));
}

Centres find_centres(const DeviceImage& rgb, const NucleusMethod& method) {
  return centres_of(stain_of(rgb, method), method.sizes);
}

Segmentation segment_with_specks(const DeviceImage& rgb, const NucleusMethod& method) {
  const Stain stain = stain_of(rgb, method);
  const Centres centres = centres_of(stain, method.sizes);
  return sum_nuclei(grow_centres(centres, method.sizes.growth_reach), centres, stain.density,
                    stain.thresholds);
}

Segmentation segment_nuclei(const DeviceImage& rgb, const NucleusMethod& method) {
  Segmentation nuclei = segment_with_specks(rgb, method);
  drop_specks(nuclei, method);
  return nuclei;
}

}  // namespace sclpp
