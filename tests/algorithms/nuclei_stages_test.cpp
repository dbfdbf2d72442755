#include <cmath>

#include "algorithms/fixtures.hpp"
#include "algorithms/nuclei_reference.hpp"
#include "sclpp/blur.hpp"
#include "sclpp/tissue_phantom.hpp"

using namespace sclpp;
using test::Grid;
using test::grid_of;

namespace {

constexpr std::array<std::pair<int, int>, 7> shapes{
    {{1, 1}, {1, 70}, {97, 1}, {32, 9}, {33, 35}, {64, 66}, {131, 70}}};

void on_each_target(const std::function<void()>& check) {
  test::device().description().api == Api::cpu ? test::on_each_simd_target(check) : check();
}

Grid random_mask(int width, int height, double share) {
  std::mt19937 random(width * 1000 + height);
  Grid mask{width, height};
  for (int& value : mask.values) value = std::bernoulli_distribution(share)(random) ? 1 : 0;
  return mask;
}

Mask upload_mask(const Grid& mask) {
  return mask_above(test::image_of(test::device(), mask, ElementType::u8));
}

/// 18 levels of each channel, in rows with padding.
Image colour_cube() {
  ImageLayout layout = ImageLayout::packed(18 * 18, 18, 3);
  layout.stride += 5;
  const auto rgb = allocate_host<std::uint8_t>(layout.bytes());
  for (int index = 0; index < 18 * 18 * 18; ++index) {
    std::uint8_t* pixel = &rgb[index / 324 * layout.stride + index % 324 * std::size_t{3}];
    pixel[0] = index % 18 * 15, pixel[1] = index / 18 % 18 * 15, pixel[2] = index / 324 * 15;
  }
  return {layout, rgb};
}

std::array<int, 3> plain_hsv(const std::uint8_t* rgb) {
  const auto* top = std::max_element(rgb, rgb + 3);
  const double chroma = *top - *std::min_element(rgb, rgb + 3);
  if (chroma == 0) return {0, 0, *top};
  const auto channel = static_cast<int>(top - rgb);
  const double degrees = 120 * channel + 60 * (rgb[(channel + 1) % 3] - rgb[(channel + 2) % 3]) / chroma;
  return {static_cast<int>(std::fmod(degrees + 360, 360) / 2 + 1e-9),
          static_cast<int>(255 * chroma / *top + 1e-9), *top};
}

}  // namespace

