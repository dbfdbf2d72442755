#include "sclpp/blur.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sclpp/error.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/passes/blur.hpp"
#include "sclpp/team.hpp"

namespace sclpp {
namespace {

/// Up to here the roundings of fixed sums add up to less than 0.4 of a grey level.
constexpr std::size_t largest_fixed_radius = 48;

/// By distance from the centre. Those on both sides add up to 1.
std::vector<double> exact_weights(const BlurOptions& options) {
  if (!options.sigma) return {0.5, 0.25};
  std::vector<double> weights{1};
  for (std::size_t distance = 1, radius = blur_radius(options); distance <= radius; ++distance) {
    const double weight = std::exp(-0.5 * std::pow(static_cast<double>(distance) / *options.sigma, 2));
    // Some devices treat the smallest floats as zero.
    if (weight > 1e-20) weights.push_back(weight);
  }
  const double total = 2 * std::accumulate(weights.begin(), weights.end(), 0.0) - 1;
  for (double& weight : weights) weight /= total;
  return weights;
}

/// Taps that reach past both ends of `size` pixels all meet the same two, so they count as one.
std::vector<float> folded(const std::vector<double>& weights, std::size_t size) {
  const std::size_t kept = std::min(weights.size(), std::max(size, largest_fixed_radius + 2));
  std::vector<float> taps(weights.data(), weights.data() + kept);
  taps.back() = static_cast<float>(std::accumulate(&weights[kept - 1], weights.data() + weights.size(), 0.0));
  return taps;
}

void use_fixed_sums(passes::Blur& job, const std::vector<double>& weights) {
  std::uint32_t extra_bits = 0;
  while (extra_bits < 3 && std::ldexp(weights[0], static_cast<int>(extra_bits) + 1) < 1) ++extra_bits;
  job.frame.fixed = 1;
  job.frame.extra_bits = extra_bits;
  for (const double weight : weights) {
    const double scaled = std::ldexp(weight, static_cast<int>(15 + extra_bits));
    // Odd weights never meet a tie, and the binomial filter's products are whole anyway.
    const auto whole =
        static_cast<float>(job.binomial ? scaled : std::min(2 * std::floor(scaled / 2) + 1, 32767.0));
    job.down.push_back(whole * passes::fixed_unit_down);
    job.across.push_back(whole * passes::fixed_unit_across(extra_bits));
  }
}

passes::Blur plan(const ImageLayout& image, std::size_t result_stride, const BlurOptions& options) {
  image.validate();
  if (image.type == ElementType::u32 || image.type == ElementType::i32) {
    fail("an image of {} values cannot be blurred; convert it to uint16 or float32", name_of(image.type));
  }
  passes::Blur job;
  job.type = image.type;
  job.binomial = !options.sigma;
  const std::vector<double> weights = exact_weights(options);
  if (image.type == ElementType::u8 && weights.size() <= largest_fixed_radius + 1) {
    use_fixed_sums(job, weights);
  } else {
    job.down = folded(weights, image.height);
    job.across = folded(weights, image.width);
  }
  math::BlurFrame& frame = job.frame;
  frame.source_stride = image.stride;
  frame.result_stride = result_stride;
  frame.samples = image.width * image.channels;
  frame.channels = image.channels;
  frame.source_rows = frame.rows = image.height;
  frame.radius_down = job.down.size() - 1;
  frame.radius_across = job.across.size() - 1;
  return job;
}

}  // namespace

std::size_t blur_radius(const BlurOptions& options) {
  if (!options.sigma) return 1;
  if (!(*options.sigma >= 0 && *options.sigma <= largest_sigma)) {
    fail("sigma must be from 0 to {}, not {}", largest_sigma, *options.sigma);
  }
  return static_cast<std::size_t>(std::ceil(3 * *options.sigma));
}

JobCost blur_cost(const ImageLayout& image, const BlurOptions& options) {
  const std::size_t radius = blur_radius(options);
  const auto samples = static_cast<double>(image.width * image.height * image.channels);
  const auto taps = samples * static_cast<double>(std::min(radius, std::max(image.width, image.height)) + 1);
  const bool fixed = image.type == ElementType::u8 && radius <= largest_fixed_radius;
  return {.cpu_core_seconds = taps * (fixed                            ? 4e-11
                                      : radius <= largest_fixed_radius ? 1e-10
                                                                       : 3e-10),
          .gpu_seconds = 2 * static_cast<double>(image.bytes()) / 15e9 + taps * 6e-13};
}

Image blur(const Device& device, const Image& image, const BlurOptions& options, const Progress& progress) {
  const passes::Blur job = plan(image, image.row_bytes(), options);
  if (!image.pixels) fail("the image has no pixels");
  const auto result = allocate_host_bytes(image.packed().bytes());
  Team(device, image.height, blur_cost(image, options)).split(256, progress, [&](const Piece& piece) {
    passes::blur_from_host(piece.device, job, image.row<std::byte>(0), result.get(), piece.first, piece.count,
                           piece.progress);
  });
  return {image.packed(), result, image.microns_per_pixel};
}

DeviceImage blur(const DeviceImage& image, const BlurOptions& options) {
  DeviceImage result(image.device, image.packed());
  result.microns_per_pixel = image.microns_per_pixel;
  blur(image, result, options);
  return result;
}

void blur(const DeviceImage& image, const DeviceImage& result, const BlurOptions& options) {
  if (image.packed() != result.packed())
    fail("a blur's result must have the size, channels and type of its source");
  result.pixels.check_device(image.device);
  passes::blur(image.device, plan(image, result.stride, options), image.pixels, result.pixels);
}

}  // namespace sclpp
