#include "sclpp/tissue.hpp"

#include <fmt/format.h>

#include "mosaic.hpp"
#include "sclpp/colon_phantom.hpp"
#include "timing.hpp"
#include "workload.hpp"

namespace sclpp::bench {
namespace {

enum class Kind : std::uint8_t { usual, odd, sparse };

/// The user's pictures have this scale too, unless they give their own.
Image make_input(const Request& request, double microns, Kind kind) {
  const std::size_t side = request.scaled(4096, 2, 128);
  const auto phantom = [&](std::size_t width, std::size_t height) {
    return make_colon_phantom(width, height, microns, request.seed, request.threads).image;
  };
  if (kind == Kind::odd) return phantom(side * 3 / 2 + 1, side * 2 / 3 | 1);
  std::vector<Image> pictures;
  for (const Image& image : request.inputs.images) pictures.push_back(to_rgb8(image, request.threads));
  if (pictures.empty()) pictures.push_back(phantom(side, side));
  Image image = request.scale == 0 ? pictures[0] : make_mosaic(pictures, side, kind == Kind::sparse);
  image.microns_per_pixel = image.microns_per_pixel.value_or(microns);
  return image;
}

Workload make_tissue(const Request& request, double microns, Kind kind) {
  const Image image = make_input(request, microns, kind);
  const std::shared_ptr<const Slide> slide = slide_of(image);
  const TissueMethod method = plan_tissue(*slide, plan_nuclei(*slide, {}, request.threads));
  const auto pixels = static_cast<double>(image.width * image.height);
  Workload workload{
      fmt::format("{}x{} colon at {:.3g} µm", image.width, image.height, *image.microns_per_pixel),
      7 * pixels, pixels};
  workload.host_to_host = [=](const Device& device) {
    std::vector<double> found;
    const Tissue tissue = scan_tissue(device, *slide, method, [&](const NucleusBand& band) {
      for (const Nucleus& nucleus : band.nuclei) found.push_back(nucleus.gland);
    });
    for (const auto& measure : slide_measures()) found.push_back(measure.of(tissue).value_or(-1));
    return Answer::of(std::move(found));
  };
  workload.stages = [=](const Device& device) -> std::vector<Stage> {
    const auto ignore = [](const NucleusBand&) {};
    const std::vector<Timing> times =
        time_together({[&] { scan_nuclei(device, *slide, method.nuclei, ignore, {.pixels = false}); },
                       [&] { scan_nuclei(device, *slide, method.nuclei, ignore); },
                       [&] { scan_tissue(device, *slide, method, ignore); }},
                      1);
    return {{"nuclei alone", times[0]},
            {"nuclei alone, with their pixels", times[1]},
            {"nuclei and tissue", times[2]}};
  };
  return workload;
}

}  // namespace

std::vector<Algorithm> tissue_algorithms() {
  const auto at = [](double microns, Kind kind = Kind::usual) {
    return [=](const Request& request) { return make_tissue(request, microns, kind); };
  };
  // The coarser the slide, the larger its map.
  return {{"tissue",
           Data::image,
           {{"", at(0.62)},
            {"20x", at(0.5)},
            {"40x", at(0.25)},
            {"odd sides", at(0.62, Kind::odd)},
            {"sparse", at(0.62, Kind::sparse)}}}};
}

}  // namespace sclpp::bench
