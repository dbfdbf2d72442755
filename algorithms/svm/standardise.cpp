#include <cmath>

#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "svm/rows.hpp"

namespace sclpp::svm {
namespace {

/// It compiles to vectors, which a loop that may stop early does not.
bool all_finite(std::span<const float> values) {
  int others = 0;
  for (const float value : values) others |= std::isfinite(value) ? 0 : 1;
  return others == 0;
}

/// For each feature, the mean of `term(value, feature)` over its finite values, or 0. The blocks of rows, and
/// so the rounding, do not depend on the threads.
template <class Term>
std::vector<double> finite_means(const Samples& samples, int threads, Term term) {
  const std::size_t features = samples.features;
  const std::size_t block = std::max<std::size_t>(128, samples.rows / 256);
  const std::size_t blocks = (samples.rows + block - 1) / block;
  std::vector<std::vector<double>> sums(blocks);
  std::vector<std::vector<std::uint32_t>> counts(blocks);
  parallel_blocks(samples.rows, block, threads, [&](std::size_t begin, std::size_t end, int) {
    // Each thread allocates its own, which so share no cache line.
    std::vector<double> sum(features);
    std::vector<std::uint32_t> count(features, end - begin);
    for (std::size_t row = begin; row < end; ++row) {
      const std::span values = samples.row(row);
      if (all_finite(values)) {
        for (std::size_t feature = 0; feature < features; ++feature)
          sum[feature] += term(values[feature], feature);
        continue;
      }
      for (std::size_t feature = 0; feature < features; ++feature) {
        if (std::isfinite(values[feature])) {
          sum[feature] += term(values[feature], feature);
        } else {
          --count[feature];
        }
      }
    }
    sums[begin / block] = std::move(sum);
    counts[begin / block] = std::move(count);
  });
  std::vector<double> means(features);
  for (std::size_t feature = 0; feature < features; ++feature) {
    std::size_t count = 0;
    for (std::size_t index = 0; index < blocks; ++index) {
      means[feature] += sums[index][feature];
      count += counts[index][feature];
    }
    means[feature] /= static_cast<double>(std::max<std::size_t>(count, 1));
  }
  return means;
}

}  // namespace

StandardRows::StandardRows(const Samples& samples, std::span<const std::uint32_t> places, int threads)
    : length((samples.features / row_multiple + 1) * row_multiple),
      means(finite_means(samples, threads, [](double value, std::size_t) { return value; })),
      deviations(finite_means(samples, threads,
                              [&](double value, std::size_t feature) {
                                return (value - means[feature]) * (value - means[feature]);
                              })),
      values(allocate_host<float>(samples.rows * length)) {
  std::vector<double> scales;
  for (double& deviation : deviations) {
    deviation = deviation > 0 ? std::sqrt(deviation) : 1;
    scales.push_back(1 / deviation);
  }
  parallel_blocks(samples.rows, 128, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t index = begin; index < end; ++index) {
      const std::span source = samples.row(index);
      float* target = values.get() + places[index] * length;
      for (std::size_t feature = 0; feature < source.size(); ++feature) {
        const auto standard = static_cast<float>((source[feature] - means[feature]) * scales[feature]);
        target[feature] = std::isfinite(standard) ? standard : 0;
      }
      std::fill(target + source.size(), target + length, 0.0F);
      target[source.size()] = 1;
    }
  });
}

}  // namespace sclpp::svm
