// Level 1: one line creates the buffers, copies in, launches, waits and copies back.

#include <sclpp/sclpp.hpp>
#include <vector>

constexpr auto source = R"(
__kernel void saxpy(float a, __global const float* x, __global float* y) {
  size_t i = get_global_id(0);
  y[i] += a * x[i];
})";

int main() try {
  if (sclpp::opencl_devices().empty()) {
    fmt::print("There is no OpenCL device.\n");
    return 77;
  }
  const sclpp::Program program(sclpp::Context(), source);
  const std::vector<float> x{1, 2, 3};
  std::vector<float> y{10, 20, 30};

  sclpp::launch(program["saxpy"], x.size(), 2.0f, sclpp::in(x), sclpp::inout(y));

  fmt::print("Hello from {}: {} {} {}\n", program.context().device().name, y[0], y[1], y[2]);
  return y == std::vector<float>{12, 24, 36} ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
