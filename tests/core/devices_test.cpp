#include <algorithm>

#include "fixtures.hpp"

using sclpp::Group;

namespace {

constexpr auto source = R"(
__kernel void group_size(__global uint* sizes) { sizes[get_global_id(0)] = get_local_size(0); }
__kernel void nothing(int unused) {}
__kernel __attribute__((reqd_work_group_size(2, 1, 1))) void in_pairs(__global uint* sizes) {
  sizes[get_global_id(0)] = get_local_size(0);
})";

}  // namespace

TEST_SUITE_BEGIN("devices");

TEST_CASE("devices are described, GPUs first, in a stable order") {
  const sclpp::DeviceInfo best = test::best_device();
  CHECK(sclpp::Context().device().id == best.id);
  const std::vector<sclpp::DeviceInfo> devices = sclpp::opencl_devices();
  CHECK(std::is_sorted(devices.begin(), devices.end(),
                       [](const auto& a, const auto& b) { return a.type < b.type; }));
  for (const sclpp::DeviceInfo& device : devices) {
    for (const std::string& text : {device.name, device.vendor, device.platform, device.driver}) {
      CHECK_FALSE(text.empty());
      CHECK(text.find('\0') == std::string::npos);
    }
    CHECK(device.compute_units > 0);
    CHECK(device.memory >= device.largest_allocation);
    CHECK(device.largest_allocation > device.local_memory);
    CHECK(device.largest_group_per_axis[2] > 0);
  }
}

TEST_CASE("child without a platform" * doctest::skip()) {
  CHECK(sclpp::opencl_devices().empty());
  CHECK_ERROR(sclpp::Context(), "a driver is missing");
}

TEST_CASE("with no platform the list is empty, and a context says why it fails") {
  const test::TempFolder no_drivers;
  const test::ScopedVariable vendors("OCL_ICD_VENDORS", no_drivers.path().c_str());
  const test::ScopedVariable files("OCL_ICD_FILENAMES", nullptr);
  CHECK(test::run_in_processes("child without a platform", 1) == 1);
}

TEST_CASE("groups obey the limits of the kernel and the device") {
  sclpp::DeviceInfo device = test::best_device();
  SUBCASE("as reported") {}
  SUBCASE("one axis") {
    device.largest_group_per_axis = {device.largest_group_per_axis[0], 1, 1};
  }
  SUBCASE("one item") {
    device.largest_group = 1;
  }
  const sclpp::Kernel kernel = sclpp::Program(sclpp::Context(device), source)["nothing"];
  const size_t limit = kernel.largest_group(device);
  CHECK(limit <= device.largest_group);

  const Group wanted{256, 64, 4};
  const Group group = kernel.fit(wanted);
  CHECK(group.items() <= limit);
  CHECK(group.items() * 2 > std::min<size_t>(limit, 256));
  CHECK_NOTHROW(sclpp::launch(kernel, {256, 64, 4}, group, 0));
  CHECK_ERROR(sclpp::launch(kernel, {256, 64, 4}, wanted, 0), "cannot run in groups of 256x64x4");
}

TEST_CASE("a required group size is the default and the only choice") {
  const sclpp::Kernel kernel = sclpp::Program(sclpp::Context(test::best_device()), source)["in_pairs"];
  std::vector<unsigned> sizes(4);
  sclpp::launch(kernel, 4, sclpp::out(sizes));
  CHECK(sizes == std::vector<unsigned>(4, 2));
  CHECK(kernel.fit(Group{64}).items() == 2);
  CHECK_ERROR(sclpp::launch(kernel, 4, Group{4}, sclpp::out(sizes)), "it requires 2x1x1");
}

TEST_CASE("one program and one buffer serve every device of a platform") {
  const sclpp::DeviceInfo best = test::best_device();
  std::vector<sclpp::DeviceInfo> devices = sclpp::opencl_devices();
  std::erase_if(devices, [&](const auto& device) { return device.platform_id != best.platform_id; });
  const sclpp::Context context(devices);
  const sclpp::Buffer<unsigned> sizes(context, 2);
  for (int build = 0; build < 2; ++build) {
    const sclpp::Program program(context, source);
    for (size_t index = 0; index < devices.size(); ++index) {
      const sclpp::Queue queue(context, {.device = index});
      CHECK(queue.device().id == devices[index].id);
      const sclpp::WaitList cleared{context.queue().fill(sizes, 0)};
      queue.enqueue(program["group_size"], 2, Group{2}, sizes, cleared).wait();
      CHECK(sizes.read() == std::vector<unsigned>{2, 2});
    }
  }
  CHECK_ERROR(sclpp::Queue(context, {.device = devices.size()}), "there is no device");
  CHECK_ERROR(sclpp::Context(std::vector{best, best}), "listed twice");
  CHECK_ERROR(sclpp::Context(std::vector<sclpp::DeviceInfo>{}), "at least one device");
}

TEST_SUITE_END();
