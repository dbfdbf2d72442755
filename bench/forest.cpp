#include <algorithm>
#include <cmath>
#include <numeric>

#include "cases.hpp"
#include "math/random.h"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/phantom.hpp"

namespace sclpp::bench {
namespace {

/// Four classes of two clusters each in 20 dimensions, then 90 mixtures of those, then 18 of noise. One label
/// in a hundred is random.
TrainingSet make_table(std::size_t rows, std::uint64_t seed, int threads) {
  constexpr std::size_t informative = 20;
  constexpr std::size_t mixed = 110;
  constexpr std::size_t features = 128;
  const auto values = allocate_host<float>(rows * features);
  std::vector<std::uint8_t> classes(rows);
  std::array<std::array<double, informative>, mixed> mixtures{};
  for (std::size_t cell = 0; cell < mixed * informative; ++cell)
    mixtures[cell / informative][cell % informative] = phantom_noise(seed + 1, cell);
  parallel_blocks(rows, 1024, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t row = begin; row < end; ++row) {
      float* own = &values[row * features];
      const std::uint64_t corner = math::random_bits(seed + 2, row % 8);
      for (std::size_t feature = 0; feature < features; ++feature) {
        double value = phantom_noise(seed, row * features + feature);
        if (feature < informative) {
          value = 1.6 * value + ((corner >> feature & 1) != 0 ? 1 : -1);
        } else if (feature < mixed) {
          value = std::inner_product(own, own + informative, mixtures[feature].begin(), 0.0);
        }
        own[feature] = static_cast<float>(value);
      }
      classes[row] =
          (math::random_below(seed + 3, row, 100) == 0 ? math::random_bits(seed + 4, row) : row) % 4;
    }
  });
  const Samples samples{rows, features, values};
  return {samples, classes, 4};
}

}  // namespace

Results forest_case(const Setup& setup) {
  const TrainingSet set =
      setup.table ? *setup.table : make_table(std::lround(74'180 * setup.scale), setup.seed, setup.threads);
  const Samples& samples = set.samples;
  const Device cpu = Device::open("cpu", {.threads = setup.threads});
  forest::Model expected;
  const Timing on_cpu = time_once([&] { expected = forest::train(cpu, set, {}, setup.seed); });
  const Prediction predicted = Predictor(cpu, expected).predict(samples, true);

  Results results{
      fmt::format("{} x {} floats, {} classes, {} trees of {} nodes", samples.rows, samples.features,
                  set.class_count, expected.trees(), 2 * expected.all_splits().size() / expected.trees() + 1),
      {{"train, host to host", "cpu", on_cpu}}};
  for (const Device& device : setup.devices) {
    const std::string id = device.description().id();
    if (device.description().api != Api::cpu) {
      forest::Model model;
      const auto train = [&] { model = forest::train(device, set, {}, setup.seed); };
      const Timing first = time_once(train);
      if (model != expected) fail("the forest of {} differs from the CPU's", id);
      results.rows.push_back({"train, first call", id, first, 0, on_cpu.median});
      if (device.description().is_gpu)
        results.rows.push_back({"train, host to host", id, time_call(train), 0, on_cpu.median});
    }
    const Predictor predictor(device, expected);
    if (predictor.predict(samples, true).probabilities != predicted.probabilities)
      fail("the votes on {} differ from the CPU's", id);
    const auto values = Array<float>::mirror(device, samples.values, samples.rows * samples.features);
    results.rows.push_back({"predict, on the device", id, time_call([&] {
                              (void)predictor.classes(predictor.scores(values, samples.rows));
                              device.finish();
                            })});
    if (device.description().is_gpu)
      results.rows.push_back(
          {"predict, host to host", id, time_call([&] { (void)predictor.predict(samples); })});
  }
  return results;
}

}  // namespace sclpp::bench
