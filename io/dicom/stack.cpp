#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "dicom/slice.hpp"
#include "sclpp/error.hpp"

namespace sclpp::io {
namespace {

using Files = std::span<const std::filesystem::path>;

/// Positions and cosines are rounded decimals.
constexpr double same_position_mm = 1e-3;
constexpr double same_direction = 1e-3;
/// As shares of the step between slices.
constexpr double smallest_gap = 1.5;
constexpr double largest_stray = 0.1;

std::string name_of(const Slice& slice, Files files) {
  const std::string file = files[slice.file].filename().string();
  return slice.frame == 0 ? file : fmt::format("frame {} of {}", slice.frame + 1, file);
}

void check_one_series(const std::vector<Slice>& slices, Files files) {
  std::map<Slice::Text, std::vector<const Slice*>> series;
  for (const Slice& slice : slices) series[slice.series].push_back(&slice);
  if (series.size() == 1) return;
  std::string listing;
  for (const auto& [uid, members] : series) {
    listing += fmt::format("\n  {} \"{}\": {} images, such as {}", uid.data(), members[0]->description.data(),
                           members.size(), files[members[0]->file].string());
  }
  fail("there are {} DICOM series; put the one to read in a folder of its own:{}", series.size(), listing);
}

void check_alike(const Slice& first, const Slice& slice, Files files) {
  if (slice.unsupported[0] != '\0') {
    fail("{} are not supported ({})", slice.unsupported.data(), name_of(slice, files));
  }
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds) fail("{} and {} differ in {}", name_of(first, files), name_of(slice, files), what);
  };
  require(slice.columns == first.columns && slice.rows == first.rows, "their rows or columns");
  require(slice.placed == first.placed, "whether they have a position");
  require(length(difference(slice.along_row, first.along_row)) < same_direction &&
              length(difference(slice.along_column, first.along_column)) < same_direction,
          "orientation; is one a localizer?");
  require(std::abs(slice.spacing[0] / first.spacing[0] - 1) < same_direction &&
              std::abs(slice.spacing[1] / first.spacing[1] - 1) < same_direction,
          "pixel spacing");
}

Geometry stack_by_number(std::vector<Slice>& slices, Files files) {
  const auto order = [](const Slice& slice) { return std::tuple(slice.instance_number, slice.frame); };
  std::stable_sort(slices.begin(), slices.end(),
                   [&](const Slice& left, const Slice& right) { return order(left) < order(right); });
  for (std::size_t index = 1; index < slices.size(); ++index) {
    const Slice& previous = slices[index - 1];
    const Slice& slice = slices[index];
    if (slice.file != previous.file && slice.instance_number != previous.instance_number + 1) {
      fail("the slices have no positions, and {} and {} have the instance numbers {} and {}",
           name_of(previous, files), name_of(slice, files), previous.instance_number, slice.instance_number);
    }
  }
  return unoriented_geometry(slices[0].spacing);
}

/// The step from one slice to the next. With a tilted gantry it is not along the normal.
Vector even_step(const std::vector<Slice>& slices, const Vector& normal, Files files) {
  std::vector<double> distances;
  for (std::size_t index = 1; index < slices.size(); ++index) {
    distances.push_back(dot(difference(slices[index].position, slices[index - 1].position), normal));
  }
  const auto pair_at = [&](auto distance) {
    const std::size_t index = distance - distances.begin();
    return fmt::format("{} and {}", name_of(slices[index], files), name_of(slices[index + 1], files));
  };
  const auto [shortest, longest] = std::minmax_element(distances.begin(), distances.end());
  if (*shortest < same_position_mm) {
    fail("{} are at the same position; the series has copies, or several echoes or time points",
         pair_at(shortest));
  }
  if (*longest > smallest_gap * *shortest) {
    fail(
        "there is a gap of {:.4g} mm between {}, where other slices are {:.4g} mm apart; is a slice missing?",
        *longest, pair_at(longest), *shortest);
  }

  const Vector& start = slices.front().position;
  const Vector step = scaled(difference(slices.back().position, start), 1.0 / distances.size());
  for (std::size_t index = 1; index < slices.size(); ++index) {
    const double stray = length(difference(difference(slices[index].position, start), scaled(step, index)));
    if (stray > largest_stray * length(step)) {
      fail("the slices are unevenly spaced: {} is {:.3g} mm from its place on a regular grid",
           name_of(slices[index], files), stray);
    }
  }
  return step;
}

}  // namespace

Geometry stack_slices(std::vector<Slice>& slices, Files files) {
  check_one_series(slices, files);
  for (const Slice& slice : slices) check_alike(slices[0], slice, files);
  if (!slices[0].placed) return stack_by_number(slices, files);

  const Vector normal = unit_normal(slices[0].along_row, slices[0].along_column);
  if (!std::isfinite(length(normal))) fail("ImageOrientationPatient does not describe a plane");
  std::stable_sort(slices.begin(), slices.end(), [&](const Slice& left, const Slice& right) {
    return dot(left.position, normal) < dot(right.position, normal);
  });
  const Slice& first = slices[0];
  const std::array steps{
      scaled(first.along_row, first.spacing[0]), scaled(first.along_column, first.spacing[1]),
      slices.size() == 1 ? scaled(normal, first.spacing[2]) : even_step(slices, normal, files)};
  return oriented_geometry(steps, first.position, lps_signs);
}

}  // namespace sclpp::io
