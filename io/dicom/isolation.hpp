#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace sclpp::io {

struct Outcome {
  bool succeeded = false;
  /// What the task returned, or else the cause of its failure.
  std::string text;
  /// What it wrote to standard output and standard error.
  std::string printed;
};

/// Runs `task(index)` for each index below `count`, in up to `threads` child processes, so that a library
/// which prints or aborts on damaged input cannot do so in the caller. A task that crashes has failed. Tasks
/// must not use OpenMP, and their only way to the caller's memory is allocate_shared_bytes().
std::vector<Outcome> run_isolated(std::size_t count, int threads,
                                  const std::function<std::string(std::size_t)>& task);

/// For a task: makes its process fail to allocate more than `bytes` beyond what it has now.
void limit_memory_growth(std::size_t bytes);

/// Zeroed memory that isolated tasks can write to.
std::shared_ptr<std::byte[]> allocate_shared_bytes(std::size_t bytes);

}  // namespace sclpp::io
