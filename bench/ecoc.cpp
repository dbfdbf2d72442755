#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cases.hpp"
#include "plain_ecoc.hpp"
#include "resample.hpp"
#include "sclpp/phantom.hpp"
#include "sclpp/volume_labeller.hpp"

namespace sclpp::bench {
namespace {

/// Times some evenly spaced slices, and scales that to the whole volume: the plain loop's cost does not
/// depend on the data.
Timing time_plain_loop(const Volume& scan, const VolumeModel& model, const LabelVolume& expected,
                       int threads) {
  const std::size_t plane = scan.shape[0] * scan.shape[1];
  std::vector<std::size_t> slices(std::min<std::size_t>(scan.shape[2], 4));
  for (std::size_t index = 0; index < slices.size(); ++index)
    slices[index] = (2 * index + 1) * scan.shape[2] / (2 * slices.size());
  std::vector<std::uint8_t> labels;
  Timing timing = time_once([&] { labels = label_plainly(scan, model, slices, threads); });
  timing.median *= static_cast<double>(scan.shape[2]) / static_cast<double>(slices.size());

  // It adds up its scores in doubles, so an exact tie may fall the other way.
  std::size_t different = 0;
  for (std::size_t voxel = 0; voxel < labels.size(); ++voxel) {
    different += labels[voxel] != expected.indices[slices[voxel / plane] * plane + voxel % plane] ? 1 : 0;
  }
  if (different > labels.size() / 100)
    fail("the plain loop differs on {} of {} voxels", different, labels.size());
  return timing;
}

}  // namespace

Results ecoc_case(const Setup& setup) {
  const auto side = static_cast<std::size_t>(std::lround(400 * std::cbrt(setup.scale)));
  const Shape shape{side, side, side};
  const LabelledScan input =
      setup.scan
          ? resample_with_noise(*setup.scan, shape, setup.classes, setup.seed, setup.threads)
          : make_phantom({.shape = shape, .classes = setup.classes, .seed = setup.seed}, setup.threads);
  const Device cpu = Device::open("cpu", {.threads = setup.threads});
  VolumeModel model;
  const Timing training = time_once([&] {
    model = train_volume(cpu, {&input, 1}, {.sample = {}, .unlabelled = {}, .intensity = Intensity::hu});
  });
  const LabelOptions options{Intensity::hu};
  const LabelVolume expected = classify_volume(cpu, input.scan, model, options);
  const Timing plain = time_plain_loop(input.scan, model, expected, setup.threads);

  Results results{
      fmt::format("{}^3 int16 {}, {} classes, {} stumps", side, setup.scan ? "scan with noise" : "phantom",
                  model.classes.size(), ecoc::Options{}.stumps),
      {{"train on 5%", "cpu", training}, {"plain loop, scaled from 4 slices", "cpu", plain}}};
  const double bytes = 3.0 * static_cast<double>(voxel_count(shape));
  const std::array<Selection, 2> selections{select_all(model.classes), {select_all(model.classes).back()}};
  for (const Device& device : setup.devices) {
    const std::string id = device.description().id();
    VolumeLabeller labeller(device, input.scan, model, options);
    if (!std::equal(expected.indices.get(), expected.indices.get() + voxel_count(shape),
                    labeller.labels().indices.get())) {
      fail("the labels on {} differ from the CPU's", id);
    }
    const auto add = [&](const char* what, const std::function<void()>& call, double moved, double baseline) {
      results.rows.push_back({what, id, time_call(call), moved, baseline});
    };
    add(
        "label, on the device", [&] { labeller.label(), device.finish(); }, bytes, plain.median);
    add(
        "label, host to host", [&] { classify_volume(device, input.scan, model, options); }, bytes,
        plain.median);
    add(
        "select, label and draw 700x650",
        [&] {
          for (const Selection& selection : {selections[1], selections[0]}) labeller.select(selection);
          (void)labeller.render();
        },
        0, 0);
  }
  return results;
}

}  // namespace sclpp::bench
