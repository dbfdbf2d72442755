#include "evaluation/rounds.hpp"

#include <algorithm>
#include <map>

#include "evaluation/sampling.hpp"

namespace sclpp {
namespace {

using Scheme = Protocol::Scheme;

constexpr std::uint16_t never_held_out = 0xFFFF;

/// The parts that are held out in turn.
struct Partition {
  std::vector<std::string> names;
  /// For each entry.
  std::vector<std::uint16_t> part;
};

Partition by_groups(const Dataset& data, const Protocol& protocol) {
  const std::size_t items = data.item_starts.size() - 1;
  if (protocol.groups.size() != items)
    fail("there are {} groups for {} items", protocol.groups.size(), items);
  Partition partition;
  std::map<std::string, std::uint16_t> parts;
  for (std::size_t item = 0; item < items; ++item) {
    const auto [found, added] = parts.try_emplace(protocol.groups[item], parts.size());
    if (added) partition.names.push_back(found->first);
    if (parts.size() >= never_held_out) fail("there are more than {} groups", never_held_out - 1);
    partition.part.resize(data.item_starts[item + 1], found->second);
  }
  if (parts.size() < 2) fail("leaving one group out needs at least two groups");
  return partition;
}

Partition partition_of(const Dataset& data, const Protocol& protocol, std::uint64_t seed) {
  if (protocol.scheme == Scheme::groups) return by_groups(data, protocol);
  if (protocol.scheme == Scheme::folds) {
    const auto labelled = data.truth.size() - std::ranges::count(data.truth, no_class);
    if (protocol.folds < 2 || protocol.folds > std::min<std::size_t>(labelled, never_held_out)) {
      fail("cannot make {} folds of {} labelled entries", protocol.folds, labelled);
    }
    Partition partition{{}, stratified_folds(data.truth, protocol.folds, seed)};
    for (std::size_t fold = 1; fold <= protocol.folds; ++fold)
      partition.names.push_back(fmt::format("fold {}", fold));
    return partition;
  }
  Partition partition{{""}, std::vector(data.truth.size(), never_held_out)};
  if (protocol.scheme == Scheme::test_set) {
    if (protocol.first_test == 0 || protocol.first_test + 1 >= data.item_starts.size()) {
      fail("a test set needs data both to train on and to test on");
    }
    std::fill(&partition.part[data.item_starts[protocol.first_test]],
              partition.part.data() + partition.part.size(), 0);
  }
  return partition;
}

std::string round_name(const std::string& part, std::size_t run, std::size_t runs) {
  if (part.empty()) return fmt::format("run {}", run + 1);
  return runs == 1 ? part : fmt::format("{}, run {}", part, run + 1);
}

}  // namespace

std::vector<Evaluation> run_rounds_of_variants(const Dataset& data, const Protocol& protocol,
                                               std::size_t variants, const Learner& learner,
                                               const Progress& progress) {
  if (protocol.runs == 0) fail("an evaluation needs at least one run");
  const std::size_t entries = data.truth.size();
  std::vector<Evaluation> evaluations(variants, {data.classes, {}});
  std::vector<std::uint8_t> eligible(entries);
  std::vector<std::uint8_t> scored(entries);
  std::vector<std::uint8_t> predicted(variants * entries);
  for (std::size_t run = 0; run < protocol.runs; ++run) {
    const std::uint64_t seed = data.seed + run;
    const Partition partition = partition_of(data, protocol, seed);
    for (std::size_t part = 0; part < partition.names.size(); ++part) {
      for (std::size_t entry = 0; entry < entries; ++entry) {
        const bool held_out = partition.part[entry] == part;
        eligible[entry] = held_out ? no_class : data.truth[entry];
        scored[entry] = data.truth[entry] != no_class && (held_out || protocol.scheme == Scheme::sampling);
      }
      const std::vector<std::size_t> train = stratified_sample(eligible, data.sample, seed);
      for (const std::size_t entry : train) scored[entry] = 0;
      const std::string name = round_name(partition.names[part], run, protocol.runs);
      if (train.empty()) fail("nothing is left to train on in '{}'", name);
      if (std::ranges::find(scored, 1) == scored.end()) {
        fail("nothing is left to score in '{}'; train on a smaller sample, or use folds", name);
      }

      const auto rounds = static_cast<double>(protocol.runs * partition.names.size());
      learner({train, scored, seed}, predicted,
              part_of(progress, static_cast<double>(evaluations[0].rounds.size()), rounds));
      for (std::size_t variant = 0; variant < variants; ++variant) {
        Confusion confusion(data.classes.size());
        for (std::size_t entry = 0; entry < entries; ++entry) {
          if (scored[entry] != 0) confusion.add(data.truth[entry], predicted[variant * entries + entry]);
        }
        evaluations[variant].rounds.push_back({name, train.size(), std::move(confusion)});
      }
    }
  }
  return evaluations;
}

}  // namespace sclpp
