// The steps of sclpp.dask.nuclei(). Between them, nuclei travel as arrays.
#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include <numeric>

#include "images.hpp"
#include "sclpp/nuclei_blocks.hpp"
#include "sclpp/nucleus_labels.hpp"
#include "sclpp/white_level.hpp"

namespace sclpp::python {
namespace {

/// The start and the end of its rows, and of its columns.
using Block = std::array<std::array<std::size_t, 2>, 2>;

PixelBox box_of(const Block& block) {
  return {block[1][0], block[0][0], block[1][1], block[0][1]};
}

Block block_of(const PixelBox& box) {
  return {{{box.top, box.bottom}, {box.left, box.right}}};
}

struct SlidePlan {
  SlidePlan(std::size_t height, std::size_t width, const NucleiOptions& options)
      : slide{.width = width, .height = height},
        method(unlevelled_method(slide, options)),
        needs_levels(!options.colours) {}

  SlideDescription slide;
  NucleusMethod method;
  bool needs_levels;
};

template <class T>
using Rows = nb::ndarray<const T, nb::shape<-1, 4>, nb::c_contig, nb::device::cpu>;

/// The measures; a row of centre and peak for each nucleus; and a row of nucleus, y, begin and end for each
/// run.
std::tuple<Result, Result, Result> segment(const SlidePlan& plan, const Target& target, const Tensor& window,
                                           const Block& block) {
  Call call(target);
  const Image image = host_image(window);
  const Device& device = call.open(nuclei_cost(static_cast<double>(image.width * image.height)));
  const std::vector<Nucleus> nuclei =
      nuclei_of_block(device, image, box_of(block), plan.slide, plan.method, call.progress());
  std::vector<double> places;
  std::vector<std::int32_t> runs;
  for (const Nucleus& nucleus : nuclei) {
    places.insert(places.end(),
                  {nucleus.centre.x, nucleus.centre.y, 1.0 * nucleus.peak_x, 1.0 * nucleus.peak_y});
    for (const PixelRun& run : nucleus.pixels)
      runs.insert(runs.end(),
                  {static_cast<std::int32_t>(&nucleus - nuclei.data()), run.y, run.begin, run.end});
  }
  const std::size_t run_count = runs.size() / 4;
  return {measures_of(measures, nuclei), Result::of(std::move(places), {nuclei.size(), 4}),
          Result::of(std::move(runs), {run_count, 4})};
}

Result number(const Rows<double>& places) {
  const Unlocked unlocked;
  if (places.shape(0) > UINT32_MAX) fail("the slide has over 2^32 nuclei");
  std::vector<Nucleus> nuclei(places.shape(0));
  for (std::uint32_t row = 0; row < nuclei.size(); ++row) {
    Nucleus& nucleus = nuclei[row];
    nucleus.id = row;
    nucleus.centre = {places(row, 0), places(row, 1)};
    nucleus.peak_x = static_cast<std::int32_t>(places(row, 2));
    nucleus.peak_y = static_cast<std::int32_t>(places(row, 3));
  }
  std::ranges::sort(nuclei, comes_before);
  std::vector<std::uint32_t> ids(nuclei.size());
  for (std::uint32_t rank = 0; rank < ids.size(); ++rank) ids[nuclei[rank].id] = rank + 1;
  return Result::of(std::move(ids));
}

/// From the runs and the ids of some blocks' nuclei.
Result paint(const Target& target,
             const std::vector<std::pair<Rows<std::int32_t>, HostTensor<std::uint32_t>>>& parts,
             const Block& block) {
  const Unlocked unlocked;
  std::vector<Nucleus> nuclei;
  for (const auto& [runs, ids] : parts) {
    const std::size_t first = nuclei.size();
    for (const std::uint32_t id : values_of(ids)) nuclei.emplace_back().id = id;
    for (std::size_t row = 0; row < runs.shape(0); ++row)
      nuclei.at(first + runs(row, 0)).pixels.push_back({runs(row, 1), runs(row, 2), runs(row, 3)});
  }
  return plane_of(paint_nuclei(nuclei, box_of(block), target.threads));
}

}  // namespace

void bind_slide_blocks(nb::module_& module) {
  const auto patches = [](const SlidePlan& plan) {
    std::vector<Block> blocks;
    if (!plan.needs_levels) return blocks;
    for (const PixelBox& box : stain_patches(plan.slide)) blocks.push_back(block_of(box));
    return blocks;
  };
  const auto count = [](const SlidePlan& plan, const Tensor& patch) {
    const Target host{"cpu", 1, 0, {}};
    Call call(host);
    const DensityCounts counts = count_densities(call.open(), host_image(patch), plan.method);
    return Result::of(std::vector(counts.begin(), counts.end()));
  };
  const auto window = [](const SlidePlan& plan, const Block& block) {
    return block_of(window_around(box_of(block), plan.slide, plan.method));
  };
  nb::class_<SlidePlan>(module, "SlidePlan")
      .def(nb::init<std::size_t, std::size_t, const NucleiOptions&>())
      .def("stain_patches", patches)
      .def("count_densities", count)
      .def("take_any_colour", [](SlidePlan& plan) { plan.method.colours = {}; })
      .def_static("shows_grey_tissue", shows_grey_tissue)
      .def("set_levels",
           [](SlidePlan& plan, const DensityCounts& counts) { plan.method.levels = stain_levels(counts); })
      .def("window_around", window)
      .def("segment", segment);
  module.def("count_for_white", [](const Tensor& part) {
    const Unlocked unlocked;
    const WhiteCounts counts = count_for_white(host_image(part), 1);
    return Result::of(std::vector(counts.begin(), counts.end()));
  });
  module.def("white_level_from", white_level_from);
  module.def("to_rgb8_with_white", [](const Target& target, const Tensor& part, std::uint16_t white) {
    const Unlocked unlocked;
    const Image rgb = to_rgb8_with_white(host_image(part), white, target.threads);
    return Result{rgb.pixels, rgb.type, {rgb.height, rgb.width, rgb.channels}};
  });
  module.def("number_nuclei", number);
  module.def("paint_nuclei", paint);
}

}  // namespace sclpp::python
