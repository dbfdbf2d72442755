// math/blur.h restated in vectors. Four rows at a time go down the columns into a strip that stays in the
// first-level cache, and from there across into the result.
#include "openmp/blur.hpp"

#include <cstring>

#include "math/blur_runs.h"
#include "passes/blur_weights.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "openmp/blur.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sclpp::openmp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t rows_at_once = 4;

struct FixedSums {
  using Sample = std::uint8_t;
  using Lane = std::int16_t;
  using Tag = hn::CappedTag<Lane, 32>;
  using Vector = hn::Vec<Tag>;
  static constexpr bool sets_aside = false;

  int extra_bits;

  static Lane weight(float value, float unit) { return static_cast<Lane>(value / unit); }
  static HWY_INLINE Vector load(const Sample* samples) {
    const hn::RebindToUnsigned<Tag> wide;
    const auto loaded = hn::PromoteTo(wide, hn::LoadU(hn::Rebind<Sample, Tag>(), samples));
    return hn::BitCast(Tag(), hn::ShiftLeft<math::BLUR_FRACTION_BITS>(loaded));
  }
  static HWY_INLINE Vector product(Vector samples, Vector weights) {
    return hn::MulFixedPoint15(samples, weights);
  }
  /// A sum may fill all 16 bits.
  static HWY_INLINE Vector rounded(Vector sum, int bits) {
    const hn::RebindToUnsigned<Tag> wide;
    const auto half = hn::Set(wide, (1U << bits) >> 1);
    return hn::BitCast(Tag(), hn::ShiftRightSame(hn::Add(hn::BitCast(wide, sum), half), bits));
  }
  [[nodiscard]] HWY_INLINE Vector between_passes(Vector sum) const { return rounded(sum, extra_bits); }
  HWY_INLINE void store(Vector sum, Sample* samples) const {
    const hn::Rebind<Sample, Tag> narrow;
    hn::StoreU(hn::DemoteTo(narrow, rounded(sum, math::BLUR_FRACTION_BITS + extra_bits)), narrow, samples);
  }
};

template <class Stored>
struct FloatSums {
  using Sample = Stored;
  using Lane = float;
  using Tag = hn::CappedTag<Lane, 16>;
  using Vector = hn::Vec<Tag>;
  static constexpr bool sets_aside = true;

  static Lane weight(float value, float /*unit*/) { return value; }
  static HWY_INLINE Vector load(const Sample* samples) {
    const auto loaded = hn::LoadU(hn::Rebind<Sample, Tag>(), samples);
    if constexpr (std::is_same_v<Sample, float>) {
      return loaded;
    } else {
      return hn::ConvertTo(Tag(), hn::PromoteTo(hn::RebindToSigned<Tag>(), loaded));
    }
  }
  static HWY_INLINE Vector product(Vector samples, Vector weights) { return hn::Mul(samples, weights); }
  static HWY_INLINE Vector between_passes(Vector sum) { return sum; }
  static HWY_INLINE void store(Vector sum, Sample* samples) {
    const hn::Rebind<Sample, Tag> narrow;
    if constexpr (std::is_same_v<Sample, float>) {
      hn::StoreU(sum, narrow, samples);
    } else {
      const auto whole = hn::ConvertTo(hn::RebindToSigned<Tag>(), hn::Add(sum, hn::Set(Tag(), 0.5F)));
      hn::StoreU(hn::DemoteTo(narrow, whole), narrow, samples);
    }
  }
};

/// One vector for each of the rows.
template <class Sums>
using Rows = std::array<typename Sums::Vector, rows_at_once>;

/// `pairs(distance)` gives the sums of the two samples at that distance, and is called in order.
template <class Sums, class Pairs>
HWY_INLINE Rows<Sums> weighted_sums(Rows<Sums> sums, const typename Sums::Lane* weights, std::size_t radius,
                                    Pairs pairs) {
  const typename Sums::Tag tag;
  Rows<Sums> set_aside;
  UNROLL for (std::size_t row = 0; row < rows_at_once; ++row) {
    sums[row] = Sums::product(sums[row], hn::Set(tag, weights[0]));
    set_aside[row] = hn::Zero(tag);
  }
  for (std::size_t distance = 1; distance <= radius; ++distance) {
    const auto weight = hn::Set(tag, weights[distance]);
    const Rows<Sums> samples = pairs(distance);
    UNROLL for (std::size_t row = 0; row < rows_at_once; ++row) {
      sums[row] = hn::Add(sums[row], Sums::product(samples[row], weight));
    }
    if (Sums::sets_aside && HWY_UNLIKELY(distance % math::BLUR_TAPS_PER_SUM == 0)) {
      UNROLL for (std::size_t row = 0; row < rows_at_once; ++row) {
        set_aside[row] = hn::Add(set_aside[row], sums[row]);
        sums[row] = hn::Zero(tag);
      }
    }
  }
  UNROLL for (std::size_t row = 0; row < rows_at_once; ++row) sums[row] = hn::Add(set_aside[row], sums[row]);
  return sums;
}

