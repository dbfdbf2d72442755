// Level 2: one queue copies and another computes, ordered by events; the kernel is timed on the device.

#include <sclpp/sclpp.hpp>
#include <string>

constexpr auto source = R"(
__kernel void shift(__global char* text, char by) {
  text[get_global_id(0)] += by;
})";

int main() try {
  if (sclpp::opencl_devices().empty()) {
    fmt::print("There is no OpenCL device.\n");
    return 77;
  }
  std::string text = "Ifmmp-!xpsme";
  const sclpp::Context context;
  const sclpp::Program program(context, source);
  const sclpp::Queue copies(context);
  const sclpp::Queue compute(context, {.profiling = true});
  const sclpp::Buffer<char> buffer(context, text.size());

  const sclpp::Event written = copies.write_async(buffer, 0, text.data(), buffer.bytes());
  const sclpp::Event shifted =
      compute.enqueue(program["shift"], text.size(), buffer, std::int8_t{-1}, sclpp::WaitList{written});
  copies.read(buffer, 0, text.data(), buffer.bytes(), {shifted});

  fmt::print("{} from {}, in {:.1f} us\n", text, context.device().name, shifted.seconds() * 1e6);
  return text == "Hello, world" ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
