#pragma once

#include "sclpp/passes/cube.hpp"

/// Each has the signature of its pass.
namespace sclpp::openmp {

decltype(passes::prepare_spectra) prepare_spectra;
decltype(passes::sum_moments) sum_moments;
decltype(passes::project) project;
decltype(passes::knn_filter) knn_filter;
decltype(passes::spectral_angles) spectral_angles;
decltype(passes::split_clusters) split_clusters;
decltype(passes::sum_clusters) sum_clusters;

}  // namespace sclpp::openmp
