#include <cmath>
#include <numbers>
#include <set>

#include "algorithms/fixtures.hpp"
#include "algorithms/nuclei_reference.hpp"
#include "sclpp/io/slide_file.hpp"
#include "sclpp/tissue_phantom.hpp"

using namespace sclpp;

namespace {

using Rgb = std::array<std::uint8_t, 3>;
constexpr Rgb pink{226, 168, 204};
constexpr Rgb purple{84, 48, 128};

Image paint(int width, int height, const std::function<Rgb(int, int)>& colour) {
  const auto rgb = allocate_host<std::uint8_t>(std::size_t{3} * width * height);
  for (int index = 0; index < width * height; ++index)
    std::ranges::copy(colour(index % width, index / width), &rgb[3L * index]);
  return {ImageLayout::packed(width, height, 3), rgb};
}

std::vector<Nucleus> scan(const Device& device, const Slide& slide, const NucleiOptions& options,
                          std::size_t tile) {
  std::vector<Nucleus> nuclei;
  std::size_t settled = 0;
  const auto take = [&](const NucleusBand& band) {
    for (const Nucleus& nucleus : band.nuclei)
      CHECK(nuclei.emplace_back(nucleus).pixels.front().y >= settled);
    settled = band.settled_rows;
  };
  scan_nuclei(device, slide, plan_nuclei(slide, options), take,
              {.region = options.region ? &*options.region : nullptr, .tile = tile});
  CHECK(settled == slide.description().height);
  return nuclei;
}

/// Counts the pixels read, and fails at one place.
class WatchedSlide final : public Slide {
 public:
  explicit WatchedSlide(std::size_t damaged_y = 9999) : Slide({900, 900}), damaged_y_(damaged_y) {}

  mutable std::atomic<std::size_t> pixels_read = 0;

 private:
  void read_inside(std::size_t, std::size_t y, std::size_t width, std::size_t height, std::uint8_t* rgb,
                   std::size_t stride) const override {
    if (y == damaged_y_) fail("damaged");
    pixels_read += width * height;
    for (std::size_t row = 0; row < height; ++row) std::fill_n(rgb + row * stride, 3 * width, 250);
  }

  std::size_t damaged_y_;
};

/// Rings lie on a lattice of half pixels, so two that touch or cross share a point of quarter pixels.
bool are_simple(const std::vector<Ring>& rings) {
  std::set<std::pair<double, double>> seen;
  for (const Ring& ring : rings) {
    if (ring.size() < 4) return false;
    for (std::size_t index = 0; index < ring.size(); ++index) {
      const Point from = ring[index];
      const Point to = ring[(index + 1) % ring.size()];
      const double steps = 4 * std::max(std::abs(to.x - from.x), std::abs(to.y - from.y));
      for (int step = 0; step < steps; ++step) {
        if (!seen.emplace(from.x + (to.x - from.x) / steps * step, from.y + (to.y - from.y) / steps * step)
                 .second)
          return false;
      }
    }
  }
  return true;
}

}  // namespace

