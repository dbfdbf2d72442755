#include "sclpp/passes/svm.hpp"

#include <cmath>

#include "backend.hpp"
#include "gpu/svm.hpp"
#include "openmp/svm.hpp"

namespace sclpp::passes {
namespace {

constexpr float score_unit = 1.0F / static_cast<float>(math::SVM_CERTAIN_SCORE);

std::vector<float> coupling_starts(const SvmClasses& classes, std::size_t padded) {
  constexpr float left_out = 1e15F;
  std::vector<float> starts(classes.count, 1);
  starts.resize(padded, left_out);
  for (const std::uint8_t own : classes.absent) starts[own] = left_out;
  return starts;
}

/// They take back the votes won from the padding, and break ties. All are whole scores, which add up exactly.
std::vector<float> voting_starts(const SvmClasses& classes, std::size_t padded, std::size_t vote) {
  std::vector<float> starts(padded);
  for (std::size_t place = 0; place < classes.count; ++place)
    starts[classes.vote_order[place]] =
        -score_unit * static_cast<float>(place + (padded - classes.count) * vote);
  return starts;
}

}  // namespace

SvmTables svm_tables(const Device& device, const SvmClasses& classes,
                     std::span<const math::SvmFeature> features, const SvmLogit& logit_of) {
  const bool on_gpu = device.backend().launcher() != nullptr;
  const gpu::SvmShape shape = on_gpu ? gpu::svm_shape(classes.count) : gpu::SvmShape{0, openmp::svm_block};
  const std::size_t padded = std::max<std::size_t>(classes.count, shape.classes);
  const std::size_t block = shape.block;
  const std::size_t blocks = gpu::divide_up(math::svm_pairs_below(padded), block);

  // A class that only pads the model loses to every earlier one.
  std::vector<float> biases(blocks * block, HUGE_VALF);
  std::vector<float> weights(biases.size() * features.size());
  std::vector<float> own(features.size());
  for (std::size_t upper = 1, pair = 0; upper < classes.count; ++upper) {
    for (std::size_t lower = 0; lower < upper; ++lower, ++pair) {
      biases[pair] = logit_of(lower, upper, own);
      for (std::size_t feature = 0; feature < own.size(); ++feature)
        weights[(pair / block * own.size() + feature) * block + pair % block] = own[feature];
    }
  }
  const std::size_t vote =
      classes.vote_order.empty() ? 0 : math::SVM_CERTAIN_SCORE / math::svm_pairs_below(classes.count);
  return {{static_cast<std::uint32_t>(features.size()), static_cast<std::uint32_t>(classes.count),
           shape.block, static_cast<std::uint32_t>(blocks), score_unit * static_cast<float>(vote)},
          {device, features},
          {device, weights},
          {device, biases},
          {device, vote > 0 ? voting_starts(classes, padded, vote) : coupling_starts(classes, padded)},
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
