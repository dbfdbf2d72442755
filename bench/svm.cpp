#include <algorithm>
#include <cmath>

#include "cases.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/phantom.hpp"

namespace sclpp::bench {
namespace {

struct Spectra {
  std::size_t pixels;
  std::size_t bands;
  std::size_t classes;
};

constexpr std::array shapes{Spectra{1'000'000, 100, 4}, Spectra{500'000, 204, 6}, Spectra{500'000, 204, 16},
                            Spectra{4'000'000, 8, 4},   Spectra{125'000, 800, 4}, Spectra{1'000'000, 16, 26}};

/// Each class has a smooth spectrum, which brightness and noise make overlap with the others.
TrainingSet make_spectra(const Spectra& shape, std::size_t rows, std::uint64_t seed, int threads) {
  std::vector<double> spectra;
  for (std::size_t own = 0; own < shape.classes; ++own) {
    for (std::size_t band = 0; band < shape.bands; ++band) {
      const double place = static_cast<double>(band) / static_cast<double>(shape.bands);
      spectra.push_back(1 +
                        0.2 * std::sin((3 + static_cast<double>(own)) * place + phantom_noise(seed, own)));
    }
  }
  const double noise = 0.03 * std::sqrt(shape.bands);
  const auto values = allocate_host<float>(rows * shape.bands);
  std::vector<std::uint8_t> classes(rows);
  parallel_blocks(rows, 1024, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t row = begin; row < end; ++row) {
      classes[row] = row % shape.classes;
      const double brightness = 1 + 0.1 * phantom_noise(seed + 1, row);
      for (std::size_t band = 0, at = row * shape.bands; band < shape.bands; ++band, ++at) {
        values[at] = static_cast<float>(brightness * spectra[classes[row] * shape.bands + band] +
                                        noise * phantom_noise(seed + 2, at));
      }
    }
  });
  const Samples samples{rows, shape.bands, values};
  return {samples, classes, shape.classes};
}

void add_shape(Results& results, const Spectra& shape, const Setup& setup) {
  const std::size_t rows = std::max<std::size_t>(1, std::lround(setup.scale * shape.pixels));
  const TrainingSet set = make_spectra(shape, 200 * shape.classes, setup.seed, setup.threads);
  const Samples samples = make_spectra(shape, rows, setup.seed, setup.threads).samples;
  const std::string name = fmt::format("{} bands, {} classes", shape.bands, shape.classes);
  svm::Model model;
  results.rows.push_back({fmt::format("{}: train on {}", name, set.samples.rows), "cpu",
                          time_call([&] { model = svm::train(set, {}, setup.seed, setup.threads); })});
  const Device cpu = Device::open("cpu", {.threads = setup.threads});
  const Prediction expected = Predictor(cpu, model).predict(samples, true);

  for (const Device& device : setup.devices) {
    const std::string id = device.description().id();
    const Predictor predictor(device, model);
    const auto close = [](float a, float b) { return std::abs(a - b) <= 1e-4; };
    if (!std::ranges::equal(predictor.predict(samples, true).probabilities, expected.probabilities, close))
      fail("the probabilities on {} differ from the CPU's, for {}", id, name);
    const auto values = Array<float>::mirror(device, samples.values, rows * shape.bands);
    const Timing timing = time_call([&] {
      (void)predictor.scores(values, rows);
      device.finish();
    });
    results.rows.push_back({fmt::format("{}: score {}", name, rows), id, timing,
                            static_cast<double>(rows * (shape.bands + shape.classes) * sizeof(float))});
  }
}

}  // namespace

Results svm_case(const Setup& setup) {
  Results results{"generated spectra, scored on the device", {}};
  for (const Spectra& shape : shapes) add_shape(results, shape, setup);
  return results;
}

}  // namespace sclpp::bench
