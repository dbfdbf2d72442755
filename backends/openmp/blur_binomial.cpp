// The 3x3 binomial filter on 8-bit samples, two to a 16-bit lane, so that nothing is widened or shuffled.
#include "openmp/blur.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/blur_binomial.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR
/// This target has one lane of any type, so two bytes cannot be seen as one word.
std::size_t filter_middle(const math::BlurFrame& frame, const std::uint8_t*, std::uint8_t*, std::size_t,
                          std::size_t) {
  return frame.channels;
}
#else
using Words = hn::CappedTag<std::uint16_t, 32>;
using Bytes = hn::Repartition<std::uint8_t, Words>;
using Vector = hn::Vec<Words>;

/// Sums of whole words, which may wrap, and of their high bytes. The low bytes' sums follow from the two.
struct Sums {
  Vector words;
  Vector high;
};

HWY_INLINE Sums load(const std::uint8_t* bytes) {
  const Vector words = hn::BitCast(Words(), hn::LoadU(Bytes(), bytes));
  return {words, hn::ShiftRight<8>(words)};
}

HWY_INLINE Sums operator+(Sums first, Sums second) {
  return {hn::Add(first.words, second.words), hn::Add(first.high, second.high)};
}

HWY_INLINE void store(Sums sums, std::uint8_t* bytes) {
  const Vector half = hn::Set(Words(), 8);
  const Vector low = hn::ShiftRight<4>(hn::Add(hn::Sub(sums.words, hn::ShiftLeft<8>(sums.high)), half));
  const Vector high = hn::And(hn::ShiftLeft<4>(hn::Add(sums.high, half)), hn::Set(Words(), 0xFF00));
  hn::StoreU(hn::BitCast(Bytes(), hn::Or(low, high)), Bytes(), bytes);
}

/// Filters from each row's second pixel on, and returns the sample at which it stopped.
std::size_t filter_middle(const math::BlurFrame& frame, const std::uint8_t* source, std::uint8_t* result,
                          std::size_t top, std::size_t bottom) {
  constexpr int rows = 4;
  const std::size_t lanes = hn::Lanes(Bytes());
  const std::size_t channels = frame.channels;
  const std::size_t end = frame.samples - channels;
  const std::size_t stride = frame.result_stride;
  if (end < channels + lanes) return channels;
  for (std::size_t y = top; y < bottom; y += rows) {
    const std::uint8_t* lines[rows + 2];
    for (int line = 0; line < rows + 2; ++line) {
      lines[line] = source + math::source_row_offset(frame, static_cast<int>(y) + line - 1);
    }
    // After the first vector, the others lie on cache lines if the rows do.
    for (std::size_t next = channels; next < end; next = (next + lanes) & ~(lanes - 1)) {
      const std::size_t x = std::min(next, end - lanes);
      const auto across = [&](int line) {
        hwy::Prefetch(lines[line] + x + 512);
        const Sums centre = load(lines[line] + x);
        return (load(lines[line] + x - channels) + centre) + (centre + load(lines[line] + x + channels));
      };
      Sums middle = across(1);
      Sums upper = across(0) + middle;
      UNROLL for (int row = 0; row < rows; ++row) {
        const Sums below = across(row + 2);
        const Sums lower = middle + below;
        if (y + row < bottom) store(upper + lower, result + (y + row) * stride + x);
        upper = lower;
        middle = below;
      }
    }
  }
  return end;
}
#endif

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {

HWY_EXPORT(filter_middle);

void blur_binomial_rows(const passes::Blur& job, const std::byte* source, std::byte* result, std::size_t top,
                        std::size_t bottom) {
  const math::BlurFrame& frame = job.frame;
  const auto* from = reinterpret_cast<const std::uint8_t*>(source);
  auto* to = reinterpret_cast<std::uint8_t*>(result);
  // A few rows at a time, so that their ends are still in the cache.
  for (std::size_t first = top; first < bottom; first += 8) {
    const std::size_t last = std::min(first + 8, bottom);
    const std::size_t done = HWY_DYNAMIC_DISPATCH(filter_middle)(frame, from, to, first, last);
    for (std::size_t y = first; y < last; ++y) {
      for (std::size_t x = 0; x < frame.samples; x = x + 1 == frame.channels ? done : x + 1) {
        to[y * frame.result_stride + x] = math::binomial_at(from, frame, x, y);
      }
    }
  }
}

}  // namespace sclpp::openmp
#endif
