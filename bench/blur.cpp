#include "sclpp/blur.hpp"

#include <cmath>
#include <cstring>
#include <random>

#include "blur_ladder.hpp"
#include "cases.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::bench {
namespace {

/// Any 8-bit or 16-bit values, or floats from 1 to 2.
Image noise(const ImageLayout& layout, const Setup& setup) {
  const std::size_t count = layout.bytes() / 4 + 1;
  const auto words = allocate_host<std::uint32_t>(count);
  parallel_blocks(count, 1 << 20, setup.threads, [&](std::size_t begin, std::size_t end, int) {
    std::mt19937 random(setup.seed + begin);
    for (std::size_t index = begin; index < end; ++index) {
      words[index] = layout.type == ElementType::f32 ? random() >> 9 | 0x3F800000 : random();
    }
  });
  return {layout, words};
}

/// Times calls on one device, each against the copy that was timed first.
class Timer {
 public:
  Timer(const Device& device, std::vector<Result>& rows) : device_(device.description()), rows_(rows) {}

  /// A GPU takes ten calls for each wait, so that the wait does not count.
  void add(const std::string& what, std::size_t bytes, const std::function<void()>& call,
           const std::function<void()>& finish) {
    const int calls = device_.is_gpu ? 10 : 1;
    Timing timing = time_call([&] {
      for (int count = 0; count < calls; ++count) call();
      finish();
    });
    timing.median /= calls;
    timing.spread /= calls;
    if (copy_seconds_a_byte_ == 0) copy_seconds_a_byte_ = timing.median / static_cast<double>(bytes);
    rows_.push_back({what, device_.id(), timing, 2.0 * static_cast<double>(bytes),
                     copy_seconds_a_byte_ * static_cast<double>(bytes)});
  }

  void check(const std::string& what, const void* found, const Image& expected) const {
    if (std::memcmp(found, expected.pixels.get(), expected.bytes()) != 0) {
      fail("{} on {} differs from the CPU's result", what, device_.id());
    }
  }

 private:
  DeviceDescription device_;
  std::vector<Result>& rows_;
  double copy_seconds_a_byte_ = 0;
};

void time_ladder(const DeviceDescription& device, const Image& image, const Image& expected, Timer& timer) {
  auto* open = opencl_ladder;
#ifdef SCLPP_HAS_CUDA
  if (device.api == Api::cuda) open = cuda_ladder;
#endif
  const std::unique_ptr<Ladder> ladder = open(device.index, image.row(0), image.width);
  const auto finish = [&] { ladder->finish(); };
  timer.add(
      "device copy", image.bytes(), [&] { ladder->copy(); }, finish);
  const auto result = allocate_host<std::uint8_t>(image.bytes());
  for (std::size_t rung = 0; rung < rungs.size(); ++rung) {
    if (rung == texture_rung && !ladder->has_texture()) continue;
    const std::string what = fmt::format("3x3, ladder {}: {}", rung + 1, rungs[rung].title);
    ladder->copy();
    timer.add(
        what, image.bytes(), [&] { ladder->run(rung); }, finish);
    ladder->read(result.get());
    timer.check(what, result.get(), expected);
  }
}

}  // namespace

Results blur_case(const Setup& setup) {
  const auto side = 4 * static_cast<std::size_t>(std::clamp(2048 * std::sqrt(setup.scale), 1.0, 8192.0));
  const Device cpu = Device::open("cpu", {.threads = setup.threads});
  const Image rgb = noise(ImageLayout::packed(side, side, 3), setup);
  const Image odd(ImageLayout::packed(side - 1, side, 3), rgb.pixels);
  const Image deep(ImageLayout::packed(side, side, 1, ElementType::u16), rgb.pixels);
  const Image real = noise(ImageLayout::packed(side, side, 1, ElementType::f32), setup);
  struct Variant {
    const char* what;
    const Image& image;
    BlurOptions options;
  };
  const std::array<Variant, 11> variants{{{"3x3", rgb, {}},
                                          {"3x3, odd width", odd, {}},
                                          {"sigma 1", rgb, {1}},
                                          {"sigma 2", rgb, {2}},
                                          {"sigma 2, odd width", odd, {2}},
                                          {"sigma 5", rgb, {5}},
                                          {"sigma 10", rgb, {10}},
                                          {"3x3, uint16 grey", deep, {}},
                                          {"sigma 2, uint16 grey", deep, {2}},
                                          {"3x3, float32 grey", real, {}},
                                          {"sigma 2, float32 grey", real, {2}}}};

  Results results{
      fmt::format("{0}x{0} RGB noise on the device; speed-up is over a copy of as many bytes", side), {}};
  for (const Device& device : setup.devices) {
    Timer timer(device, results.rows);
    const auto finish = [&] { device.finish(); };
    if (device.description().api == Api::cpu) {
      const RawArray copy(device, rgb.bytes());
      timer.add(
          "parallel copy", rgb.bytes(), [&] { copy.write_bytes(0, rgb.row(0), rgb.bytes()); }, finish);
    } else {
      time_ladder(device.description(), rgb, blur(cpu, rgb), timer);
    }
    for (const Variant& variant : variants) {
      const DeviceImage source = upload(device, variant.image);
      const DeviceImage result(device, source);
      timer.add(
          variant.what, source.bytes(), [&] { blur(source, result, variant.options); }, finish);
      if (source.type == ElementType::f32) continue;
      timer.check(variant.what, download(result).pixels.get(), blur(cpu, variant.image, variant.options));
    }
    timer.add(
        "sigma 2, host to new host image", rgb.bytes(), [&] { blur(device, rgb, {2}); }, finish);
  }
  return results;
}

}  // namespace sclpp::bench
