#pragma once

#include "sclpp/passes/svm.hpp"

namespace sclpp::openmp {

/// The pairs whose sums are in registers together.
inline constexpr std::uint32_t svm_block = 6;

void svm_scores(int threads, const passes::SvmTables& tables, const float* values, std::uint32_t rows,
                std::uint32_t* scores);

}  // namespace sclpp::openmp
