#include <array>

#include "openmp/cube.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::openmp {

void knn_filter(const Device& device, const Array<float>& probabilities, const Array<float>& guide,
                const Array<math::KnnOffset>& offsets, const math::KnnPlan& plan,
                const Array<float>& filtered, const Array<std::uint8_t>& classes) {
  using Range = std::array<std::uint32_t, math::RANGE_WORDS>;
  constexpr std::size_t block = 1 << 16;
  const std::size_t pixels = std::size_t{plan.lines} * plan.samples;
  const float* raw = guide.data();
  std::vector<Range> ranges(pixels / block + 1);
  parallel_blocks(pixels, block, device.threads(), [&](std::size_t begin, std::size_t end, int) {
    Range own{};
    for (std::size_t pixel = begin; pixel < end; ++pixel) math::widen_range(own.data(), raw[pixel]);
    ranges[begin / block] = own;
  });
  Range range{};
  for (const Range& part : ranges)
    std::ranges::transform(range, part, range.begin(), [](auto a, auto b) { return std::max(a, b); });

  const Array<float> scaled(device, pixels);
  parallel_blocks(pixels, block, device.threads(),
                  [range, raw, target = scaled.data()](std::size_t begin, std::size_t end, int) {
                    for (std::size_t pixel = begin; pixel < end; ++pixel)
                      target[pixel] = math::unit_guide(raw[pixel], range.data());
                  });

  parallel_blocks(pixels, 2048, device.threads(), [&](std::size_t begin, std::size_t end, int) {
    // Copies, which the stores below cannot be taken to change.
    const math::KnnPlan own = plan;
    const float* source = probabilities.data();
    const float* unit = scaled.data();
    const math::KnnOffset* listed = offsets.data();
    float* means = filtered.data();
    std::uint8_t* best = classes.data();
    const bool any_invalid = range[math::RANGE_INVALID] != 0;
    for (std::uint32_t pixel = begin; pixel < end; ++pixel) {
      best[pixel] = math::filter_pixel(source, unit, listed, own, any_invalid, pixel / own.samples,
                                       pixel % own.samples, means);
    }
  });
}

}  // namespace sclpp::openmp
