#include "sclpp/resident.hpp"

#include <numeric>

#include "sclpp/passes/scores.hpp"

namespace sclpp {

ResidentPredictor::ResidentPredictor(const Device& device, const Classifier& classifier,
                                     ecoc::Decoding decoding)
    : device_(device.members().front()), predictor_(device_, classifier, decoding) {
  std::vector<std::uint8_t> indices;
  std::visit(
      [&](const auto& model) {
        features_ = model.features;
        indices.resize(model.classes);
      },
      classifier);
  std::iota(indices.begin(), indices.end(), 0);
  class_indices_ = {device_, indices};
}

void ResidentPredictor::predict(const Array<float>& values, const Array<std::uint8_t>& classes,
                                const Array<float>& probabilities) const {
  classes.check_device(device_);
  probabilities.check_device(device_);
  const std::size_t rows = classes.size();
  const std::size_t class_count = class_indices_.size();
  if (values.size() != rows * features_)
    fail("{} values are not {} rows of the model's {} features", values.size(), rows, features_);
  if (probabilities.size() != 0 && probabilities.size() != rows * class_count)
    fail("{} probabilities are not {} rows of the model's {} classes", probabilities.size(), rows,
         class_count);
  if (rows * std::max(features_, class_count) >= std::size_t{1} << 31)
    fail("{} rows have 2^31 values or scores, or more; predict them in parts", rows);
  if ((reinterpret_cast<std::uintptr_t>(values.handle()) |
       reinterpret_cast<std::uintptr_t>(probabilities.handle())) %
          4 !=
      0)
    fail("an array of floats must start at a multiple of 4 bytes");
  const Array<std::uint32_t> scores = predictor_.scores(values, rows);
  passes::best_labels(device_, scores, class_indices_, classes, 0);
  if (probabilities.size() != 0) passes::score_shares(device_, scores, class_count, probabilities, 0);
}

}  // namespace sclpp
