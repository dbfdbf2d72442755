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

void copy_column(const Samples& samples, std::size_t feature, std::size_t begin, std::size_t end, float* target) {
  const float* source = &samples.values[feature];
#pragma GCC unroll 8
  for (std::size_t row = begin; row < end; ++row) target[row - begin] = source[row * samples.features];
}

/// Bins the features in bands, whose columns all threads first draw from the rows together.
void find_bins(const Samples& samples, bool exact, Coding& coding, int threads) {
  const std::size_t rows = samples.rows;
  const std::size_t least = std::max(threads, 8);
  const std::size_t band =
      std::min(samples.features, least * std::max<std::size_t>(1, (std::size_t{1} << 21) / (least * rows)));
  const auto columns = allocate_host<float>(band * rows);
  for (std::size_t first = 0; first < samples.features; first += band) {
    const std::size_t count = std::min(band, samples.features - first);
    parallel_blocks(rows, std::max<std::size_t>(128, 16384 / count), threads, [&](std::size_t begin, std::size_t end, int) {
      for (std::size_t part = begin; part < end; part += 64) {
        for (std::size_t column = 0; column < count; ++column)
          copy_column(samples, first + column, part, std::min(part + 64, end), &columns[column * rows + part]);
      }
    });
    parallel_for(count, threads, [&](std::size_t column, int) {
      const std::span values(&columns[column * rows], rows);
      const bool has_missing = std::ranges::count_if(values, [](float value) { return std::isnan(value); }) > 0;
      Bins& bins = coding.bins[first + column];
      bins = quantile_bins(values, exact ? rows : has_missing ? 255 : 256);
      coding.missing_codes[first + column] = has_missing ? bins.size() : NO_MISSING_CODE;
    });
  }
}

template <class Code>
void write_codes(const Samples& samples, Coding& coding, int threads) {
  const std::size_t width = samples.features;
  std::vector<BinFinder> finders(width);
  parallel_for(width, threads, [&](std::size_t feature, int) {
    const std::span highest(coding.bins[feature].highest);
    if (!highest.empty()) finders[feature] = BinFinder(highest.first(highest.size() - 1));
  });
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
  find_bins(samples, exact, *this, threads);
  for (std::size_t feature = 0; feature < samples.features; ++feature) {
    most_codes = std::max<std::uint32_t>(
        most_codes, bins[feature].size() + (missing_codes[feature] != NO_MISSING_CODE ? 1 : 0));
  }
  most_codes <= 256 ? write_codes<std::uint8_t>(samples, *this, threads)
                    : write_codes<std::uint32_t>(samples, *this, threads);
}

}  // namespace sclpp::forest