TEST_SUITE("nuclei") {
  TEST_CASE(
      "a half pale, half dark slide with glass and a long blot gives the same nuclei at any tile size") {
    const Image tissue = make_tissue_phantom(650, 517, 1);
    const auto slide = slide_of(paint(650, 517, [&](int x, int y) {
      if (x > 330 && y > 300) return Rgb{245, 245, 245};
      if (std::abs(x - y - 20) < 35) return purple;
      Rgb colour{};
      for (int channel = 0; channel < 3; ++channel)
        colour[channel] = tissue.row(y)[3 * x + channel] / 2 + (x < 300 ? 120 : 20);
      return colour;
    }));
    for (const double microns : {0.25, 0.7}) {
      const std::vector<Nucleus> whole = scan(test::cpu(), *slide, {microns}, 4096);
      REQUIRE(whole.size() > 50);
      CHECK(whole.back().id == whole.size());
      CHECK(std::ranges::is_sorted(
          whole, {}, [](const Nucleus& nucleus) { return std::pair(nucleus.centre.y, nucleus.centre.x); }));
      for (const std::size_t tile : {0, 126, 256})
        CHECK(scan(test::device(), *slide, {microns}, tile) == whole);
      CHECK(scan(test::open_device({.threads = 5, .memory_limit = 20 << 20}), *slide, {microns}, 0) == whole);
    }
  }

  TEST_CASE("an ellipse on the corner of four tiles is found once, with its true measures") {
    const int corner = 256 - static_cast<int>(NucleusSizes(0.25).reach());
    const auto slide = slide_of(paint(520, 515, [&](int x, int y) {
      return std::hypot((x + 0.5 - corner) / 24, (y + 0.5 - corner) / 16) < 1 ? purple : pink;
    }));
    const std::vector<Nucleus> nuclei = scan(test::device(), *slide, {}, 256);
    REQUIRE(nuclei.size() == 1);
    CHECK(nuclei[0].centre.x == doctest::Approx(corner).epsilon(0.003));
    CHECK(nuclei[0].centre.y == doctest::Approx(corner).epsilon(0.003));
    // The outline lies within a pixel of the true one.
    CHECK(std::abs(nuclei[0].area - std::numbers::pi * 6 * 4) < 31.73 * 0.25);
    CHECK(std::abs(nuclei[0].perimeter - 31.73) < 2 * std::numbers::pi * 0.25);
    CHECK(std::abs(nuclei[0].major_axis - 12) < 2 * 0.25);
    CHECK(std::abs(nuclei[0].minor_axis - 8) < 2 * 0.25);
  }

  TEST_CASE("touching nuclei are parted, a hollow one is filled, and specks and green ink are dropped") {
    const auto slide = slide_of(paint(260, 120, [](int x, int y) {
      const auto within = [&](int centre, double radius) { return std::hypot(x - centre, y - 60) < radius; };
      if (within(230, 15)) return Rgb{20, 120, 60};
      return within(40, 16) || within(66, 16) || (within(130, 18) && !within(130, 9)) || within(185, 2)
                 ? purple
                 : pink;
    }));
    std::vector<Nucleus> nuclei = find_nuclei(test::device(), *slide);
    std::ranges::sort(nuclei, {}, &Nucleus::peak_x);
    REQUIRE(nuclei.size() == 3);
    CHECK(nuclei[0].area == doctest::Approx(nuclei[1].area).epsilon(0.05));
    CHECK(nuclei[2].area == doctest::Approx(std::numbers::pi * 4.5 * 4.5).epsilon(0.06));
  }

  TEST_CASE("a black border does not hide pale nuclei") {
    const auto slide = slide_of(paint(300, 240, [](int x, int y) {
      if (x >= 280) return Rgb{0, 0, 0};
      return std::hypot(x % 60 - 30, y % 60 - 30) < 14 && x < 240 ? Rgb{140, 100, 170} : Rgb{200, 160, 200};
    }));
    const std::vector<Nucleus> nuclei = find_nuclei(test::device(), *slide);
    CHECK(std::ranges::count_if(nuclei, [](const Nucleus& nucleus) { return nucleus.centre.x < 240; }) == 16);
  }

  TEST_CASE("floats that run to 255 are refused, not taken for blank glass") {
    const std::array<float, 3> pixel{84, 48, 128};
    CHECK_ERROR(slide_of({ImageLayout::packed(1, 1, 3, ElementType::f32), borrow(pixel.data())}), "0 to 1");
  }

  TEST_CASE("plain images have no nuclei") {
    for (const Rgb colour : {Rgb{255, 255, 255}, Rgb{0, 0, 0}, pink}) {
      for (const int side : {1, 90})
        CHECK(find_nuclei(test::device(), *slide_of(paint(side, side, [&](int, int) { return colour; })))
                  .empty());
    }
  }

  TEST_CASE("a region picks nuclei by their centres and changes none") {
    const auto slide = slide_of(make_tissue_phantom(700, 500, 2));
    Region region = Region::rectangle(600, 400, 500, 500);
    region.add_polygon(
        std::vector<Ring>{{{0, 0}, {300, 0}, {0, 300}}, {{20, 20}, {100, 20}, {100, 100}, {20, 100}}});
    std::vector<Nucleus> expected = find_nuclei(test::cpu(), *slide);
    std::erase_if(expected, [](const Nucleus& nucleus) {
      const auto [x, y] = nucleus.centre;
      return !(x >= 600 && y >= 400) && (x + y > 300 || (std::min(x, y) >= 20 && std::max(x, y) < 100));
    });
    REQUIRE(expected.size() > 10);
    for (std::size_t index = 0; index < expected.size(); ++index) expected[index].id = index + 1;
    CHECK(scan(test::device(), *slide, {.region = region}, 200) == expected);
  }
}

