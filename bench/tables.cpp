#include <algorithm>
#include <cmath>
#include <numeric>

#include "math/random.h"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/phantom.hpp"
#include "workload.hpp"

namespace sclpp::bench {
namespace {

struct Sizes {
  std::size_t rows;
  std::size_t features;
  std::size_t classes;
};

/// Two clusters a class in up to 20 dimensions, then mixtures of those, then a seventh of noise. One label in
/// a hundred is random.
TrainingSet make_clusters(const Sizes& shape, std::size_t rows, std::uint64_t seed, int threads) {
  const std::size_t features = shape.features;
  const std::size_t mixed = features - features / 7;
  const std::size_t informative = std::min<std::size_t>(20, mixed);
  const auto values = allocate_host<float>(rows * features);
  std::vector<std::uint8_t> classes(rows);
  std::vector<double> mixtures(mixed * informative);
  for (std::size_t cell = 0; cell < mixtures.size(); ++cell) mixtures[cell] = phantom_noise(seed + 1, cell);
  parallel_blocks(rows, 1024, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t row = begin; row < end; ++row) {
      float* own = &values[row * features];
      const std::uint64_t corner = math::random_bits(seed + 2, row % (2 * shape.classes));
      for (std::size_t feature = 0; feature < features; ++feature) {
        double value = phantom_noise(seed, row * features + feature);
        if (feature < informative) {
          value = 1.6 * value + ((corner >> feature & 1) != 0 ? 1 : -1);
        } else if (feature < mixed) {
          value = std::inner_product(own, own + informative, &mixtures[feature * informative], 0.0);
        }
        own[feature] = static_cast<float>(value);
      }
      classes[row] = (math::random_below(seed + 3, row, 100) == 0 ? math::random_bits(seed + 4, row) : row) %
                     shape.classes;
    }
  });
  const Samples samples{rows, features, values};
  return {samples, classes, shape.classes};
}

/// Each class has a smooth spectrum, which brightness and noise make overlap with the others.
TrainingSet make_spectra(const Sizes& shape, std::size_t rows, std::uint64_t seed, int threads) {
  std::vector<double> spectra;
  for (std::size_t own = 0; own < shape.classes; ++own) {
    for (std::size_t band = 0; band < shape.features; ++band) {
      const double place = static_cast<double>(band) / static_cast<double>(shape.features);
      spectra.push_back(1 +
                        0.2 * std::sin((3 + static_cast<double>(own)) * place + phantom_noise(seed, own)));
    }
  }
  const double noise = 0.03 * std::sqrt(shape.features);
  const auto values = allocate_host<float>(rows * shape.features);
  std::vector<std::uint8_t> classes(rows);
  parallel_blocks(rows, 1024, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t row = begin; row < end; ++row) {
      classes[row] = row % shape.classes;
      const double brightness = 1 + 0.1 * phantom_noise(seed + 1, row);
      for (std::size_t band = 0, at = row * shape.features; band < shape.features; ++band, ++at) {
        values[at] = static_cast<float>(brightness * spectra[classes[row] * shape.features + band] +
                                        noise * phantom_noise(seed + 2, at));
      }
    }
  });
  const Samples samples{rows, shape.features, values};
  return {samples, classes, shape.classes};
}

TrainingSet table_of(const Request& request, const Sizes& usual, decltype(&make_clusters) generate) {
  if (request.inputs.table) return *request.inputs.table;
  return generate(usual, request.scaled(usual.rows, 1, 8 * usual.classes), request.seed, request.threads);
}

std::string describe(const TrainingSet& set) {
  return fmt::format("{} x {} floats, {} classes", set.samples.rows, set.samples.features, set.class_count);
}

/// How often a row meets a node of a tree, over all rows.
double visits_of(const TrainingSet& set) {
  const auto rows = static_cast<double>(set.samples.rows);
  return rows * std::log2(rows);
}

/// A node looks at its drawn features of each row, and moves the row.
Workload make_forest_training(const Request& request, const Sizes& usual) {
  const TrainingSet set = table_of(request, usual, make_clusters);
  const auto drawn = static_cast<double>(forest::mtry_of({}, set.samples.features));
  Workload workload{describe(set) + ", 500 trees", 0, visits_of(set) * (drawn + 1)};
  workload.host_to_host = [set, seed = request.seed](const Device& device) {
    const forest::Model model = forest::train(device, set, {}, seed);
    return Answer{model.splits, model.all_splits().size_bytes()};
  };
  return workload;
}