/// Filters samples [begin, end) of the four rows from `lines[0]` on, into rows of `strip`.
template <class Sums>
void filter_down(const Sums sums, const typename Sums::Sample* const* lines,
                 const std::vector<typename Sums::Lane>& weights, std::size_t begin, std::size_t end,
                 typename Sums::Lane* strip, std::size_t pitch) {
  const typename Sums::Tag tag;
  const std::size_t lanes = hn::Lanes(tag);
  const std::size_t radius = weights.size() - 1;
  const typename Sums::Lane* weight = weights.data();
  for (std::size_t next = begin; next < end; next += lanes) {
    const std::size_t x = std::min(next, end - lanes);
    Rows<Sums> above;
    UNROLL for (std::size_t row = 0; row < rows_at_once; ++row) {
      above[row] = Sums::load(lines[row] + x);
      hwy::Prefetch(lines[radius + rows_at_once + row] + x);
    }
    Rows<Sums> below = above;
    // Each further tap moves two windows of four rows apart by one row, so it loads only two.
    const Rows<Sums> filtered = weighted_sums<Sums>(above, weight, radius, [&](std::size_t distance) {
      above = {Sums::load(*(lines - distance) + x), above[0], above[1], above[2]};
      below = {below[1], below[2], below[3], Sums::load(lines[distance + 3] + x)};
      return Rows<Sums>{hn::Add(above[0], below[0]), hn::Add(above[1], below[1]), hn::Add(above[2], below[2]),
                        hn::Add(above[3], below[3])};
    });
    UNROLL for (std::size_t row = 0; row < rows_at_once; ++row) {
      hn::StoreU(sums.between_passes(filtered[row]), tag, strip + row * pitch + (x - begin));
    }
  }
}

/// Filters the rows of `strip`, which starts at sample `begin`, into samples [begin, end) of `results`.
template <class Sums>
void filter_across(const Sums sums, const typename Sums::Lane* strip, std::size_t pitch,
                   const std::vector<typename Sums::Lane>& weights, std::size_t channels, std::size_t begin,
                   std::size_t end, const std::array<typename Sums::Sample*, rows_at_once> results) {
  const typename Sums::Tag tag;
  const std::size_t lanes = hn::Lanes(tag);
  const std::size_t radius = weights.size() - 1;
  const typename Sums::Lane* weight = weights.data();
  for (std::size_t next = begin; next < end; next += lanes) {
    const std::size_t x = std::min(next, end - lanes);
    const typename Sums::Lane* centre = strip + (x - begin);
    Rows<Sums> centres;
    UNROLL for (std::size_t row = 0; row < rows_at_once; ++row) centres[row] =
        hn::LoadU(tag, centre + row * pitch);
    const Rows<Sums> filtered = weighted_sums<Sums>(centres, weight, radius, [&](std::size_t distance) {
      Rows<Sums> pairs;
      UNROLL for (std::size_t row = 0; row < rows_at_once; ++row) {
        pairs[row] = hn::Add(hn::LoadU(tag, centre + row * pitch - distance * channels),
                             hn::LoadU(tag, centre + row * pitch + distance * channels));
      }
      return pairs;
    });
    // Past the last row, `results` repeats it, and the true row must be stored last.
    UNROLL for (std::size_t row = 1; row <= rows_at_once; ++row) {
      sums.store(filtered[rows_at_once - row], results[rows_at_once - row] + x);
    }
  }
}

