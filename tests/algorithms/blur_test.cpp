#include "sclpp/blur.hpp"

#include <cmath>
#include <cstring>
#include <limits>

#include "fixtures.hpp"

using namespace sclpp;

namespace {

constexpr std::array sample_types{ElementType::u8, ElementType::u16, ElementType::f32};

struct Case {
  std::size_t width;
  std::size_t height;
  std::size_t channels;
  std::optional<double> sigma;
  /// In samples.
  std::size_t padding = 0;
};

const std::vector<Case> cases{{1, 1, 1, {}},      {1, 1, 3, 2},        {5, 3, 3, 250},     {2, 9, 4, {}},
                              {8, 5, 3, {}},      {13, 6, 3, {}},      {64, 9, 3, {}},     {67, 7, 3, {}, 2},
                              {301, 5, 1, {}},    {45, 18, 4, {}, 4},  {70, 5, 1, 0},      {33, 7, 3, 0.05},
                              {90, 6, 1, 0.3},    {40, 19, 3, 0.6, 1}, {130, 9, 4, 1},     {320, 35, 3, 2},
                              {157, 17, 3, 2, 2}, {1001, 3, 1, 1.5},   {117, 21, 4, 3, 3}, {1100, 6, 3, 1.2},
                              {75, 23, 1, 4},     {151, 19, 4, 5},     {43, 20, 3, 7},     {30, 41, 3, 16},
                              {70, 60, 1, 17, 5}, {300, 2, 1, 3000},   {1, 70, 1, 1}};

/// Noise, with runs of black and white that push sums to their extremes.
Image random_image(const Case& shape, ElementType type, std::uint32_t seed) {
  ImageLayout layout = ImageLayout::packed(shape.width, shape.height, shape.channels, type);
  layout.stride += shape.padding * size_of(type);
  std::mt19937 random(seed);
  return visit_type(type, [&]<class T>(T) {
    const auto samples = allocate_host<T>(layout.bytes() / sizeof(T));
    const double top = std::is_integral_v<T> ? static_cast<double>(std::numeric_limits<T>::max()) : 1;
    for (std::size_t index = 0; index < layout.bytes() / sizeof(T); ++index) {
      const std::size_t run = index % (layout.stride / sizeof(T)) / 90 % 4;
      const double unit = run == 1   ? 1
                          : run == 3 ? random() % 2
                                     : std::generate_canonical<double, 32>(random);
      samples[index] = static_cast<T>(unit * top);
    }
    return Image(layout, samples);
  });
}

std::vector<double> samples_of(const Image& image) {
  std::vector<double> samples;
  visit_type(image.type, [&]<class T>(T) {
    for (std::size_t y = 0; y < image.height; ++y) {
      std::copy_n(image.row<T>(y), image.width * image.channels, std::back_inserter(samples));
    }
  });
  return samples;
}

std::vector<double> reference_blur(const Image& image, std::optional<double> sigma) {
  const int radius = sigma ? static_cast<int>(std::ceil(3 * *sigma)) : 1;
  std::vector<double> weights;
  double total = 0;
  for (int step = -radius; step <= radius; ++step) {
    total += weights.emplace_back(step == 0 ? 1
                                  : sigma   ? std::exp(-0.5 * step * step / *sigma / *sigma)
                                            : 0.5);
  }
  std::vector<double> samples = samples_of(image);
  for (const auto& [size, apart] :
       {std::pair<int, int>(image.width, image.channels), {image.height, image.width * image.channels}}) {
    std::vector<double> sums(samples.size());
    for (int index = 0; index < std::ssize(samples); ++index) {
      const int place = index / apart % size;
      for (int step = -radius; step <= radius; ++step) {
        const int moved = std::clamp(place + step, 0, size - 1) - place;
        sums[index] += weights[step + radius] / total * samples[index + moved * apart];
      }
    }
    samples = sums;
  }
  return samples;
}

double largest_error(const Image& image, const std::vector<double>& expected) {
  const std::vector<double> found = samples_of(image);
  REQUIRE(found.size() == expected.size());
  double largest = 0;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const double error = std::abs(found[index] - expected[index]);
    largest = std::isnan(error) ? 1e9 : std::max(largest, error);
  }
  return largest;
}

/// OpenCL on a CPU takes a second to build the kernel for each type and radius, so it gets only some of them.
bool slow_to_build(ElementType type, const BlurOptions& options) {
  const DeviceDescription& device = test::device().description();
  const std::size_t radius = blur_radius(options);
  if (device.api != Api::opencl || device.is_gpu || radius > 15) return false;
  if (type == ElementType::u8) return options.sigma && (radius < 2 || radius > 6);
  return type == ElementType::u16 ? radius > 1 : radius < 2 || radius > 3;
}

template <class Check>
void for_each_case(Check check) {
  for (const ElementType type : sample_types) {
    for (const Case& shape : cases) {
      INFO(name_of(type), " ", shape.width, "x", shape.height, "x", shape.channels, " sigma ",
           shape.sigma.value_or(-1));
      check(random_image(shape, type, shape.width), BlurOptions{shape.sigma});
    }
  }
}

}  // namespace