Workload predicting(const Samples& samples, const Classifier& classifier, Workload workload,
                    Answer::Sameness sameness) {
  workload.host_to_host = [=](const Device& device) {
    return Answer::of(Predictor(device, classifier).predict(samples).classes, sameness);
  };
  workload.resident = [=](const Device& device) -> Resident {
    return {[rows = samples.rows, predictor = Predictor(device, classifier),
             values = Array<float>::mirror(device, samples.values, samples.rows * samples.features)] {
              return predictor.classes(predictor.scores(values, rows));
            },
            [=](const Array<std::uint8_t>& classes) { return Answer::of(classes.read(), sameness); }};
  };
  return workload;
}

Workload make_forest_prediction(const Request& request, const Sizes& usual) {
  const TrainingSet set = table_of(request, usual, make_clusters);
  return predicting(set.samples, forest::train(request.cpu(), set, {}, request.seed),
                    {describe(set) + ", 500 trees", 0, visits_of(set)}, Answer::Sameness::identical);
}

/// A step of each pair's solver multiplies the features of its rows with each other.
Workload make_svm_training(const Request& request, const Sizes& usual) {
  const TrainingSet set = table_of(request, usual, make_spectra);
  const auto features = static_cast<double>(set.samples.features);
  Workload workload{
      describe(set), static_cast<double>(set.samples.rows * sizeof(float)) * features,
      static_cast<double>(set.samples.rows * (set.class_count - 1)) * (features + 8) * (features + 8)};
  workload.host_to_host = [set, seed = request.seed](const Device& device) {
    return Answer::of(svm::train(set, {}, seed, device.threads()).weights);
  };
  return workload;
}

/// A pair needs a product with the row, and about as much as 40 features for its sigmoid and its coupling.
Workload make_svm_prediction(const Request& request, const Sizes& usual) {
  const TrainingSet set = table_of(request, usual, make_spectra);
  const Samples& samples = set.samples;
  const TrainingSet few =
      request.inputs.table ? set : make_spectra(usual, 100 * usual.classes, request.seed, request.threads);
  const auto operations =
      static_cast<double>(samples.rows * svm::pair_count(set.class_count) * (samples.features + 40));
  return predicting(
      samples, svm::train(few, {}, request.seed, request.threads),
      {describe(set), static_cast<double>(samples.rows * samples.features * sizeof(float)), operations},
      Answer::Sameness::near_ties);
}

using Shapes = std::vector<std::pair<std::string, Sizes>>;

Algorithm on_tables(std::string name, Workload (*make)(const Request&, const Sizes&), const Shapes& shapes,
                    std::vector<Api> apis = {}) {
  Algorithm algorithm{std::move(name), Data::table, {}, std::move(apis)};
  for (const auto& shape : shapes)
    algorithm.variants.push_back(
        {shape.first, [make, sizes = shape.second](const Request& request) { return make(request, sizes); }});
  return algorithm;
}

}  // namespace

std::vector<Algorithm> table_algorithms() {
  const Shapes tables{{"", {74'180, 128, 4}},
                      {"wide", {10'007, 2000, 4}},
                      {"tall", {300'007, 8, 4}},
                      {"2 classes", {74'180, 128, 2}},
                      {"30 classes", {74'180, 128, 30}}};
  const Shapes labelled{{"", {20'000, 100, 4}},
                        {"8 bands", {200'003, 8, 4}},
                        {"800 bands", {2003, 800, 4}},
                        {"30 classes", {6007, 100, 30}}};
  const Shapes pixels{{"", {1'000'000, 100, 4}},          {"8 bands", {4'000'037, 8, 4}},
                      {"800 bands", {125'003, 800, 4}},   {"2 classes", {1'000'003, 103, 2}},
                      {"16 classes", {500'009, 204, 16}}, {"30 classes", {250'007, 100, 30}}};
  return {on_tables("forest-train", make_forest_training, tables),
          on_tables("forest-predict", make_forest_prediction, tables),
          on_tables("svm-train", make_svm_training, labelled, {Api::cpu}),
          on_tables("svm-predict", make_svm_prediction, pixels)};
}

}  // namespace sclpp::bench
