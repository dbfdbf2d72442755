#include <algorithm>
#include <chrono>
#include <numeric>

#include "classifier/scorer.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/passes/scores.hpp"
#include "sclpp/team.hpp"

namespace sclpp {
namespace {

/// On the host, so that they are the same on every device.
void write_shares(const Array<std::uint32_t>& on_device, std::size_t classes, float* shares, int threads) {
  const auto scores = std::static_pointer_cast<const std::uint32_t>(on_device.on_host());
  parallel_blocks(on_device.size() / classes, 8192, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t row = begin; row < end; ++row) {
      math::write_shares(scores.get() + row * classes, classes, shares + row * classes);
    }
  });
}

}  // namespace

Predictor::Predictor(const Device& device, const Classifier& classifier, ecoc::Decoding decoding)
    : device_(device),
      classifier_(device.members().size() > 1 ? std::make_shared<Classifier>(classifier) : nullptr),
      decoding_(decoding) {
  std::visit(
      [&](const auto& model) {
        validate(classifier, model.classes, model.features, device.threads());
        features_ = model.features;
        std::vector<std::uint8_t> indices(model.classes);
        std::iota(indices.begin(), indices.end(), 0);
        class_indices_ = {device, indices};
        scorer_ = make_scorer(device, model, decoding);
      },
      classifier);
}

Array<std::uint32_t> Predictor::scores(const Array<float>& values, std::size_t rows) const {
  values.check_device(device_);
  if (rows > values.size() / features_ || rows >= std::size_t{1} << 31) {
    fail("cannot take {} rows of {} features from {} values", rows, features_, values.size());
  }
  return rows > 0 ? scorer_(values, rows) : Array<std::uint32_t>();
}

Array<std::uint8_t> Predictor::classes(const Array<std::uint32_t>& scores) const {
  scores.check_device(device_);
  Array<std::uint8_t> best(device_, scores.size() / class_indices_.size());
  passes::best_labels(device_, scores, class_indices_, best, 0);
  return best;
}

std::size_t Predictor::piece_rows() const {
  // A row's values, a word for each that a method may need, and its scores.
  const std::size_t row_bytes = 4 * (2 * features_ + class_indices_.size());
  return std::max<std::size_t>(1,
                               std::min(device_.memory().largest_array, std::size_t{128} << 20) / row_bytes);
}

Prediction Predictor::predict(const Samples& samples, bool probabilities, const Progress& progress) const {
  if (samples.features != features_)
    fail("the model has {} features, but the samples have {}", features_, samples.features);
  Prediction prediction{std::vector<std::uint8_t>(samples.rows),
                        std::vector<float>(probabilities ? samples.rows * class_indices_.size() : 0)};
  PerMember<Predictor> others(device_,
                              [&](const Device& other) { return Predictor(other, *classifier_, decoding_); });
  Team(device_, samples.rows, classifier_ ? prediction_cost(samples.rows, *classifier_) : JobCost())
      .split(4096, progress, [&](const Piece& piece) {
        (piece.member == 0 ? *this : others[piece])
            .predict_rows(samples, piece.first, piece.count, prediction, piece.progress);
      });
  return prediction;
}

void Predictor::predict_rows(const Samples& samples, std::size_t first_row, std::size_t count,
                             Prediction& prediction, const Progress& progress) const {
  const std::size_t class_count = class_indices_.size();
  const std::size_t most = piece_rows();
  // A large forest takes the CPU seconds for that many, so pieces grow only while they are quick.
  std::size_t piece = progress && device_.description().api == Api::cpu
                          ? std::min(most, std::size_t{8192} * device_.threads())
                          : most;
  for (std::size_t done = 0, rows = 0; done < count; done += rows) {
    const auto start = std::chrono::steady_clock::now();
    const std::size_t first = first_row + done;
    rows = std::min(piece, count - done);
    const auto piece_scores = scores(
        Array<float>::mirror(device_, {samples.values, samples.row(first).data()}, rows * features_), rows);
    classes(piece_scores).read({&prediction.classes[first], rows});
    if (!prediction.probabilities.empty())
      write_shares(piece_scores, class_count, &prediction.probabilities[first * class_count],
                   device_.threads());
    report(progress, static_cast<double>(done + rows) / static_cast<double>(count));
    if (std::chrono::steady_clock::now() - start < std::chrono::milliseconds(100))
      piece = std::min(most, 4 * piece);
  }
}

}  // namespace sclpp
