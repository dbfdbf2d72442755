#pragma once

#include <algorithm>

#include "sclpp/parallel_shares.hpp"

namespace sclpp::openmp {

/// Runs `body(begin, end, worker)` over [0, count) in even bands, from a quarter of `tallest` up to that. A
/// worker starts on the same rows in each pass.
template <class Body>
void parallel_bands(std::size_t count, std::size_t tallest, int threads, Body&& body) {
  const std::size_t workers = std::clamp<std::size_t>(4 * count / tallest, 1, thread_count(threads));
  const std::size_t each = (count + workers * tallest - 1) / (workers * tallest);
  const auto edge = [&](std::size_t band) { return band * count / (workers * each); };
  parallel_shares(workers, each, threads, [&](std::size_t owner, std::size_t band, int worker) {
    body(edge(owner * each + band), edge(owner * each + band + 1), worker);
  });
}

}  // namespace sclpp::openmp
