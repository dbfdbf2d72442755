#include "sclpp/nuclei.hpp"

#include <fmt/format.h>

#include <cmath>

#include "mosaic.hpp"
#include "sclpp/blur.hpp"
#include "sclpp/nuclei_blocks.hpp"
#include "sclpp/tissue_phantom.hpp"
#include "timing.hpp"
#include "workload.hpp"

namespace sclpp::bench {
namespace {

enum class Kind : std::uint8_t { usual, odd, dense, sparse };

Image make_input(const Request& request, Kind kind) {
  if (request.scale == 0) return to_rgb8(request.inputs.images[0], request.threads);
  const std::size_t side = request.scaled(4096, 2, 128);
  if (kind == Kind::odd)
    return make_tissue_phantom(side * 3 / 2 + 1, side * 2 / 3 | 1, request.seed, request.threads);
  std::vector<Image> pictures;
  for (const Image& image : request.inputs.images) pictures.push_back(to_rgb8(image, request.threads));
  if (pictures.empty()) pictures.push_back(make_tissue_phantom(2000, 2000, request.seed, request.threads));
  if (kind == Kind::dense) {
    pictures[0] = slide_of(pictures[0])->read_reduced(2, request.threads);
    pictures[0].microns_per_pixel = 0.5;
  }
  return make_mosaic(pictures, side, kind == Kind::sparse);
}

std::vector<Stage> time_stages(const DeviceImage& rgb, const NucleusMethod& method) {
  const NucleusSizes& sizes = method.sizes;
  std::vector<Stage> stages;
  const auto stage = [&](const char* what, const auto& call) {
    stages.push_back({what, time_on(rgb.device, call)});
    return call();
  };
  stage("centres alone", [&] { return find_centres(rgb, method); });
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
  return stages;
}

void list(std::span<const Nucleus> nuclei, std::vector<double>& measures) {
  for (const Nucleus& own : nuclei)
    measures.insert(measures.end(), {own.centre.x, own.centre.y, own.area, own.perimeter, own.haematoxylin});
}

Workload make_nuclei(const Request& request, Kind kind) {
  const Image image = make_input(request, kind);
  const std::shared_ptr<const Slide> slide = slide_of(image);
  const NucleusMethod method = plan_nuclei(*slide, {}, request.threads);
  const auto pixels = static_cast<double>(image.width * image.height);
  Workload workload{
      fmt::format("{}x{} H&E at {:.3g} µm", image.width, image.height, method.sizes.microns_per_pixel),
      7 * pixels, pixels};
  workload.host_to_host = [=](const Device& device) {
    std::vector<double> measures;
    scan_nuclei(device, *slide, method, [&](const NucleusBand& band) { list(band.nuclei, measures); },
                {.pixels = false});
    return Answer::of(std::move(measures));
  };
  const auto fetch = [microns = method.sizes.microns_per_pixel](const Segmentation& found) {
    std::vector<Nucleus> nuclei;
    for (const math::NucleusSums& sums : found.sums.read()) nuclei.push_back(measure(sums, microns));
    std::ranges::sort(nuclei, comes_before);
    std::vector<double> measures;
    list(nuclei, measures);
    return Answer::of(std::move(measures));
  };
  workload.resident = [=](const Device& device) -> Resident {
    return {[=, rgb = upload(device, image)] { return segment_nuclei(rgb, method); }, fetch};
  };
  workload.stages = [=](const Device& device) { return time_stages(upload(device, image), method); };
  return workload;
}

}  // namespace

std::vector<Algorithm> slide_algorithms() {
  const auto of = [](Kind kind) {
    return [kind](const Request& request) { return make_nuclei(request, kind); };
  };
  return {{"nuclei",
           Data::image,
           {{"", of(Kind::usual)},
            {"odd sides", of(Kind::odd)},
            {"dense", of(Kind::dense)},
            {"sparse", of(Kind::sparse)}}}};
}

}  // namespace sclpp::bench
