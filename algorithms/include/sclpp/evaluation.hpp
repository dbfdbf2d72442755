#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sclpp/samples.hpp"

namespace sclpp {

/// Counts by true class, then predicted class. A measure is empty where it would divide by zero.
class Confusion {
 public:
  explicit Confusion(std::size_t classes = 0) : classes_(classes), counts_(classes * classes) {}

  [[nodiscard]] std::size_t classes() const { return classes_; }
  [[nodiscard]] std::size_t count(std::size_t truth, std::size_t predicted) const {
    return counts_[truth * classes_ + predicted];
  }
  void add(std::size_t truth, std::size_t predicted, std::size_t count = 1) {
    counts_[truth * classes_ + predicted] += count;
  }
  Confusion& operator+=(const Confusion& other);

  [[nodiscard]] std::size_t total() const;
  [[nodiscard]] std::size_t true_count(std::size_t index) const;
  [[nodiscard]] std::size_t predicted_count(std::size_t index) const;

  [[nodiscard]] std::optional<double> accuracy() const;
  /// The mean recall of the classes that occur.
  [[nodiscard]] std::optional<double> balanced_accuracy() const;
  /// Also called sensitivity.
  [[nodiscard]] std::optional<double> recall(std::size_t index) const;
  [[nodiscard]] std::optional<double> specificity(std::size_t index) const;
  [[nodiscard]] std::optional<double> dice(std::size_t index) const;

 private:
  std::size_t classes_;
  std::vector<std::size_t> counts_;
};

/// How data is split into what is trained on and what is scored. Whatever the scheme, training takes a
/// stratified sample of what it may use.
struct Protocol {
  enum class Scheme : std::uint8_t {
    /// Scores what the sample leaves out.
    sampling,
    /// Scores the items from `first_test` on, and trains on those before.
    test_set,
    /// Stratified k-fold cross-validation.
    folds,
    /// Leaves out each group in turn.
    groups
  };

  Scheme scheme = Scheme::sampling;
  /// Repeats of the whole scheme, each with its own seed.
  std::size_t runs = 1;
  std::size_t folds = 5;
  std::size_t first_test = 0;
  /// The group of each item.
  std::vector<std::string> groups{};
};

/// A measure over the rounds in which it is defined.
struct Spread {
  std::optional<double> mean;
  /// The sample standard deviation, given two rounds or more.
  std::optional<double> deviation;
};

struct Evaluation {
  /// One model, scored once.
  struct Round {
    std::string name;
    std::size_t trained_on = 0;
    Confusion confusion;
  };

  std::vector<ClassInfo> classes;
  std::vector<Round> rounds;
  /// unconverged_pairs(), summed over the rounds.
  std::size_t unconverged = 0;

  [[nodiscard]] Confusion pooled() const;
  /// Takes a measure of Confusion, such as `&Confusion::accuracy`, or `&Confusion::dice` with a class.
  [[nodiscard]] Spread spread(std::optional<double> (Confusion::*measure)() const) const;
  [[nodiscard]] Spread spread(std::optional<double> (Confusion::*measure)(std::size_t) const,
                              std::size_t index) const;
};

}  // namespace sclpp
