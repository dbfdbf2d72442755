#include "gpu/cube.hpp"

#include <bit>

#include "backend.hpp"
#include "gpu/launcher.hpp"
#include "gpu/sum_parts.hpp"
#include "math/moments.h"
#include "sclpp/error.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::gpu {
namespace {

constexpr std::size_t group_size = 128;

Launcher& launcher_of(const Device& device) {
  return *device.backend().launcher();
}

KernelName pca_kernel(std::string_view name) {
  return {"pca", name, "-DWIDTH=1"};
}

/// The smallest group that leaves few items without a pair. With many pairs it is large, as each group loads
/// the pixels anew.
std::size_t best_group(std::size_t pairs, std::size_t largest) {
  largest = std::min<std::size_t>(largest, 256);
  for (std::size_t group = 64; group < largest; group += 32) {
    if (group % pairs <= group / 6) return group;
  }
  return largest;
}

/// From two parts in the layout of sum_products() to a matrix.
std::vector<double> to_matrix(std::span<const float> sums, const math::MomentsShape& shape, int threads) {
  const std::size_t side = shape.bands + 1;
  std::vector<double> matrix(side * side);
  // Only a large matrix is worth sharing out. Each block of columns fills its own rows.
  parallel_for(shape.blocks, side > 256 ? threads : 1, [&](std::size_t own, int) {
    for (std::uint32_t other = 0; other < shape.blocks; ++other) {
      const std::size_t second = std::max<std::size_t>(own, other);
      const std::size_t pair = second * (second + 1) / 2 + std::min<std::size_t>(own, other);
      for (std::uint32_t place = 0; place < 64; ++place) {
        const std::size_t row = math::block_column(shape.blocks, own, place / 8);
        const std::size_t column = math::block_column(shape.blocks, other, place % 8);
        const std::size_t cell = own <= other ? place : place % 8 * 8 + place / 8;
        if (row < side && column < side)
          matrix[row * side + column] =
              double{sums[cell * shape.pairs + pair]} + sums[(64 + cell) * shape.pairs + pair];
      }
    }
  });
  return matrix;
}

}  // namespace

void sum_parts(const Device& device, const Array<float>& parts, std::uint32_t length,
               const Array<float>& result, std::uint32_t first) {
  Launcher& launcher = launcher_of(device);
  const KernelName kernel = pca_kernel("sum_parts");
  const auto count = static_cast<std::uint32_t>(parts.size() / length);
  const std::size_t group = std::bit_floor(std::min<std::size_t>(512, launcher.largest_group(kernel)));
  // An item has 16 reads under way, and a row of items reads at least 32 bytes together.
  const auto width = static_cast<std::uint32_t>(
      std::min(group, std::max<std::size_t>(8, group / std::bit_ceil(divide_up(count, 16)))));
  launcher.launch(kernel, {divide_up(length, width), 1, group, 2 * group * sizeof(float)}, parts, result,
                  first, count, length, width);
}

std::vector<double> total_of_parts(const Device& device, const Array<float>& parts, std::uint32_t length) {
  const Array<float> result(device, std::size_t{2} * length);
  sum_parts(device, parts, length, result, 0);
  const std::vector<float> halves = result.read();
  std::vector<double> total(length);
  std::transform(halves.begin(), halves.begin() + length, halves.begin() + length, total.begin(),
                 std::plus<double>{});
  return total;
}

void prepare_spectra(const Device& device, const Array<float>& raw, const passes::PreparePlan& plan,
                     const Array<float>& prepared) {
  Launcher& launcher = launcher_of(device);
  const KernelName kernel{"spectra", "prepare_spectra"};
  const math::PrepareShape& shape = plan.shape;
  const std::size_t largest = std::bit_floor(std::min(group_size, launcher.largest_group(kernel)));
  const auto lanes = static_cast<std::uint32_t>(std::min<std::size_t>(
      largest, std::bit_ceil(divide_up(shape.raw_bands, shape.raw_bands > 128 ? 16 : 8))));
  const std::size_t words = shape.raw_bands + 2 * lanes + (plan.normalise ? shape.bands : 0);
  // An odd multiple of the lanes keeps neighbouring pixels in different banks.
  const auto pitch = static_cast<std::uint32_t>(lanes * (divide_up(words, lanes) | 1));
  const std::size_t at_once =
      std::min(largest / lanes, launcher.local_memory() / (pitch * sizeof(float) + 64));
  if (at_once == 0) fail("the device has too little local memory for {} bands", shape.raw_bands);
  launcher.launch(kernel,
                  {divide_up(shape.pixels, at_once), 1, at_once * lanes, at_once * pitch * sizeof(float)},
                  raw, plan.white, plan.dark, plan.taps, plan.weights, prepared, shape,
                  std::uint32_t{plan.normalise}, lanes, pitch);
}

