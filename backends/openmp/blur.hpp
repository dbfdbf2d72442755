#pragma once

#include "sclpp/passes/blur.hpp"

namespace sclpp::openmp {

void blur(int threads, const passes::Blur& job, const void* source, void* result);

/// Rows [top, bottom) of the result, for the binomial filter on 8-bit samples.
void blur_binomial_rows(const passes::Blur& job, const std::byte* source, std::byte* result, std::size_t top,
                        std::size_t bottom);

}  // namespace sclpp::openmp
