#pragma once

#include <atomic>
#include <vector>

#include "sclpp/parallel.hpp"

namespace sclpp {

/// Runs `body(owner, piece, worker)` for `each` pieces of every owner below `workers`, for one of several
/// passes over the same data. A worker starts on its own, which its cache may hold from the last pass, and
/// then helps the others.
template <class Body>
void parallel_shares(std::size_t workers, std::size_t each, int threads, Body&& body) {
  struct alignas(64) Share {
    std::atomic<std::size_t> taken = 0;
  };
  std::vector<Share> shares(workers);
  parallel_for(workers, threads, [&](std::size_t, int worker) {
    for (std::size_t turn = 0; turn < workers; ++turn) {
      const std::size_t owner = (worker + turn) % workers;
      std::atomic<std::size_t>& taken = shares[owner].taken;
      for (std::size_t piece = 0; taken < each && (piece = taken++) < each;) body(owner, piece, worker);
    }
  });
}

}  // namespace sclpp
