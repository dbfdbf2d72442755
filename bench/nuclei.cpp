#include "sclpp/nuclei.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cases.hpp"
#include "mosaic.hpp"
#include "sclpp/blur.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/tissue_phantom.hpp"

namespace sclpp::bench {
namespace {

Image make_input(const Setup& setup, std::size_t side) {
  if (setup.tissue.empty()) return make_tissue_phantom(side, side, setup.seed, setup.threads);
  const auto rgb = allocate_host<std::uint8_t>(side * side * 3);
  for (std::size_t y = 0; y < side; ++y) read_mosaic(setup.tissue, 0, y, side, &rgb[y * side * 3]);
  return {ImageLayout::packed(side, side, 3), rgb};
}

template <class Add>
void add_stages(const DeviceImage& rgb, const NucleusMethod& method, const Add& add) {
  const NucleusSizes& sizes = method.sizes;
  const auto stage = [&](const char* what, const auto& call) {
    add(fmt::format("  {}", what), call);
    return call();
  };
  const DeviceImage smooth = stage("blur", [&] { return blur(rgb, {sizes.blur_sigma}); });
  const DeviceImage density = stage("HSV gate and density", [&] { return stain_density(smooth); });
  const DeviceImage thresholds = stage("local thresholds", [&] { return local_thresholds(density, method); });
  const Mask stained = stage("mask", [&] { return apply_thresholds(density, thresholds); });
  const Mask filled = stage("fill holes", [&] { return fill_holes(stained, sizes.hole_reach); });
  const DeviceImage distances =
      stage("distances", [&] { return distance_transform(filled, sizes.distance_reach); });
  const DeviceImage relief = stage("blur distances", [&] { return blur(distances, {sizes.blur_sigma}); });
  const Centres centres =
      stage("local maxima", [&] { return local_maxima(relief, sizes.peak_radius, sizes.edge_level); });
  const DeviceImage labels = stage("grow", [&] { return grow_centres(centres, sizes.growth_reach); });
  stage("sum", [&] { return sum_nuclei(labels, centres, density, thresholds); });
}

}  // namespace

Results nuclei_case(const Setup& setup) {
  const auto side = static_cast<std::size_t>(std::lround(4096 * std::sqrt(setup.scale)));
  const Image image = make_input(setup, side);
  const std::shared_ptr<const Slide> slide = slide_of(image);
  const NucleusMethod method = plan_nuclei(*slide, {}, setup.threads);
  const Segmentation expected =
      segment_nuclei(upload(Device::open("cpu", {.threads = setup.threads}), image), method);

  Results results{fmt::format("{}^2 {}, {} nuclei", side,
                              setup.tissue.empty() ? "phantom" : "mosaic of tissue", expected.sums.size()),
                  {}};
  for (const Device& device : setup.devices) {
    const std::string id = device.description().id();
    const DeviceImage rgb = upload(device, image);
    const Segmentation found = segment_nuclei(rgb, method);
    if (found.sums.size() != expected.sums.size() ||
        std::memcmp(download(found.labels).row(0), download(expected.labels).row(0), found.labels.bytes()) !=
            0 ||
        !std::ranges::equal(found.sums.read(), expected.sums.read(), [](const auto& one, const auto& other) {
          return measure(one, 1) == measure(other, 1);
        })) {
      fail("the nuclei on {} differ from the CPU's", id);
    }
    const auto add = [&](const std::string& what, const std::function<void()>& call) {
      results.rows.push_back({what, id, time_call([&] { call(), device.finish(); })});
    };
    add("centres, on the device", [&] { find_centres(rgb, method); });
    add("labels and sums, on the device", [&] { segment_nuclei(rgb, method); });
    add_stages(rgb, method, add);
    add("measures, host to host", [&] {
      for (const math::NucleusSums& sums : segment_nuclei(upload(device, image), method).sums.read())
        measure(sums, assumed_microns_per_pixel);
    });
  }
  return results;
}

}  // namespace sclpp::bench
