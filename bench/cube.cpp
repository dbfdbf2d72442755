#include <algorithm>
#include <cmath>
#include <numeric>

#include "cases.hpp"
#include "sclpp/cube_model.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/phantom.hpp"

namespace sclpp::bench {
namespace {

/// Four materials in patches and thin vessels, under uneven light and noise. One pixel in 499 is labelled.
LabelledCube make_scene(const CubeShape& shape, std::uint64_t seed, int threads) {
  std::vector<float> spectra(4 * shape.bands);
  for (std::size_t cell = 0; cell < spectra.size(); ++cell) {
    const std::size_t material = cell / shape.bands;
    const double along = static_cast<double>(cell % shape.bands) / static_cast<double>(shape.bands);
    spectra[cell] =
        static_cast<float>(0.4 + 0.2 * along + 0.02 * std::sin((3.0 + 4.0 * material) * along + material));
  }
  const auto values = allocate_host<float>(shape.values());
  LabelledCube scene;
  scene.ids.resize(shape.pixels());
  parallel_blocks(shape.pixels(), 4096, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t pixel = begin; pixel < end; ++pixel) {
      const std::size_t line = pixel / shape.samples;
      const std::size_t sample = pixel % shape.samples;
      const std::size_t material = (sample + line / 3) % 41 < 2 ? 3 : (line / 17 + sample / 23 * 2) % 3;
      const double light = 1 + 0.1 * std::sin(0.02 * line) * std::cos(0.03 * sample);
      for (std::size_t band = 0, cell = pixel * shape.bands; band < shape.bands; ++band, ++cell) {
        values[cell] = static_cast<float>(light * spectra[material * shape.bands + band] +
                                          0.05 * phantom_noise(seed, cell));
      }
      if (pixel % std::min<std::size_t>(499, 1 + shape.pixels() / 200) == 0)
        scene.ids[pixel] = static_cast<std::int64_t>(material) + 1;
    }
  });
  scene.raw.cube = Cube::in_memory(shape, values);
  return scene;
}

/// With `stages`, times the parts too.
void time_cube(const Setup& setup, const CubeShape& usual, bool stages, std::vector<Result>& rows) {
  const auto scaled = [&](std::size_t side) {
    return std::max<std::size_t>(48, std::lround(static_cast<double>(side) * std::sqrt(setup.scale)));
  };
  const CubeShape shape{scaled(usual.lines), scaled(usual.samples), usual.bands};
  const LabelledCube scene = make_scene(shape, setup.seed, setup.threads);
  const Device cpu = Device::open("cpu", {.threads = setup.threads});
  CubeTrainOptions options;
  options.classifier.method = Method::svm;
  const CubeModel model = train_cube(cpu, {&scene, 1}, options);
  const CubeLabels expected = classify_cube(cpu, scene.raw, model, {.probabilities = true});
  const auto frame = scene.raw.cube.read(0, shape.lines);
  const auto bytes = static_cast<double>(shape.values() * sizeof(float));
  const std::string size = fmt::format("{}x{}x{}: ", shape.lines, shape.samples, shape.bands);

  for (const Device& device : setup.devices) {
    const auto add = [&](const std::string& what, double moved, const std::function<void()>& call) {
      rows.push_back({size + what, device.description().id(), time_call([&] {
                        call();
                        device.finish();
                      }),
                      moved});
    };
    const CubeClassifier classifier(device, model);
    const DeviceCube resident = upload(device, scene.raw.cube);
    const std::size_t different = std::transform_reduce(expected.classes.begin(), expected.classes.end(),
                                                        classifier(resident).classes.read().begin(),
                                                        std::size_t{0}, std::plus{}, std::not_equal_to{});
    if (different > shape.pixels() / 10'000)
      fail("{} labels on {} differ from the CPU's", different, device.description().id());
    add("PCA, SVM and filter, on the device", bytes, [&] { (void)classifier(resident); });
    add("the same, host to host", bytes, [&] { (void)classifier(scene.raw).classes.read(); });

    const DeviceCube probabilities{{shape.lines, shape.samples, 4}, {device, expected.probabilities}};
    const cube::Pca pca = cube::fit_pca(device, resident, 1);
    const DeviceCube guide = cube::project(device, resident, pca);
    add("filter", 0, [&] { cube::filter(device, probabilities, guide); });
    if (!stages) continue;
    add("filter with lambda 0.1", 0, [&] { cube::filter(device, probabilities, guide, {.lambda = 0.1}); });
    add("fit PCA", bytes, [&] { cube::fit_pca(device, resident, 1); });
    add("project", bytes, [&] { cube::project(device, resident, pca); });
    const cube::Preparer preparer(device,
                                  {scene.raw.cube, Cube::in_memory({1, shape.samples, shape.bands}, frame)},
                                  {.smooth = 5, .normalise = true});
    add("calibrate, smooth and normalise", 2 * bytes, [&] { (void)preparer(resident); });
    add("angles to 4 spectra", bytes, [&] {
      cube::spectral_angles(device, resident, {frame.get(), 4 * shape.bands});
    });
    rows.push_back({size + "24 clusters", device.description().id(),
                    time_once([&] { cube::fit_clusters(device, resident); })});

    CubeStream stream(device, scene.raw, model);
    stream.push({frame.get(), shape.values()});
    rows.push_back({size + "a frame of a stream", device.description().id(), time_call([&] {
                      stream.push({frame.get(), shape.values()});
                      stream.pop();
                    }),
                    bytes});
  }
}

}  // namespace

Results cube_case(const Setup& setup) {
  Results results{"generated cubes of floats, 4 classes", {}};
  time_cube(setup, {1000, 1000, 100}, true, results.rows);
  time_cube(setup, {496, 442, 128}, false, results.rows);
  time_cube(setup, {552, 479, 128}, false, results.rows);
  return results;
}

}  // namespace sclpp::bench
