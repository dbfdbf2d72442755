#pragma once

#include <cstdint>
#include <vector>

#include "sclpp/array.hpp"

namespace sclpp::gpu {

/// Adds up parts of `length` floats into two, from `first` of `result` on: the sum, and what rounding lost.
void sum_parts(const Device& device, const Array<float>& parts, std::uint32_t length,
               const Array<float>& result, std::uint32_t first);

/// The same on the host, to some 40 bits.
std::vector<double> total_of_parts(const Device& device, const Array<float>& parts, std::uint32_t length);

}  // namespace sclpp::gpu
