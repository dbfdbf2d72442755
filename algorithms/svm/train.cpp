#include <algorithm>
#include <array>
#include <numeric>

#include "classifier/shared_progress.hpp"
#include "math/random.h"
#include "sclpp/parallel.hpp"
#include "sclpp/svm.hpp"
#include "svm/sigmoid.hpp"
#include "svm/solver.hpp"

namespace sclpp::svm {
namespace {

constexpr std::size_t folds = 5;
/// Past the clipping of any sigmoid.
constexpr double certain_logit = 20;

/// Where each class's rows start, and the row of each sample. A class's rows are in a random order, and
/// follow each other in memory, so that a machine reads two streams.
struct Shuffle {
  Shuffle(const TrainingSet& set, std::uint64_t seed) : starts{0}, places(set.samples.rows) {
    std::vector<std::vector<std::uint32_t>> classes(set.class_count);
    for (std::size_t sample = 0; sample < places.size(); ++sample) {
      std::vector<std::uint32_t>& own = classes[set.classes[sample]];
      own.push_back(sample);
      std::swap(own.back(), own[math::random_below(seed, sample, own.size())]);
    }
    for (const std::vector<std::uint32_t>& own : classes) {
      for (std::size_t index = 0; index < own.size(); ++index) places[own[index]] = starts.back() + index;
      starts.push_back(starts.back() + own.size());
    }
  }

  [[nodiscard]] std::size_t size(std::size_t own) const { return starts[own + 1] - starts[own]; }

  std::vector<std::size_t> starts;
  std::vector<std::uint32_t> places;
};

/// The training of one pair, in three stages. The machines of the second may run side by side: one for each
/// fold, and the last for all rows.
class PairTraining {
 public:
  static constexpr std::size_t machines = folds + 1;

  PairTraining(const Shuffle& shuffle, std::size_t lower, std::size_t upper)
      : starts_{shuffle.starts[lower], shuffle.starts[upper]},
        sizes_{shuffle.size(lower), shuffle.size(upper)} {}

  [[nodiscard]] std::size_t rows() const { return sizes_[0] + sizes_[1]; }
  /// Grows with the time that its machines take.
  [[nodiscard]] std::size_t support_vectors() const { return support_vectors_; }

  void guess(const StandardRows& standard, const Options& options, const std::function<bool()>& go_on) {
    if (!contested()) return;
    problem_ = {standard.means.size(), standard.length, std::vector<const float*>(rows()),
                std::vector<double>(rows())};
    fold_of_row_.resize(rows());
    std::array<std::size_t, 2> taken{};
    for (std::size_t row = 0; row < rows(); ++row) {
      const std::size_t side = taken[0] * sizes_[1] > taken[1] * sizes_[0] ? 1 : 0;
      // The only row of a class is never held out.
      fold_of_row_[row] = sizes_[side] > 1 ? (taken[side] + side * sizes_[0]) % folds : folds;
      problem_.rows[row] = standard.row(starts_[side] + taken[side]++);
      problem_.signs[row] = side == 0 ? 1 : -1;
    }
    guess_ = first_guess(problem_, options, go_on);
    support_vectors_ = rows() - std::ranges::count(guess_.multipliers, 0.0);
  }

  void solve_machine(std::size_t machine, const Options& options, const std::function<bool()>& go_on) {
    if (!contested()) return;
    if (machine == folds) {
      whole_ = solve(problem_, options, go_on, guess_);
      return decide(machine, whole_);
    }
    Problem rest = problem_;
    Solution start = guess_;
    const auto hold_out = [&](auto& values) {
      std::size_t kept = 0;
      for (std::size_t row = 0; row < values.size(); ++row) {
        values[kept] = values[row];
        kept += fold_of_row_[row] != machine ? 1 : 0;
      }
      values.resize(kept);
    };
    hold_out(rest.rows);
    hold_out(rest.signs);
    hold_out(start.multipliers);
    if (rest.rows.size() < rows()) decide(machine, solve(rest, options, go_on, std::move(start)));
  }

  /// Returns whether the training converged.
  bool finish(Pair& pair, std::span<float> weights) const {
    if (!contested()) {
      pair = {0, 0, certain_logit * (int{sizes_[1] == 0} - int{sizes_[0] == 0})};
      return true;
    }
    std::vector<double> decisions(rows());
    std::array<std::size_t, machines> taken{};
    std::ranges::transform(fold_of_row_, decisions.begin(),
                           [&](std::size_t fold) { return decisions_[fold][taken[fold]++]; });
    const Sigmoid sigmoid = fit_sigmoid(decisions, problem_.signs);
    pair = {whole_.weights[weights.size()], sigmoid.slope, sigmoid.offset};
    std::copy_n(whole_.weights.begin(), weights.size(), weights.begin());
    return whole_.converged;
  }

