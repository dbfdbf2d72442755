#pragma once

#include "sclpp/passes/cube.hpp"

/// Each has the signature of its pass.
namespace sclpp::openmp {

decltype(passes::prepare_spectra) prepare_spectra;
decltype(passes::sum_moments) sum_moments;
decltype(passes::project) project;
decltype(passes::can_project_and_sum) can_project_and_sum;
decltype(passes::visit_in_blocks) visit_in_blocks;
decltype(passes::project_and_sum) project_and_sum;
decltype(passes::knn_filter) knn_filter;
decltype(passes::spectral_angles) spectral_angles;
decltype(passes::assign_clusters) assign_clusters;
decltype(passes::list_members) list_members;
decltype(passes::sum_sides) sum_sides;
decltype(passes::move_members) move_members;

}  // namespace sclpp::openmp
