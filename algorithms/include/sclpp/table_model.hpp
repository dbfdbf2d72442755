#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sclpp/classifier.hpp"
#include "sclpp/evaluation.hpp"
#include "sclpp/table.hpp"

namespace sclpp {

struct TableModel {
  /// In the order of TextColumn::texts. An id is the class's index.
  std::vector<ClassInfo> classes;
  /// It has only the categories that were trained on.
  Schema schema;
  Classifier classifier;

  /// Throws if the parts do not fit together.
  void validate() const;

  bool operator==(const TableModel&) const = default;
};

struct TableTrainOptions {
  /// The share of each class to train on.
  double sample = 1;
  /// For a forest: weighs each class by the inverse of its share of the rows trained on.
  bool balanced = false;
  /// For a forest, by class name. Other classes weigh 1. They multiply the weights of `balanced`.
  std::vector<std::pair<std::string, double>> class_weights{};
  ClassifierOptions classifier{.method = Method::forest};
};

/// The same model on every device and for any number of threads.
TableModel train_table(const Device& device, const Table& table, const TableTrainOptions& options = {},
                       const Progress& progress = {});

/// For a forest that train_table() made from this table with these options.
forest::OutOfBag out_of_bag(const Device& device, const TableModel& model, const Table& table,
                            const TableTrainOptions& options, bool permutation_importance = false,
                            const Progress& progress = {});

struct TablePredictOptions {
  bool probabilities = true;
  ecoc::Decoding decoding = ecoc::Decoding::loss_weighted;
};

struct TablePrediction : Prediction {
  /// For each of the model's columns, the rows with a category that was not trained on. It counts as missing.
  std::vector<std::size_t> unseen;
};

/// Columns are matched by name, and others are ignored. A column that the table lacks is an error.
TablePrediction classify_table(const Device& device, const Table& table, const TableModel& model,
                               const TablePredictOptions& options = {}, const Progress& progress = {});

/// Trains and scores as `protocol` says. Its items are the rows, and its groups default to the table's. With
/// `test`, the scheme is test_set: classes are matched by name, and one that only `test` has gets recall 0.
Evaluation evaluate_table(const Device& device, const Table& table, Protocol protocol,
                          const TableTrainOptions& options = {}, const Table* test = nullptr,
                          ecoc::Decoding decoding = ecoc::Decoding::loss_weighted,
                          const Progress& progress = {});

}  // namespace sclpp