 private:
  [[nodiscard]] bool contested() const { return sizes_[0] > 0 && sizes_[1] > 0; }

  void decide(std::size_t fold, const Solution& solution) {
    std::vector<const float*> held_out;
    for (std::size_t row = 0; row < rows(); ++row) {
      if (fold_of_row_[row] == fold) held_out.push_back(problem_.rows[row]);
    }
    decisions_[fold].resize(held_out.size());
    multiply_rows(held_out, solution.weights, decisions_[fold].data());
  }

  std::array<std::size_t, 2> starts_;
  std::array<std::size_t, 2> sizes_;
  Problem problem_;
  std::vector<std::uint8_t> fold_of_row_;
  Solution guess_;
  std::size_t support_vectors_ = 0;
  Solution whole_;
  /// Of each machine, on the rows that it did not see. The last has those that all saw.
  std::array<std::vector<double>, machines> decisions_;
};

void check(const TrainingSet& set, const Options& options) {
  set.validate();
  if (!(options.cost >= least_cost && options.cost <= most_cost))
    fail("the SVM's cost must be from {:g} to {:g}, not {}", least_cost, most_cost, options.cost);
  if (!(options.tolerance >= 1e-6 && options.tolerance <= 0.1))
    fail("the SVM's tolerance must be from 1e-6 to 0.1, not {}", options.tolerance);
  if (!within_limits(set.class_count, set.samples.features)) {
    fail("{} classes and {} features are past the SVM's limits of {} features and {} weights",
         set.class_count, set.samples.features, most_features, most_weights);
  }
}

}  // namespace

Model train(const TrainingSet& set, const Options& options, std::uint64_t seed, int threads,
            const Progress& progress) {
  check(set, options);
  const std::size_t features = set.samples.features;
  const std::size_t classes = set.class_count;
  const Shuffle shuffle(set, seed);
  const StandardRows standard(set.samples, shuffle.places, threads);
  const std::size_t pairs = pair_count(classes);
  Model model{classes, features, standard.means, standard.deviations};
  model.weights.resize(pairs * features);
  model.pairs.resize(pairs);
  for (std::size_t own = 0; own < classes; ++own) {
    if (shuffle.size(own) == 0) model.absent.push_back(own);
  }

  constexpr std::size_t machines = PairTraining::machines;
  SharedProgress solved(progress, pairs * machines);
  std::atomic<std::size_t> unconverged{0};
  std::vector<PairTraining> batch;
  const auto train_batch = [&](std::size_t first) {
    parallel_for(batch.size(), threads, [&](std::size_t index, int worker) {
      batch[index].guess(standard, options, [&] { return solved.advance(0, worker); });
    });
    std::vector<PairTraining*> slowest_first(batch.size());
    std::iota(slowest_first.begin(), slowest_first.end(), batch.data());
    std::ranges::sort(slowest_first, std::greater{}, &PairTraining::support_vectors);
    parallel_for(batch.size() * machines, threads, [&](std::size_t task, int worker) {
      slowest_first[task / machines]->solve_machine(task % machines, options,
                                                    [&] { return solved.advance(0, worker); });
      solved.advance(1, worker);
    });
    parallel_for(batch.size(), threads, [&](std::size_t index, int) {
      const std::span weights(&model.weights[(first + index) * features], features);
      unconverged += batch[index].finish(model.pairs[first + index], weights) ? 0 : 1;
    });
  };
  // Batches bound the memory, which is some 50 bytes for each row of each pair.
  const std::size_t batch_rows = std::size_t{1 << 18} * thread_count(threads);
  std::size_t rows = 0;
  for (std::size_t lower = 0, index = 0; lower < classes; ++lower) {
    for (std::size_t upper = lower + 1; upper < classes; ++upper) {
      rows += batch.emplace_back(shuffle, lower, upper).rows() + features;
      const bool full = rows >= batch_rows && std::ssize(batch) >= thread_count(threads);
      if (++index < pairs && !full) continue;
      train_batch(index - batch.size());
      batch.clear();
      rows = 0;
    }
  }
  report(progress, 1);
  model.unconverged = unconverged;
  return model;
}

}  // namespace sclpp::svm