passes::Moments sum_moments(const Device& device, const passes::Spectra& spectra, std::uint32_t first_pixel,
                            std::uint32_t step, std::span<const float> shifts) {
  Launcher& launcher = launcher_of(device);
  math::MomentsShape shape{};
  shape.first_pixel = first_pixel;
  shape.pixels = spectra.pixels;
  shape.bands = spectra.bands;
  shape.pitch = step * spectra.bands;
  shape.blocks = spectra.bands / 8 + 1;
  shape.pairs = shape.blocks * (shape.blocks + 1) / 2;
  shape.inverse_quads = divide_up(1 << 22, 2 * shape.blocks);
  const std::size_t group = best_group(shape.pairs, launcher.largest_group(pca_kernel("sum_products")));
  shape.group_pairs = std::min<std::size_t>(shape.pairs, group);
  const std::size_t row_bytes = 32 * shape.blocks;
  const std::size_t fitting = (std::min<std::size_t>(launcher.local_memory(), 48 << 10) - 256) / row_bytes;
  if (fitting < 2) fail("the device has too little local memory for {} bands", spectra.bands);
  shape.tile = std::clamp<std::size_t>(std::min(fitting - 1, math::MOMENT_LOADS * group / (2 * shape.blocks)),
                                       1, math::MOMENT_TILE);
  const std::size_t pair_groups = divide_up(shape.pairs, group);
  const std::size_t phases = group / shape.group_pairs;
  // Enough groups to fill the device, and that no float adds up more than a few thousand products.
  const std::size_t filling = divide_up(launcher.compute_units() * 1152, group * pair_groups);
  shape.group_pixels =
      shape.tile * divide_up(std::min(divide_up(spectra.pixels, filling), 4096 * phases), shape.tile);
  const std::size_t pixel_groups = divide_up(spectra.pixels, shape.group_pixels);

  // The shifts, then the total, so that one transfer brings both.
  const std::uint32_t length = 64 * shape.pairs;
  const Array<float> result(device, spectra.bands + 2 * length);
  if (shifts.empty()) {
    launcher.launch_items(pca_kernel("pilot_means"), spectra.bands, 1, 32, spectra.values, result, shape);
  } else {
    result.write(shifts);
  }
  const Array<float> parts(device, pixel_groups * phases * length);
  launcher.launch(pca_kernel("sum_products"),
                  {pixel_groups, pair_groups, group,
                   sizeof(std::uint32_t) * 2 * math::MOMENT_MARKS + (1 + shape.tile) * row_bytes},
                  spectra.values, result, parts, shape);
  sum_parts(device, parts, length, result, spectra.bands);
  const std::vector<float> read = result.read();
  return {{read.begin(), read.begin() + spectra.bands},
          to_matrix(std::span(read).subspan(spectra.bands), shape, device.threads())};
}

void project(const Device& device, const passes::Spectra& spectra, const Array<float>& basis,
             std::uint32_t components, const Array<float>& projected, std::uint32_t first_pixel) {
  const std::size_t width = components > 1 ? 4 : 1;
  const KernelName kernel{"pca", "project", width > 1 ? "-DWIDTH=4" : "-DWIDTH=1"};
  Launcher& launcher = launcher_of(device);
  const std::size_t group = std::bit_floor(std::min(group_size, launcher.largest_group(kernel)));
  const std::size_t bands = spectra.bands;
  const auto lanes = static_cast<std::uint32_t>(std::min(
      {group, std::size_t{bands % 4 == 0 && bands < 256 ? 4U : 8U}, std::bit_ceil(divide_up(bands, 8))}));
  launcher.launch(kernel,
                  {divide_up(spectra.pixels, group / lanes), divide_up(components, width), group,
                   group * width * sizeof(float)},
                  spectra.values, basis, projected, first_pixel, spectra.pixels, spectra.bands, components,
                  lanes);
}

bool can_project_and_sum(const Device& device, std::uint32_t bands) {
  Launcher& launcher = launcher_of(device);
  return bands <= 2048 && divide_up(bands, 4) <= launcher.largest_group(pca_kernel("project_and_sum"));
}

