#pragma once

#include <filesystem>
#include <vector>

#include "sclpp/classifier.hpp"

namespace sclpp::io {

struct LibsvmModel {
  /// By ascending id, which is libsvm's label.
  std::vector<ClassInfo> classes;
  /// An SVM. Its features end at the highest index of any support vector.
  Classifier classifier;
  /// The index of the first feature: 1, unless the file uses 0.
  std::size_t index_base = 1;
};

/// Reads what `svm-train -t 0` writes for C-SVC or nu-SVC. A model trained with `-b 1` gives libsvm's
/// probabilities; any other votes, as libsvm does. Other kernels and types are errors.
LibsvmModel read_libsvm_model(const std::filesystem::path& path);

/// Whether the file starts as a model of libsvm or LIBLINEAR does.
bool is_libsvm_model(const std::filesystem::path& path);

}  // namespace sclpp::io
