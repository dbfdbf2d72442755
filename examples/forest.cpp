// Learns which points of a grid lie inside a circle.
#include <fmt/core.h>

#include <sclpp/classifier.hpp>
#include <sclpp/host_memory.hpp>

int main(int count, char** words) try {
  std::vector<float> points;
  sclpp::TrainingSet set;
  for (int x = -20; x <= 20; ++x) {
    for (int y = -20; y <= 20; ++y) {
      points.insert(points.end(), {static_cast<float>(x), static_cast<float>(y)});
      set.classes.push_back(x * x + y * y < 200 ? 1 : 0);
    }
  }
  set.samples = {set.classes.size(), 2, sclpp::borrow(points.data())};
  set.class_count = 2;

  const sclpp::Device device = sclpp::Device::open(count > 1 ? words[1] : "cpu");
  const sclpp::forest::Options options{.trees = 100};
  const sclpp::forest::Model model = sclpp::forest::train(device, set, options);
  const double error = sclpp::forest::out_of_bag(device, model, set, options, 0).error.value_or(1);

  const std::array<float, 2> point{3.5F, -2};
  const sclpp::Prediction prediction =
      sclpp::Predictor(device, model).predict({1, 2, sclpp::borrow(point.data())}, true);
  fmt::print("out-of-bag error {:.3f}; inside with probability {:.2f}\n", error, prediction.probabilities[1]);
  return error < 0.05 && prediction.classes[0] == 1 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