TEST_SUITE("nuclei-host") {
  const auto ignore = [](const NucleusBand&) {};

  TEST_CASE("each pixel is decoded once, and none far from a region") {
    const NucleusMethod method{NucleusSizes(1), haematoxylin_colours, StainLevels{32, 20, 44}};
    const WatchedSlide slide;
    scan_nuclei(test::cpu(), slide, method, ignore, {.tile = 100});
    CHECK(slide.pixels_read.exchange(0) == 900 * 900);
    const Region region = Region::rectangle(400, 400, 10, 10);
    scan_nuclei(test::cpu(), slide, method, ignore, {.region = &region, .tile = 100});
    CHECK(slide.pixels_read <= 400 * 400);
  }

  TEST_CASE("a damaged tile, a failed output or a cancellation ends a scan") {
    const NucleusMethod method{NucleusSizes(1), {.value_max = 0.5}};
    for (const std::size_t y : {0, 448, 896})
      CHECK_ERROR(scan_nuclei(test::cpu(), WatchedSlide(y), method, ignore, {.tile = 64}), "damaged");
    CHECK_ERROR(scan_nuclei(test::cpu(), WatchedSlide(), method,
                            [](const NucleusBand&) { fail("disk full"); }, {.tile = 64}),
                "disk full");
    CHECK_THROWS_AS(scan_nuclei(test::cpu(), WatchedSlide(), method, ignore,
                                {.tile = 64, .progress = [](double done) { return done < 0.3; }}),
                    Cancelled);
  }

  TEST_CASE("outlines of any shape are simple, and hold exactly its pixels and holes") {
    std::mt19937 random(3);
    for (int trial = 0; trial < 600; ++trial) {
      test::Grid mask{3 + trial % 11, 3 + trial % 7};
      std::vector<PixelRun> runs;
      mask.each([&](int x, int y) {
        if (!mask.holds(x - 1, y - 1) || !mask.holds(x + 1, y + 1) ||
            static_cast<int>(random() % 6) > trial % 6)
          return;
        mask(x, y) = 1;
        if (mask(x - 1, y) == 0) runs.push_back({y, x, x});
        ++runs.back().end;
      });
      const std::vector<Ring> rings = trace_outlines(runs);
      CHECK(are_simple(rings));
      Region region;
      region.add_polygon(rings);
      test::Grid inside = mask;
      mask.each([&](int x, int y) { inside(x, y) = region.contains({x + 0.5, y + 0.5}) ? 1 : 0; });
      CHECK(inside == test::reference_fill(mask, 99));
    }
  }
}

TEST_SUITE("nuclei-samples") {
  TEST_CASE("a real slide gives the same nuclei on each device and at each tile size") {
    const auto slide = io::open_slide(test::sample("slides/CMU-1-Small-Region.svs"));
    const std::vector<Nucleus> whole = scan(test::cpu(), *slide, {}, 4096);
    CHECK(whole.size() > 1000);
    CHECK(scan(test::device(), *slide, {}, 600) == whole);
  }
}