TEST_SUITE("blur") {
  TEST_CASE("every device is within one of the reference, and gives the CPU's integers") {
    for_each_case([](const Image& image, const BlurOptions& options) {
      if (slow_to_build(image.type, options)) return;
      const Image result = blur(test::device(), image, options);
      const bool whole = image.type != ElementType::f32;
      CHECK(largest_error(result, reference_blur(image, options.sigma)) <= (!whole          ? 2e-6
                                                                            : options.sigma ? 0.9
                                                                                            : 0.5));
      if (whole) CHECK(largest_error(result, samples_of(blur(test::cpu(), image, options))) == 0);
    });
  }

  TEST_CASE("a result with padded rows keeps its padding") {
    for (const Case& shape : {Case{67, 9, 3, {}}, Case{67, 9, 3, 2}, Case{21, 9, 3, 6}}) {
      const Image image = random_image(shape, ElementType::u8, 1);
      ImageLayout layout = image;
      layout.stride += 6;
      const Array<std::uint8_t> memory(test::device(), std::vector<std::uint8_t>(layout.stride * 10, 0xA5));
      const DeviceImage result(test::device(), layout, memory);
      blur(upload(test::device(), image), result, {shape.sigma});
      CHECK(largest_error(download(result), samples_of(blur(test::cpu(), image, {shape.sigma}))) == 0);
      const std::vector<std::uint8_t> bytes = memory.read();
      std::size_t touched = 0;
      for (std::size_t index = 0; index < bytes.size(); ++index) {
        const bool padding = index % layout.stride >= layout.row_bytes() || index >= layout.bytes();
        touched += padding && bytes[index] != 0xA5 ? 1 : 0;
      }
      CHECK(touched == 0);
    }
  }

  TEST_CASE("an image larger than the device goes in pieces") {
    const Device small = test::open_device({.memory_limit = 20'000});
    for (const std::optional<double> sigma : {std::optional<double>(), {2}, {6}}) {
      const Image image = random_image({50, 203, 3, sigma, 1}, ElementType::u8, 2);
      CHECK(largest_error(blur(small, image, {sigma}), samples_of(blur(test::cpu(), image, {sigma}))) == 0);
    }
  }

  TEST_CASE("an infinite sample spreads no farther than the radius") {
    std::vector<float> samples(std::size_t{80} * 20, 1);
    samples[10 * 80 + 40] = std::numeric_limits<float>::infinity();
    const Image image(ImageLayout::packed(80, 20, 1, ElementType::f32), borrow(samples.data()));
    const std::vector<double> result = samples_of(blur(test::device(), image, {0.6}));
    CHECK(std::ranges::count_if(result, [](double value) { return !std::isfinite(value); }) == 25);
  }
}

TEST_SUITE("host") {
  TEST_CASE("every SIMD target blurs as math/blur.h does") {
    for_each_case([](const Image& image, const BlurOptions& options) {
      const std::size_t radius = blur_radius(options);
      const std::size_t narrow = 63 / image.channels;
      const Image widest = blur(test::cpu(), image, options);
      const std::vector<double> expected = samples_of(widest);
      test::on_each_simd_target(
          [&] { CHECK(largest_error(blur(test::cpu(), image, options), expected) == 0); });
      // Rows too short for a vector take math/blur.h itself.
      if (image.width <= narrow || radius >= narrow) return;
      const Image plain = blur(test::cpu(), image.crop(0, 0, narrow, image.height), options);
      CHECK(largest_error(plain.crop(0, 0, narrow - radius, image.height),
                          samples_of(widest.crop(0, 0, narrow - radius, image.height))) == 0);
    });
  }

  TEST_CASE("a flat image stays flat at any sigma") {
    for (const ElementType type : {ElementType::u8, ElementType::u16}) {
      const auto layout = ImageLayout::packed(200, 3, 1, type);
      for (const int byte : {1, 128, 255}) {
        std::vector<std::uint8_t> bytes(layout.bytes(), byte);
        const Image image(layout, borrow(bytes.data()));
        for (int step = 0; step < 150; ++step) {
          CHECK(largest_error(blur(test::cpu(), image, {0.1 * std::pow(1.05, step)}), samples_of(image)) ==
                0);
        }
      }
    }
  }

  TEST_CASE("a blur refuses what it cannot do") {
    const Image image = random_image({4, 4, 3, {}}, ElementType::u8, 3);
    for (const double sigma : {-1.0, std::nan(""), 1e7})
      CHECK_ERROR(blur(test::cpu(), image, {sigma}), "sigma must be");
    CHECK_ERROR(blur(test::cpu(), Image({4, 4, 2, ElementType::u8, 8}, image.pixels)), "1, 3 or 4 channels");
    CHECK_ERROR(blur(test::cpu(), Image({4, 4, 3, ElementType::u8, 11}, image.pixels)), "stride");
    CHECK_ERROR(blur(test::cpu(), Image()), "pixels a side");
    const DeviceImage resident = upload(test::cpu(), image);
    CHECK_ERROR(blur(resident, resident), "in place");
    CHECK_ERROR(blur(resident, upload(test::cpu(), image.crop(0, 0, 3, 4))), "the size");
  }
}

TEST_SUITE("large") {
  TEST_CASE("a blur reaches rows more than 2^31 bytes into an image") {
    const Image image = random_image({40, 3, 3, {}}, ElementType::u8, 4);
    ImageLayout spread = image;
    spread.stride = (std::size_t{1} << 30) + 16;
    // OpenCL may limit one array to a quarter of the memory.
    if (test::device().description().memory / 4 < spread.bytes()) return;
    const DeviceImage source(test::device(), spread);
    for (std::size_t y = 0; y < image.height; ++y)
      source.pixels.write_bytes(y * spread.stride, image.row(y), image.row_bytes());
    for (const std::optional<double> sigma : {std::optional<double>(), {2}, {6}}) {
      CHECK(largest_error(download(blur(source, {sigma})), samples_of(blur(test::cpu(), image, {sigma}))) ==
            0);
    }
  }
}
