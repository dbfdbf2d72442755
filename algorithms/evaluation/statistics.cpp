#include "sclpp/statistics.hpp"

#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "sclpp/parallel.hpp"

namespace sclpp {
namespace {

template <class T>
Statistics of_block(std::span<const T> values) {
  std::conditional_t<std::is_integral_v<T> && sizeof(T) <= 4, std::int64_t, double> sum = 0;
  T low = std::numeric_limits<T>::max();
  T high = std::numeric_limits<T>::lowest();
  std::size_t count = 0;
  for (const T value : values) {
    if (!std::is_integral_v<T> && !std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
    sum += value;
    ++count;
  }
  return {count, static_cast<double>(low), static_cast<double>(high), static_cast<double>(sum)};
}

}  // namespace

Statistics merged(std::span<const Statistics> parts) {
  Statistics all{0, NAN, NAN, 0};
  for (const Statistics& part : parts) {
    if (part.count == 0) continue;
    all = {all.count + part.count, std::fmin(all.min, part.min), std::fmax(all.max, part.max),
           all.sum + part.sum};
  }
  return all;
}

Statistics Statistics::scaled(double slope, double intercept) const {
  return {count, (slope < 0 ? max : min) * slope + intercept, (slope < 0 ? min : max) * slope + intercept,
          sum * slope + intercept * static_cast<double>(count)};
}

Statistics statistics_of(const void* values, ElementType type, std::size_t count, int threads) {
  constexpr std::size_t block = std::size_t{1} << 20;
  std::vector<Statistics> parts(count / block + 1);
  visit_type(type, [&]<class T>(T) {
    parallel_blocks(count, block, threads, [&](std::size_t begin, std::size_t end, int) {
      parts[begin / block] = of_block(std::span(static_cast<const T*>(values) + begin, end - begin));
    });
  });
  return merged(parts);
}

}  // namespace sclpp
