#pragma once

#include <algorithm>
#include <atomic>
#include <vector>

#include "sclpp/parallel.hpp"

namespace sclpp::openmp {

/// Runs `body(begin, end, worker)` over [0, count) in even bands, from a quarter of `tallest` up to that, for
/// one of several passes over the same rows. Each worker starts on its own share, which its cache may hold
/// from the last pass, and then helps the others.
template <class Body>
void parallel_bands(std::size_t count, std::size_t tallest, int threads, Body&& body) {
  struct alignas(64) Share {
    std::atomic<std::size_t> taken = 0;
  };
  const std::size_t workers = std::clamp<std::size_t>(4 * count / tallest, 1, thread_count(threads));
  const std::size_t each = (count + workers * tallest - 1) / (workers * tallest);
  const auto edge = [&](std::size_t band) { return band * count / (workers * each); };
  std::vector<Share> shares(workers);
  parallel_for(workers, threads, [&](std::size_t, int worker) {
    for (std::size_t turn = 0; turn < workers; ++turn) {
      const std::size_t owner = (worker + turn) % workers;
      std::atomic<std::size_t>& taken = shares[owner].taken;
      for (std::size_t band = 0; taken < each && (band = taken++) < each;)
        body(edge(owner * each + band), edge(owner * each + band + 1), worker);
    }
  });
}

}  // namespace sclpp::openmp
