#pragma once

#include <span>
#include <vector>

#include "sclpp/svm.hpp"

/// The SVM as its papers state it, in doubles.
namespace test {

double svm_decision(const sclpp::svm::Model& model, std::size_t pair, std::span<const float> row);

/// Couples by Wu, Lin and Weng's iteration, run to convergence.
std::vector<double> svm_probabilities(const sclpp::svm::Model& model, std::span<const float> row);

/// |w|^2 / 2 + C times the hinge loss of a model of two classes.
double svm_objective(const sclpp::svm::Model& model, const sclpp::TrainingSet& set, double cost);

/// A lower bound on that objective that is next to its minimum, by sequential minimal optimisation of the
/// dual. Only the standardisation is taken from `model`.
double svm_least_objective(const sclpp::svm::Model& model, const sclpp::TrainingSet& set, double cost);

}  // namespace test
