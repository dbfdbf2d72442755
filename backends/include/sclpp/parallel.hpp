#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>

namespace sclpp {

/// `threads`, or every core if it is 0.
inline int thread_count(int threads) {
  return threads > 0 ? threads : omp_get_max_threads();
}

/// GCC's runtime ends the threads that a smaller team leaves out, and starts them again for the next larger
/// one, which takes longer than a short pass. So a thread's team only grows, up to the number of cores.
inline int team_for(int workers) {
  thread_local int largest = 0;
  largest = std::min(std::max(largest, workers), omp_get_max_threads());
  return std::max(largest, workers);
}

/// Runs `body(index, worker)` for each index below `count`, handing indices out in order as workers come
/// free. `worker` is below thread_count(threads), and worker 0 is the calling thread. The first exception
/// stops the loop and reaches the caller.
template <class Body>
void parallel_for(std::size_t count, int threads, Body&& body) {
  const int workers = static_cast<int>(std::min<std::size_t>(thread_count(threads), count));
  if (workers <= 1) {
    for (std::size_t index = 0; index < count; ++index) body(index, 0);
    return;
  }
  std::atomic<std::size_t> next{0};
  std::atomic_flag failed;
  std::exception_ptr failure;
#pragma omp parallel num_threads(team_for(workers))
  try {
    const int worker = omp_get_thread_num();
    for (std::size_t index = 0; worker < workers && (index = next++) < count;) body(index, worker);
  } catch (...) {
    next = count;
    if (!failed.test_and_set()) failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
}

/// Runs `body(begin, end, worker)` over [0, count) in blocks of `block` indices.
template <class Body>
void parallel_blocks(std::size_t count, std::size_t block, int threads, Body&& body) {
  parallel_for((count + block - 1) / block, threads, [&](std::size_t index, int worker) {
    body(index * block, std::min(count, (index + 1) * block), worker);
  });
}

}  // namespace sclpp
