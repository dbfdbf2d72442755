#pragma once

#include "algorithms/fixtures.hpp"
#include "sclpp/cube_model.hpp"

namespace test {

/// `value(pixel, band)` for each value.
template <class Value>
sclpp::Cube make_cube(const sclpp::CubeShape& shape, Value value) {
  const auto values = sclpp::allocate_host<float>(shape.values());
  for (std::size_t cell = 0; cell < shape.values(); ++cell)
    values[cell] = static_cast<float>(value(cell / shape.bands, cell % shape.bands));
  return sclpp::Cube::in_memory(shape, values);
}

inline std::vector<float> values_of(const sclpp::Cube& cube) {
  const auto values = cube.read(0, cube.shape.lines);
  return {values.get(), values.get() + cube.shape.values()};
}

/// NaN must face NaN.
template <class First, class Second>
double largest_gap(const std::vector<First>& first, const std::vector<Second>& second) {
  REQUIRE(first.size() == second.size());
  double largest = 0;
  for (std::size_t index = 0; index < first.size(); ++index) {
    if (std::isnan(first[index]) != std::isnan(second[index])) return INFINITY;
    largest = std::fmax(largest, std::abs(static_cast<double>(first[index]) - second[index]));
  }
  return largest;
}

/// A device that must take a cube of this shape in several strips.
inline sclpp::Device device_for_strips(const sclpp::CubeShape& shape) {
  return open_device({.memory_limit = shape.pixels() * std::max<std::size_t>(shape.bands, 16) * 7});
}

}  // namespace test