template <class Sums>
void filter_rows(const Sums sums, const passes::Blur& job, const std::byte* source, std::byte* result,
                 std::size_t top, std::size_t bottom) {
  using Lane = typename Sums::Lane;
  using Sample = typename Sums::Sample;
  const math::BlurFrame& frame = job.frame;
  std::vector<Lane> down;
  std::vector<Lane> across;
  for (const float weight : job.down) down.push_back(Sums::weight(weight, passes::fixed_unit_down));
  for (const float weight : job.across) {
    across.push_back(Sums::weight(weight, passes::fixed_unit_across(frame.extra_bits)));
  }
  std::vector<const Sample*> lines(bottom - top + 2 * (frame.radius_down + rows_at_once));
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const auto y = static_cast<std::int32_t>(frame.first_row + top + line - frame.radius_down);
    lines[line] = reinterpret_cast<const Sample*>(source + math::clamped_index(y, frame.source_rows) *
                                                               frame.source_stride);
  }

  const std::size_t lanes = hn::Lanes(typename Sums::Tag());
  const std::size_t samples = frame.samples;
  const std::size_t channels = frame.channels;
  const std::size_t reach = frame.radius_across * channels;
  const std::size_t border = hwy::RoundUpTo(reach, lanes);
  const std::size_t strips = std::max<std::size_t>(1, samples / std::max(3072 / sizeof(Lane), 16 * border));
  const std::size_t width = hwy::RoundUpTo(hwy::DivCeil(samples, strips), lanes);
  const std::size_t pitch = width + 2 * border;
  const auto memory = allocate_host<Lane>(rows_at_once * pitch);
  Lane* strip = memory.get() + border;

  for (std::size_t y = top; y < bottom; y += rows_at_once) {
    std::array<Sample*, rows_at_once> results{};
    for (std::size_t row = 0; row < rows_at_once; ++row) {
      results[row] = reinterpret_cast<Sample*>(result + std::min(y + row, bottom - 1) * frame.result_stride);
    }
    for (std::size_t next = 0; next < samples; next += width) {
      const std::size_t begin = std::min(next, samples - lanes);
      const std::size_t end = std::min(begin + width, samples);
      const std::size_t before = std::min(begin, border);
      const std::size_t after = std::min(samples - end, border);
      filter_down(sums, &lines[y - top + frame.radius_down], down, begin - before, end + after,
                  strip - before, pitch);
      for (std::size_t row = 0; row < rows_at_once; ++row) {
        Lane* left = strip + row * pitch - before;
        for (std::size_t step = before; step < reach; ++step, --left) left[-1] = left[channels - 1];
        Lane* right = strip + row * pitch + (end - begin) + after;
        for (std::size_t step = after; step < reach; ++step, ++right) *right = *(right - channels);
      }
      filter_across(sums, strip, pitch, across, channels, begin, end, results);
    }
  }
}

void blur_rows(const passes::Blur& job, const std::byte* source, std::byte* result, std::size_t top,
               std::size_t bottom) {
  if (job.frame.fixed != 0) {
    filter_rows(FixedSums{static_cast<int>(job.frame.extra_bits)}, job, source, result, top, bottom);
  } else if (job.type == ElementType::u8) {
    filter_rows(FloatSums<std::uint8_t>{}, job, source, result, top, bottom);
  } else if (job.type == ElementType::u16) {
    filter_rows(FloatSums<std::uint16_t>{}, job, source, result, top, bottom);
  } else {
    filter_rows(FloatSums<float>{}, job, source, result, top, bottom);
  }
}

}  // namespace sclpp::openmp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sclpp::openmp {
namespace {

HWY_EXPORT(blur_rows);

/// Shorter rows might not fill a vector.
constexpr std::size_t shortest_vector_row = 64;

template <class Sample>
void blur_short_rows(const passes::Blur& job, const std::byte* source, std::byte* result, std::size_t top,
                     std::size_t bottom) {
  const math::BlurFrame& frame = job.frame;
  using math::BLUR_RUN;
  const bool fixed = frame.fixed != 0;
  const std::size_t runs = BLUR_PLANE(frame);
  const auto down = passes::run_weights(job.down);
  const auto across = passes::run_weights(job.across);
  std::vector<float> dealt(runs * BLUR_RUN * BLUR_RUN);
  for (std::size_t y = top; y < bottom; y += BLUR_RUN) {
    const std::size_t rows = std::min<std::size_t>(BLUR_RUN, bottom - y);
    for (std::uint32_t x = 0; x < frame.samples; ++x) {
      math::blur_run_down(reinterpret_cast<const Sample*>(source), down.data(), frame, fixed, x,
                          frame.first_row + y, rows, dealt.data());
    }
    for (std::size_t run = 0; run < rows * runs; ++run) {
      const std::size_t row = run / runs;
      math::blur_run_across(&dealt[row * BLUR_RUN * runs], across.data(), frame, fixed, run % runs,
                            reinterpret_cast<Sample*>(result + (y + row) * frame.result_stride));
    }
  }
}

}  // namespace

void blur(int threads, const passes::Blur& job, const void* source, void* result) {
  const math::BlurFrame& frame = job.frame;
  const auto filter = job.binomial && job.type == ElementType::u8 ? blur_binomial_rows
                      : frame.samples >= shortest_vector_row      ? &HWY_DYNAMIC_DISPATCH(blur_rows)
                      : job.type == ElementType::u8               ? blur_short_rows<std::uint8_t>
                      : job.type == ElementType::u16              ? blur_short_rows<std::uint16_t>
                                                                  : blur_short_rows<float>;
  // A few bands a thread, but none too small to pay for waking one.
  const std::size_t band =
      std::max<std::size_t>(frame.rows / (4 * thread_count(threads)), 65'536 / frame.samples);
  parallel_blocks(frame.rows, (band / 4 + 1) * 4, threads, [&](std::size_t top, std::size_t bottom, int) {
    filter(job, static_cast<const std::byte*>(source), static_cast<std::byte*>(result), top, bottom);
  });
}

}  // namespace sclpp::openmp
#endif
