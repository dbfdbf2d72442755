#include "sclpp/passes/svm.hpp"

#include <cmath>

#include "backend.hpp"
#include "gpu/svm.hpp"
#include "openmp/svm.hpp"

namespace sclpp::passes {

SvmTables svm_tables(const Device& device, std::size_t classes, std::span<const math::SvmFeature> features,
                     const SvmLogit& logit_of, std::span<const std::uint8_t> vote_order) {
  const bool on_gpu = device.backend().launcher() != nullptr;
  const gpu::SvmShape shape = on_gpu ? gpu::svm_shape(classes) : gpu::SvmShape{0, openmp::svm_block};
  const std::size_t padded = std::max<std::size_t>(classes, shape.classes);
  const std::size_t block = shape.block;
  const std::size_t blocks = gpu::divide_up(math::svm_pairs_below(padded), block);

  // A class that only pads the model loses to every earlier one, and so takes no probability.
  std::vector<float> biases(blocks * block, HUGE_VALF);
  std::vector<float> weights(biases.size() * features.size());
  std::vector<float> own(features.size());
  for (std::size_t upper = 1, pair = 0; upper < classes; ++upper) {
    for (std::size_t lower = 0; lower < upper; ++lower, ++pair) {
      biases[pair] = logit_of(lower, upper, own);
      for (std::size_t feature = 0; feature < own.size(); ++feature)
        weights[(pair / block * own.size() + feature) * block + pair % block] = own[feature];
    }
  }

  // Votes and head starts are whole scores, so they add up exactly.
  const float unit = 1.0F / static_cast<float>(math::SVM_CERTAIN_SCORE);
  const std::size_t vote = vote_order.empty() ? 0 : math::SVM_CERTAIN_SCORE / math::svm_pairs_below(classes);
  std::vector<float> head_starts(padded);
  for (std::size_t place = 0; place < vote_order.size(); ++place) {
    head_starts[vote_order[place]] = -unit * static_cast<float>(place + (padded - classes) * vote);
  }
  return {{static_cast<std::uint32_t>(features.size()), static_cast<std::uint32_t>(classes), shape.block,
           static_cast<std::uint32_t>(blocks), unit * static_cast<float>(vote)},
          {device, features},
          {device, weights},
          {device, biases},
          {device, head_starts},
          std::min(device.memory().largest_array / 4, std::size_t{1} << 30)};
}

Array<std::uint32_t> svm_scores(const Device& device, const SvmTables& tables, const Array<float>& values,
                                std::uint32_t rows) {
  Array<std::uint32_t> scores(device, std::size_t{rows} * tables.layout.classes);
  if (gpu::Launcher* launcher = device.backend().launcher()) {
    gpu::svm_scores(device, *launcher, tables, values, rows, scores);
  } else {
    openmp::svm_scores(device.threads(), tables, values.data(), rows, scores.data());
  }
  return scores;
}

}  // namespace sclpp::passes
