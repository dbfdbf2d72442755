#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "sclpp/parallel.hpp"
#include "sclpp/samples.hpp"

namespace sclpp {

/// Tells threads that go through a list of classes how many of each came before. no_class is passed over.
class ClassRuns {
 public:
  using Counts = std::array<std::size_t, most_classes>;

  /// Consecutive entries of one class. `rank` is the first one's place within that class.
  struct Run {
    std::uint8_t own;
    std::size_t begin;
    std::size_t size;
    std::size_t rank;
  };

  ClassRuns(std::span<const std::uint8_t> classes, int threads)
      : classes_(classes),
        block_(std::max<std::size_t>(1 << 14, classes.size() / 256)),
        before_((classes.size() + block_ - 1) / block_ + 1) {
    parallel_for(blocks(), threads,
                 [&](std::size_t block, int) { before_[block + 1] = walk(block, {}, [](const Run&) {}); });
    for (std::size_t block = 0; block < blocks(); ++block) {
      for (std::size_t own = 0; own < most_classes; ++own) before_[block + 1][own] += before_[block][own];
    }
  }

  [[nodiscard]] std::size_t blocks() const { return before_.size() - 1; }
  [[nodiscard]] const Counts& before(std::size_t block) const { return before_[block]; }
  [[nodiscard]] const Counts& sizes() const { return before_.back(); }

  template <class Visit>
  void for_each_in(std::size_t block, Visit visit) const {
    walk(block, before_[block], visit);
  }

  template <class Visit>
  void for_each(int threads, Visit visit) const {
    parallel_for(blocks(), threads, [&](std::size_t block, int) { for_each_in(block, visit); });
  }

 private:
  template <class Visit>
  Counts walk(std::size_t block, Counts counts, Visit visit) const {
    const std::uint8_t* classes = classes_.data();
    const std::size_t last = std::min(classes_.size(), (block + 1) * block_);
    for (std::size_t begin = block * block_, end = begin; begin < last; begin = end) {
      const std::uint8_t own = classes[begin];
      const std::uint64_t eight = own * std::uint64_t{0x0101010101010101};
      while (end + 8 <= last && std::memcmp(classes + end, &eight, 8) == 0) end += 8;
      while (end < last && classes[end] == own) ++end;
      if (own == no_class) continue;
      visit(Run{own, begin, end - begin, counts[own]});
      counts[own] += end - begin;
    }
    return counts;
  }

  std::span<const std::uint8_t> classes_;
  std::size_t block_;
  std::vector<Counts> before_;
};

}  // namespace sclpp
