#include "forest/coding.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "math/scores.h"
#include "math/tree_growth.h"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::forest {
namespace {

template <class Code>
void write_codes(const Samples& samples, Coding& coding, int threads) {
  const auto codes = allocate_host<Code>(samples.rows * samples.features);
  parallel_blocks(samples.rows, 256, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t feature = 0; feature < samples.features; ++feature) {
      const std::vector<float>& highest = coding.bins[feature].highest;
      const auto count = static_cast<std::uint32_t>(highest.size());
      for (std::size_t cell = begin * samples.features + feature; cell < end * samples.features;
           cell += samples.features) {
        const float value = samples.values[cell];
        codes[cell] = std::isnan(value) ? count
                                        : math::bin_of(highest.data(), count - 1,
                                                       std::max(value, -std::numeric_limits<float>::max()));
      }
    }
  });
  coding.codes = codes;
  coding.bytes = samples.rows * samples.features * sizeof(Code);
}

}  // namespace

Coding::Coding(const Samples& samples, bool exact, int threads)
    : bins(samples.features), missing_codes(samples.features) {
  // Neighbouring features share cache lines, so a thread takes several at a time if they are short enough.
  const std::size_t together = std::clamp<std::size_t>(
      std::min(samples.features / threads, (std::size_t{1} << 20) / samples.rows), 1, 8);
  std::vector<std::vector<float>> buffers(threads);
  parallel_blocks(samples.features, together, threads, [&](std::size_t begin, std::size_t end, int worker) {
    std::vector<float>& columns = buffers[worker];
    columns.resize(together * samples.rows);
    for (std::size_t row = 0; row < samples.rows; ++row) {
      for (std::size_t feature = begin; feature < end; ++feature)
        columns[(feature - begin) * samples.rows + row] = samples.row(row)[feature];
    }
    for (std::size_t feature = begin; feature < end; ++feature) {
      const std::span column(&columns[(feature - begin) * samples.rows], samples.rows);
      const bool has_missing =
          std::ranges::count_if(column, [](float value) { return std::isnan(value); }) > 0;
      bins[feature] = quantile_bins(column, exact ? samples.rows : has_missing ? 255 : 256);
      missing_codes[feature] = has_missing ? bins[feature].size() : NO_MISSING_CODE;
    }
  });
  buffers.clear();

  for (std::size_t feature = 0; feature < samples.features; ++feature) {
    most_codes = std::max<std::uint32_t>(
        most_codes, bins[feature].size() + (missing_codes[feature] != NO_MISSING_CODE ? 1 : 0));
  }
  most_codes <= 256 ? write_codes<std::uint8_t>(samples, *this, threads)
                    : write_codes<std::uint32_t>(samples, *this, threads);
}

}  // namespace sclpp::forest