TEST_SUITE("nuclei-stages") {
  TEST_CASE("HSV, its gate and the density follow their formulas") {
    const Image cube = colour_cube();
    const DeviceImage rgb = upload(test::device(), cube);
    const Image hsv = download(rgb_to_hsv(rgb));
    for (const HsvBounds& bounds :
         {HsvBounds{}, haematoxylin_colours, HsvBounds{300, 40, 0.2, 0.8, 0.2, 0.6}}) {
      const Grid exact = grid_of(stain_density(upload(test::cpu(), cube), bounds));
      on_each_target([&] { CHECK(grid_of(stain_density(rgb, bounds)) == exact); });
      int wrong = 0;
      exact.each([&](int x, int y) {
        const std::uint8_t* pixel = cube.row(y) + 3 * x;
        const auto [hue, saturation, value] = plain_hsv(pixel);
        wrong += std::ranges::equal(plain_hsv(pixel), std::span(hsv.row(y) + 3 * x, 3)) ? 0 : 1;
        const int hues = (2 * hue >= bounds.hue_min ? 1 : 0) + (2 * hue <= bounds.hue_max ? 1 : 0);
        const bool inside = hues >= (bounds.hue_min > bounds.hue_max ? 1 : 2) &&
                            saturation >= std::round(255 * bounds.saturation_min) &&
                            saturation <= 255 * bounds.saturation_max && value >= 255 * bounds.value_min &&
                            value <= 255 * bounds.value_max;
        const double density =
            50 * (std::log2(263.0 / (pixel[0] + 8)) - std::log2(263.0 / (pixel[2] + 8)) / 4);
        wrong += (inside ? exact(x, y) > 0 && std::abs(exact(x, y) + 0.5 - std::max(density, 1.0)) < 1.2
                         : exact(x, y) == 0)
                     ? 0
                     : 1;
      });
      CHECK(wrong == 0);
    }
  }

  TEST_CASE("components, holes and distances equal the reference") {
    for (const auto& shape : shapes) {
      for (const double share : {0.0, 0.42, 0.6, 0.97, 1.0}) {
        CAPTURE(shape.first);
        CAPTURE(share);
        const Grid grid = random_mask(shape.first, shape.second, share);
        const Mask mask = upload_mask(grid);
        for (const bool by_corners : {false, true}) {
          const Components found =
              connected_components(mask, by_corners ? Connectivity::edges_and_corners : Connectivity::edges);
          const Grid expected = test::reference_components(grid, by_corners);
          CHECK(grid_of(found.labels) == expected);
          CHECK(found.count == std::ranges::max(expected.values));
        }
        for (const int reach : {1, 3, 40})
          CHECK(grid_of(fill_holes(mask, reach)) == test::reference_fill(grid, reach));
        const Grid distances = test::reference_distances(grid, 5);
        on_each_target([&] { CHECK(grid_of(distance_transform(mask, 5)) == distances); });
      }
    }
  }

  TEST_CASE("distances are exact out to 255 pixels, along both axes") {
    for (const auto& shape : {std::pair{600, 12}, std::pair{12, 600}}) {
      Grid grid = random_mask(shape.first, shape.second, 1);
      grid(shape.first / 2, shape.second / 2) = 0;
      const Grid expected = test::reference_distances(grid, 255);
      on_each_target([&] { CHECK(grid_of(distance_transform(upload_mask(grid), 255)) == expected); });
    }
  }

  TEST_CASE("growth equals the reference on plateaus, and stops at its reach") {
    for (const auto& shape : shapes) {
      for (const int step : {1, 64}) {
        CAPTURE(shape.first);
        Grid relief = test::reference_distances(random_mask(shape.first, shape.second, 0.98), 6);
        for (int& height : relief.values) height = height / step * step;
        for (const int reach : {3, 234}) {
          const Grid expected = test::reference_growth(relief, 7, 70, reach);
          on_each_target([&] {
            const Centres centres =
                local_maxima(test::image_of(test::device(), relief, ElementType::u16), 7, 70);
            CHECK(centres.count == std::ranges::max(expected.values));
            CHECK(centres.count == connected_components(centres.mask).count);
            CHECK(grid_of(grow_centres(centres, reach)) == expected);
          });
        }
      }
    }
  }

  TEST_CASE("nuclei and their measures equal the reference") {
    const Image image = make_tissue_phantom(203, 149, 5);
    for (const NucleiOptions& options :
         {NucleiOptions{}, NucleiOptions{.microns_per_pixel = 0.62}, NucleiOptions{.microns_per_pixel = 0.13},
          NucleiOptions{.colours = HsvBounds{.value_max = 0.7}, .least_area = 20}}) {
      const NucleusMethod method = plan_nuclei(*slide_of(image), options);
      const double microns = method.sizes.microns_per_pixel;
      CAPTURE(microns);
      const std::vector<Nucleus> expected = test::reference_nuclei(
          grid_of(stain_density(blur(upload(test::cpu(), image), {method.sizes.blur_sigma}), method.colours)),
          method);
      REQUIRE(expected.size() > 8);
      Grid labels{203, 149};
      for (std::size_t index = 0; index < expected.size(); ++index) {
        for (const PixelRun& run : expected[index].pixels)
          std::fill_n(&labels(run.begin, run.y), run.end - run.begin, index + 1);
      }
      on_each_target([&] {
        const Segmentation found = segment_nuclei(upload(test::device(), image), method);
        CHECK(grid_of(found.labels) == labels);
        const std::vector<math::NucleusSums> sums = found.sums.read();
        REQUIRE(sums.size() == expected.size());
        for (std::size_t index = 0; index < sums.size(); ++index) {
          const Nucleus nucleus = measure(sums[index], microns);
          CHECK(std::abs(nucleus.centre.x - expected[index].centre.x) < 0.00501);
          CHECK(std::abs(nucleus.centre.y - expected[index].centre.y) < 0.00501);
          for (const auto member : {&Nucleus::area, &Nucleus::perimeter, &Nucleus::major_axis,
                                    &Nucleus::minor_axis, &Nucleus::haematoxylin})
            CHECK(nucleus.*member == doctest::Approx(expected[index].*member));
          CHECK(*nucleus.eccentricity == doctest::Approx(*expected[index].eccentricity));
        }
      });
    }
  }

  TEST_CASE("stages refuse what does not fit them") {
    const DeviceImage grey = test::image_of(test::device(), Grid{9, 9}, ElementType::u8);
    CHECK_ERROR(stain_density(grey), "8-bit RGB");
    CHECK_ERROR(local_maxima(grey, 7, 0), "one uint16 channel");
    CHECK_ERROR(apply_thresholds(grey, grey), "3x3 pixels, not 9x9");
    CHECK_ERROR(distance_transform(mask_above(grey), 256), "from 1 to 255");
    CHECK_ERROR(Mask(test::device(), 50'000, 50'000), "2^31");
    CHECK_ERROR(NucleusSizes(NAN), "µm a pixel");
  }
}
