#pragma once

#include <array>
#include <span>
#include <vector>

#include "sclpp/volume_model.hpp"

/// Slow, obvious versions of the algorithms, written from the manual. They share no code with the library.
namespace reference {

/// Of each voxel of a scan that is stored along the anatomical axes and used in its own units.
std::vector<std::array<float, 8>> voxel_features(const sclpp::Volume& scan, const sclpp::FeatureScale& scale);

/// Each class's score, the sum over j of W_ij M_ij sign(f_j), from the classifiers that involve a selected
/// class.
std::vector<double> ecoc_scores(const sclpp::ecoc::Model& model, std::span<const float> features,
                                const std::vector<bool>& selected, sclpp::ecoc::Decoding decoding);

/// The textbook's Discrete AdaBoost on two classes, trying every threshold. Returns each sample's margin as a
/// share of the largest possible.
std::vector<double> adaboost_margins(const sclpp::TrainingSet& set, std::size_t rounds);

}  // namespace reference
