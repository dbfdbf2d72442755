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
  // A block's searches advance together, since each step of one waits for the last. Long lists of bins are
  // worth bringing into the cache only for many rows.
  constexpr std::size_t block = sizeof(Code) == 1 ? 128 : 4096;
  parallel_blocks(samples.rows, block, threads, [&](std::size_t begin, std::size_t end, int) {
    const std::size_t width = samples.features;
    std::array<float, block> values;
    std::array<std::uint32_t, block> found;
    for (std::size_t feature = 0; feature < width; ++feature) {
      const float* highest = coding.bins[feature].highest.data();
      const auto count = static_cast<std::uint32_t>(coding.bins[feature].size());
      for (std::size_t row = 0; row < end - begin; ++row)
        values[row] = samples.values[(begin + row) * width + feature];
      found.fill(0);
      for (std::uint32_t bins = count; bins > 1; bins -= bins / 2) {
#pragma GCC unroll 4
        for (std::size_t row = 0; row < end - begin; ++row)
          found[row] = math::narrow_bin(highest, found[row], bins, values[row]);
      }
      Code* target = &codes[begin * width + feature];
      for (std::size_t row = 0; row < end - begin; ++row)
        target[row * width] = std::isnan(values[row]) ? count : found[row];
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
