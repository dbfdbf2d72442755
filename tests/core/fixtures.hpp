#pragma once

#include <cstdint>
#include <optional>
#include <sclpp/sclpp.hpp>
#include <string>
#include <vector>

#include "support/support.hpp"

namespace test {

/// The first of opencl_devices(). Skips the suite if there is none.
sclpp::DeviceInfo best_device();

/// The same bytes for the same seed.
std::vector<std::uint8_t> random_bytes(size_t count, unsigned seed);

/// What the kernel `__kernel void answer(__global int*)` of the program writes.
int answer_of(const sclpp::Program& program);
/// The source of that kernel, writing `expression`.
std::string answer_source(std::string_view expression);

/// Sets an environment variable until the end of the scope; null unsets it.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value);
  ~ScopedVariable();
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  const char* name_;
  std::optional<std::string> before_;
};

/// Runs the test case with this name, marked skip or not, in `count` new processes at once. Returns how many
/// pass.
int run_in_processes(std::string_view test_case, int count);

}  // namespace test