std::vector<double> project_and_sum(const Device& device, const passes::Spectra& spectra, std::uint32_t step,
                                    const Array<float>& basis, const Array<float>& projected,
                                    const passes::SpectraVisitor& /*visit*/) {
  Launcher& launcher = launcher_of(device);
  const KernelName kernel = pca_kernel("project_and_sum");
  const std::size_t columns = divide_up(spectra.bands, 4);
  const std::size_t rows =
      std::max<std::size_t>(1, std::min(group_size, launcher.largest_group(kernel)) / columns);
  const std::size_t tile = math::MOMENT_LOADS * rows;
  // All groups run at once, unless a float would then add up more than a few thousand terms.
  const std::size_t filling = launcher.compute_units() * std::max<std::size_t>(1, 768 / (rows * columns));
  const auto group_pixels = static_cast<std::uint32_t>(
      tile * std::min<std::size_t>(divide_up(spectra.pixels, filling * tile), 256));
  const std::size_t groups = divide_up(spectra.pixels, group_pixels);
  const std::uint32_t length = math::SUMS_PER_BAND * spectra.bands + 1;
  const Array<float> parts(device, groups * length);
  launcher.launch(
      kernel,
      {groups, 1, rows * columns, (tile + std::max(tile * (columns | 1), rows * length)) * sizeof(float)},
      spectra.values, basis, projected, parts, spectra.pixels, spectra.bands, step * spectra.bands,
      group_pixels);
  return total_of_parts(device, parts, length);
}

void knn_filter(const Device& device, const Array<float>& probabilities, const Array<float>& guide,
                const Array<math::KnnOffset>& offsets, const math::KnnPlan& plan,
                const Array<float>& filtered, const Array<std::uint8_t>& classes,
                const Progress& /*progress*/) {
  Launcher& launcher = launcher_of(device);
  const std::uint32_t pixels = plan.lines * plan.samples;
  const Array<std::uint32_t> range(device, math::RANGE_WORDS);
  const Array<float> scaled(device, pixels);
  // Filling does not wait for the device.
  std::ranges::max(plan.known_range) == 0 ? range.set_to_zero() : range.write(plan.known_range);
  launcher.launch_items({"knn_filter", "guide_range"}, divide_up(pixels, 8), 1, 256, guide, range, pixels);
  launcher.launch_items({"knn_filter", "scale_guide"}, pixels, 1, 256, guide, range, scaled, pixels);
  launcher.launch_items({"knn_filter", "knn_filter"}, pixels, 1, group_size, probabilities, scaled, range,
                        offsets, filtered, classes, plan);
}

void spectral_angles(const Device& device, const passes::Spectra& spectra, const Array<float>& references,
                     const Array<std::uint8_t>& nearest, const Array<float>& chords) {
  Launcher& launcher = launcher_of(device);
  const KernelName scaling{"angles", "unit_references", "-DSTRETCHES=0"};
  const KernelName whole{"angles", "spectral_angles", "-DSTRETCHES=0"};
  const KernelName in_stretches{"angles", "spectral_angles", "-DSTRETCHES=1"};
  // The partial sums that a row of items has room for, with each of its pixels.
  const std::size_t room =
      std::min<std::size_t>(launcher.local_memory(), 48 << 10) / (math::MOMENT_LOADS * 16) - 8;
  const std::size_t quads = divide_up(spectra.bands, 4);
  const auto largest_for = [&](const KernelName& own) {
    return std::min({launcher.largest_group(scaling), launcher.largest_group(own), room});
  };
  const KernelName kernel = quads <= largest_for(whole) ? whole : in_stretches;
  const std::size_t largest = largest_for(kernel);
  const auto columns = static_cast<std::uint32_t>(divide_up(quads, divide_up(quads, largest)));
  const std::size_t rows = std::max<std::size_t>(1, std::min({group_size, largest, room / 2}) / columns);
  const std::size_t tile = math::MOMENT_LOADS * rows;
  const auto grid_for = [&](std::size_t pixels) {
    return Grid{divide_up(pixels, tile), 1, rows * columns, tile * (4 * (columns | 1) + 1) * sizeof(float)};
  };
  const auto count = static_cast<std::uint32_t>(references.size() / spectra.bands);
  const Array<float> units(device, 4 * divide_up(count, 4) * spectra.bands);
  launcher.launch(scaling, grid_for(count), references, units, count, spectra.bands, columns);
  launcher.launch(kernel, grid_for(spectra.pixels), spectra.values, units, nearest, chords, spectra.pixels,
                  spectra.bands, columns, count);
}

}  // namespace sclpp::gpu
