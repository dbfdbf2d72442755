#include "forest/coding.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "classifier/bin_finder.hpp"
#include "math/tree_growth.h"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::forest {
namespace {

void copy_column(const Samples& samples, std::size_t feature, std::size_t begin, std::size_t end,
                 float* target) {
  const float* source = &samples.values[feature];
#pragma GCC unroll 8
  for (std::size_t row = begin; row < end; ++row) target[row - begin] = source[row * samples.features];
}

/// Fills in the bins and the missing codes. Neighbouring features share cache lines, so their columns are
/// drawn from the rows in bands. Each thread takes bands of its own, unless they are so tall that all should
/// share one.
std::vector<BinFinder> find_bins(const Samples& samples, bool exact, Coding& coding, int threads) {
  const std::size_t rows = samples.rows;
  const bool shared = rows > 1 << 17;
  const std::size_t band = shared ? std::min<std::size_t>(std::max(threads, 8), samples.features)
                                  : std::clamp<std::size_t>(samples.features / threads, 1, 8);
  const int band_threads = shared ? threads : 1;
  std::vector<std::shared_ptr<float[]>> buffers(threads);
  std::vector<BinFinder> finders(samples.features);
  parallel_blocks(
      samples.features, band, threads / band_threads, [&](std::size_t first, std::size_t last, int worker) {
        if (!buffers[worker]) buffers[worker] = allocate_host<float>(band * rows);
        const auto column = [&](std::size_t feature) { return &buffers[worker][(feature - first) * rows]; };
        parallel_blocks(rows, 4096, band_threads, [&](std::size_t begin, std::size_t end, int) {
          for (std::size_t part = begin; part < end; part += 64) {
            for (std::size_t feature = first; feature < last; ++feature)
              copy_column(samples, feature, part, std::min(part + 64, end), column(feature) + part);
          }
        });
        parallel_for(last - first, band_threads, [&](std::size_t index, int) {
          const std::size_t feature = first + index;
          const std::span values(column(feature), rows);
          const bool has_missing =
              std::ranges::count_if(values, [](float value) { return std::isnan(value); }) > 0;
          const Bins& bins = coding.bins[feature] = quantile_bins(values, exact         ? rows
                                                                          : has_missing ? 255
                                                                                        : 256);
          coding.missing_codes[feature] = has_missing ? bins.size() : NO_MISSING_CODE;
          if (bins.size() > 1) finders[feature] = BinFinder({bins.highest.data(), bins.size() - 1});
        });
      });
  return finders;
}

template <class Code>
void write_codes(const Samples& samples, std::span<const BinFinder> finders, Coding& coding, int threads) {
  const std::size_t width = samples.features;
  const auto codes = allocate_host<Code>(samples.rows * width);
  // Long lists of bins are worth bringing into the cache only for many rows.
  constexpr std::size_t block = sizeof(Code) == 1 ? 128 : 4096;
  parallel_blocks(samples.rows, block, threads, [&](std::size_t begin, std::size_t end, int) {
    std::array<float, block> values{};
    std::array<std::int32_t, block> found;
    for (std::size_t feature = 0; feature < width; ++feature) {
      copy_column(samples, feature, begin, end, values.data());
      finders[feature].find(values.data(), end - begin, found.data());
      const std::uint32_t missing_code = coding.missing_codes[feature];
      for (std::size_t row = 0; row < block && missing_code != NO_MISSING_CODE; ++row)
        found[row] = std::isnan(values[row]) ? static_cast<std::int32_t>(missing_code) : found[row];
      Code* target = &codes[begin * width + feature];
#pragma GCC unroll 8
      for (std::size_t row = 0, stride = width; row < end - begin; ++row) target[row * stride] = found[row];
    }
  });
  coding.codes = codes;
  coding.bytes = samples.rows * samples.features * sizeof(Code);
}

}  // namespace

Coding::Coding(const Samples& samples, bool exact, int threads)
    : bins(samples.features), missing_codes(samples.features) {
  const std::vector<BinFinder> finders = find_bins(samples, exact, *this, threads);
  for (std::size_t feature = 0; feature < samples.features; ++feature) {
    most_codes = std::max<std::uint32_t>(
        most_codes, bins[feature].size() + (missing_codes[feature] != NO_MISSING_CODE ? 1 : 0));
  }
  most_codes <= 256 ? write_codes<std::uint8_t>(samples, finders, *this, threads)
                    : write_codes<std::uint32_t>(samples, finders, *this, threads);
}

}  // namespace sclpp::forest
