#include "fixtures.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <random>

namespace test {
namespace {

void set_variable(const char* name, const char* value) {
  if (value != nullptr) {
    setenv(name, value, 1);
  } else {
    unsetenv(name);
  }
}

}  // namespace

sclpp::DeviceInfo best_device() {
  const std::vector<sclpp::DeviceInfo> devices = sclpp::opencl_devices();
  if (devices.empty()) skip("there is no OpenCL device");
  return devices.front();
}

std::vector<std::uint8_t> random_bytes(size_t count, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<std::uint8_t> bytes(count);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random() >> 8);
  return bytes;
}

int answer_of(const sclpp::Program& program) {
  std::array<int, 1> answer{};
  sclpp::launch(program["answer"], 1, sclpp::out(answer));
  return answer[0];
}

std::string answer_source(std::string_view expression) {
  return fmt::format("__kernel void answer(__global int* result) {{ *result = {}; }}\n", expression);
}

ScopedVariable::ScopedVariable(const char* name, const char* value) : name_(name) {
  if (const char* before = std::getenv(name)) before_ = before;
  set_variable(name, value);
}

ScopedVariable::~ScopedVariable() {
  set_variable(name_, before_ ? before_->c_str() : nullptr);
}

int run_in_processes(std::string_view test_case, int count) {
  std::string program = std::filesystem::read_symlink("/proc/self/exe");
  std::string filter = fmt::format("--test-case={}", test_case);
  std::string no_skip = "--no-skip";
  std::string minimal = "--minimal";
  const std::array<char*, 5> words{program.data(), filter.data(), no_skip.data(), minimal.data(), nullptr};
  std::vector<pid_t> children(count);
  for (pid_t& child : children)
    REQUIRE(posix_spawn(&child, words[0], nullptr, nullptr, words.data(), environ) == 0);
  int passed = 0;
  for (const pid_t child : children) {
    int status = 0;
    if (waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0) ++passed;
  }
  return passed;
}

}  // namespace test
