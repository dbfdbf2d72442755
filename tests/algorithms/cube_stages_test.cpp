#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "algorithms/cube_fixtures.hpp"
#include "hyperspectral/first_component.hpp"
#include "sclpp/phantom.hpp"

using namespace sclpp;
using test::largest_gap;
using test::make_cube;
using test::values_of;

namespace {

/// Each step of the manual in turn, in doubles.
std::vector<double> prepare_plainly(std::vector<double> spectrum, const cube::Preparation& preparation) {
  std::vector<double> smooth;
  for (std::size_t band = preparation.first_band;
       band < (preparation.end_band > 0 ? preparation.end_band : spectrum.size()); ++band) {
    const std::size_t reach = std::min({preparation.smooth / 2, band, spectrum.size() - 1 - band});
    smooth.push_back(std::accumulate(&spectrum[band - reach], &spectrum[band + reach] + 1, 0.0) /
                     (2.0 * reach + 1));
  }
  spectrum.resize(preparation.bands > 0 ? preparation.bands : smooth.size());
  for (std::size_t band = 0; band < spectrum.size(); ++band) {
    const std::size_t begin = band * smooth.size() / spectrum.size();
    const std::size_t end = (band + 1) * smooth.size() / spectrum.size();
    spectrum[band] = std::accumulate(smooth.data() + begin, smooth.data() + end, 0.0) / (end - begin);
  }
  const auto [low, high] = std::ranges::minmax(spectrum);
  for (double& value : spectrum)
    value = !preparation.normalise ? value : high > low ? (value - low) / (high - low) : 0;
  return spectrum;
}

/// Three components whose deviations start at 64 and `fall` by a factor, in noise, around a large mean. Pixel
/// 1 is invalid, and so is the first `invalid_share` of the others.
Cube cube_with_components(const CubeShape& shape, double invalid_share, double fall) {
  return make_cube(shape, [&](std::size_t pixel, std::size_t band) {
    if (band == pixel % shape.bands && (pixel == 1 || pixel < invalid_share * shape.pixels()))
      return pixel % 2 == 0 ? double{NAN} : -HUGE_VAL;
    double value = 30'000 + 0.05 * phantom_noise(9, pixel * shape.bands + band);
    for (std::size_t part = 0; part < 3; ++part)
      value += 64 / std::pow(fall, part) * phantom_noise(part, pixel) * phantom_noise(part + 4, band);
    return value;
  });
}

/// By power iteration on the covariance, in doubles.
cube::Pca pca_plainly(const std::vector<float>& values, std::size_t bands, std::size_t components) {
  std::vector<const float*> valid;
  for (const float* row = values.data(); row < values.data() + values.size(); row += bands) {
    if (std::isfinite(std::accumulate(row, row + bands, 0.0))) valid.push_back(row);
  }
  cube::Pca pca{valid.size(), std::vector<double>(bands), {}, 0, {}};
  for (const float* row : valid) {
    for (std::size_t band = 0; band < bands; ++band)
      pca.mean[band] += row[band] / static_cast<double>(valid.size());
  }
  std::vector<double> matrix(bands * bands);
  for (const float* row : valid) {
    for (std::size_t first = 0; first < bands; ++first) {
      const double factor = (row[first] - pca.mean[first]) / (valid.size() - 1.0);
      for (std::size_t second = 0; second < bands; ++second)
        matrix[first * bands + second] += factor * (row[second] - pca.mean[second]);
    }
  }
  for (std::size_t band = 0; band < bands; ++band) pca.total_variance += matrix[band * (bands + 1)];
  for (std::size_t component = 0; component < components; ++component) {
    std::vector<double> vector(bands, 1);
    double variance = 0;
    for (int iteration = 0; iteration < 60; ++iteration) {
      std::vector<double> next(bands);
      for (std::size_t row = 0; row < bands; ++row)
        next[row] = std::inner_product(vector.begin(), vector.end(), &matrix[row * bands], 0.0);
      variance = std::sqrt(std::inner_product(next.begin(), next.end(), next.begin(), 0.0));
      const double scale = std::copysign(
          1 / variance, std::ranges::max(next, {}, [](double entry) { return std::abs(entry); }));
      std::ranges::transform(next, vector.begin(), [&](double entry) { return entry * scale; });
    }
    for (std::size_t cell = 0; cell < matrix.size(); ++cell)
      matrix[cell] -= variance * vector[cell / bands] * vector[cell % bands];
    pca.variances.push_back(variance);
    pca.components.insert(pca.components.end(), vector.begin(), vector.end());
  }
  return pca;
}

void check_pca(const Device& device, const CubeShape& shape, std::size_t components, double invalid_share,
               double fall = 4) {
  CAPTURE(shape.bands);
  const Cube source = cube_with_components(shape, invalid_share, fall);
  const std::vector<float> values = values_of(source);
  const cube::Pca expected = pca_plainly(values, shape.bands, components);
  const cube::Pca pca = cube::fit_pca(device, source, components);
  CHECK(pca.valid_pixels == expected.valid_pixels);
  CHECK(largest_gap(pca.mean, expected.mean) < 1e-3);
  CHECK(largest_gap(pca.components, expected.components) < 1e-4);
  CHECK(pca.total_variance == doctest::Approx(expected.total_variance).epsilon(1e-5));
  CHECK(pca.variances.back() == doctest::Approx(expected.variances.back()).epsilon(1e-4));
  CHECK(cube::fit_pca(device, source, components).components == pca.components);

  std::vector<double> projected(shape.pixels() * components);
  for (std::size_t cell = 0; cell < projected.size(); ++cell) {
    for (std::size_t band = 0; band < shape.bands; ++band) {
      projected[cell] += (values[cell / components * shape.bands + band] - expected.mean[band]) *
                         expected.components[cell % components * shape.bands + band];
    }
    if (!std::isfinite(projected[cell])) projected[cell] = NAN;
  }
  CHECK(largest_gap(values_of(cube::project(device, source, pca)), projected) <
        1e-4 * std::sqrt(expected.variances[0]));
}

/// Compares the first component with the full PCA's, and returns the passes that it took. The cube has two
/// components with deviations 1 and `second`, in noise, and pixel 2 has `hot` added along a third direction.
int check_first_component(const Device& device, const CubeShape& shape, double second, double hot) {
  CAPTURE(shape.bands);
  std::vector<std::array<double, 2>> amounts;
  for (std::size_t pixel = 0; pixel < shape.pixels(); ++pixel)
    amounts.push_back({phantom_noise(0, pixel), second * phantom_noise(1, pixel)});
  const DeviceCube source = upload(
      device, make_cube(shape, [&](std::size_t pixel, std::size_t band) {
        if (pixel % 1001 == 5 && band == pixel % shape.bands) return pixel % 2 == 0 ? double{NAN} : HUGE_VAL;
        const double sign = band % 2 == 0 ? 1 : -1;
        return 500 + amounts[pixel][0] * (band == 0 ? 2 : 1) + amounts[pixel][1] * sign +
               (pixel == 2 ? (band % 4 < 2 ? hot : -hot) : 0) + phantom_noise(2, pixel * shape.bands + band);
      }));
  const cube::Pca pca = cube::fit_pca(device, source, 1);
  const Array<float> projected(device, shape.pixels());
  const int passes = cube::project_on_first(device, source, projected);
  // A direction that is off by 1e-4 moves a pixel by that share of the other components, which reach some
  // four deviations.
  CHECK(largest_gap(projected.read(), cube::project(device, source, pca).values.read()) <
        2e-4 * std::sqrt(pca.variances[0]));
  CHECK(largest_gap(cube::first_component(device, source).values.read(), projected.read()) == 0);
  return passes;
}

/// The first pixels are the references, and the last is invalid.
void check_angles(const Device& device, std::size_t bands, std::size_t references) {
  CAPTURE(bands);
  const CubeShape shape{3, 37, bands};
  const Cube source = make_cube(shape, [&](std::size_t pixel, std::size_t band) {
    return pixel * bands + band + 1 == shape.values() ? NAN : 1 + phantom_noise(3, pixel * bands + band);
  });
  const std::vector<float> values = values_of(source);
  std::vector<double> units(values.begin(), values.end());
  for (double* unit = units.data(); unit < units.data() + units.size(); unit += bands) {
    const double length = std::sqrt(std::inner_product(unit, unit + bands, unit, 0.0));
    for (double& entry : std::span(unit, bands)) entry /= length;
  }
  const auto chord = [&](std::size_t first, std::size_t second) {
    double sum = 0;
    for (std::size_t band = 0; band < bands; ++band)
      sum += std::pow(units[first * bands + band] - units[second * bands + band], 2);
    return std::sqrt(sum);
  };
  const cube::Angles angles =
      cube::spectral_angles(device, upload(device, source), std::span(values).first(references * bands));
  const std::vector<std::uint8_t> nearest = angles.nearest.read();
  const std::vector<float> chords = angles.chords.read();
  CHECK((nearest.back() == no_class && std::isnan(chords.back())));
  for (std::size_t pixel = 0; pixel + 1 < shape.pixels(); ++pixel) {
    double least = HUGE_VAL;
    for (std::size_t other = 0; other < references; ++other) least = std::min(least, chord(pixel, other));
    REQUIRE(nearest[pixel] < references);
    REQUIRE(chord(pixel, nearest[pixel]) < least + 1e-5);
    REQUIRE(std::abs(chords[pixel] - least) <= (pixel < references ? 0 : 1e-5));
  }
}

/// Three materials, far apart, in more pixels than a part has.
void check_splits(const Device& device, std::size_t bands) {
  CAPTURE(bands);
  const CubeShape shape{3, 1471, bands};
  const Cube source = make_cube(shape, [&](std::size_t pixel, std::size_t band) {
    return pixel == 3 ? NAN : 100 * std::pow(pixel % 3, 2) + phantom_noise(4, pixel * bands + band);
  });
  const std::vector<float> values = values_of(source);
  const DeviceCube held = upload(device, source);
  const cube::ClusterTree tree = cube::fit_clusters(device, held, 3);
  REQUIRE(tree.parents == std::vector<std::uint8_t>{0, 0});
  // The sides of the two splits have these materials, as bits.
  const std::array<unsigned, 4> sides{3, 4, 1, 2};
  std::vector<double> means(tree.centres.size());
  for (std::size_t cell = 0; cell < means.size(); ++cell) {
    double count = 0;
    for (std::size_t pixel = 0; pixel < shape.pixels(); ++pixel) {
      if (pixel == 3 || (sides[cell / bands] >> pixel % 3 & 1) == 0) continue;
      means[cell] += (values[pixel * bands + cell % bands] - means[cell]) / ++count;
    }
  }
  CHECK(largest_gap(tree.centres, means) < 1e-3);
  std::vector<std::uint8_t> expected;
  for (std::size_t pixel = 0; pixel < shape.pixels(); ++pixel)
    expected.push_back(pixel == 3 ? no_class : (3 - pixel % 3) % 3);
  CHECK(cube::assign_clusters(device, held, tree).read() == expected);
  // Further splits divide noise, where any difference in rounding would grow.
  CHECK(cube::fit_clusters(device, held, 5).centres ==
        cube::fit_clusters(test::cpu(), upload(test::cpu(), source), 5).centres);
}

/// Sorts every other pixel by distance. The guide already runs from 0 to 1.
std::vector<double> filter_plainly(const std::vector<float>& probabilities, const std::vector<float>& guide,
                                   const CubeShape& shape, const cube::FilterOptions& options) {
  const bool manhattan = options.distance == cube::Distance::manhattan;
  std::vector<double> means(probabilities.size());
  for (std::size_t pixel = 0; pixel < guide.size(); ++pixel) {
    std::vector<std::pair<float, std::size_t>> others;
    for (std::size_t other = 0; other < guide.size() && !std::isnan(guide[pixel]); ++other) {
      const auto down =
          static_cast<float>(std::abs(static_cast<int>(pixel / shape.samples - other / shape.samples)));
      const auto across =
          static_cast<float>(std::abs(static_cast<int>(pixel % shape.samples - other % shape.samples)));
      const float gap = std::abs(guide[pixel] - guide[other]);
      if (other == pixel || std::isnan(gap) || (options.window > 0 && 2 * down > options.window)) continue;
      others.emplace_back(manhattan ? gap + static_cast<float>(options.lambda) * (down + across)
                                    : gap * gap + static_cast<float>(options.lambda * options.lambda) *
                                                      (down * down + across * across),
                          other);
    }
    const std::size_t count = std::min(others.size(), options.neighbours);
    std::partial_sort(others.begin(), others.begin() + count, others.end());
    others.resize(count);
    if (others.empty() && !std::isnan(guide[pixel])) others.emplace_back(0, pixel);
    for (const auto& [distance, other] : others) {
      for (std::size_t own = 0; own < shape.bands; ++own)
        means[pixel * shape.bands + own] += probabilities[other * shape.bands + own] / (1.0 * others.size());
    }
  }
  return means;
}

void check_filter(const Device& device) {
  using cube::Distance;
  struct Case {
    CubeShape shape;
    cube::FilterOptions options;
    unsigned invalid_one_in = 0;
  };
  for (const Case& entry : std::vector<Case>{{{1, 1, 2}, {}},
                                             {{5, 6, 3}, {}},
                                             {{1, 90, 4}, {}},
                                             {{70, 2, 2}, {}},
                                             {{23, 31, 4}, {}},
                                             {{9, 42, 3}, {}},
                                             {{23, 31, 6}, {}, 90},
                                             {{20, 70, 8}, {}, 400},
                                             {{12, 13, 1}, {}, 2},
                                             {{29, 27, 5}, {.lambda = 0.1}},
                                             {{20, 25, 4}, {.distance = Distance::manhattan}},
                                             {{14, 15, 4}, {8, 0.3, Distance::manhattan}, 50},
                                             {{9, 60, 4}, {.window = 3}},
                                             {{4, 70, 2}, {.window = 1}},
                                             {{11, 12, 9}, {4, 2}},
                                             {{24, 24, 2}, {256, 0.7}},
                                             {{3, 4, 4}, {0}, 3}}) {
    CAPTURE(entry.shape.samples);
    const CubeShape& shape = entry.shape;
    std::mt19937 random(shape.samples);
    // Sixteenths make many exact ties, and scale exactly.
    std::vector<float> guide(shape.pixels());
    for (float& value : guide)
      value = entry.invalid_one_in > 0 && random() % entry.invalid_one_in == 0
                  ? NAN
                  : static_cast<float>(random() % 17) / 16;
    guide.back() = 1;
    guide.front() = 0;
    const Cube probabilities = make_cube(shape, [&](auto, auto) { return random() % 1000 / 1000.0; });
    const Cube raw_guide = make_cube({shape.lines, shape.samples, 1},
                                     [&](std::size_t pixel, auto) { return guide[pixel] * 64 - 7; });
    const cube::Filtered filtered =
        cube::filter(device, upload(device, probabilities), upload(device, raw_guide), entry.options);
    const std::vector<double> expected =
        filter_plainly(values_of(probabilities), guide, shape, entry.options);
    CHECK(largest_gap(filtered.probabilities.values.read(), expected) < 2e-6);
    const std::vector<std::uint8_t> classes = filtered.classes.read();
    std::size_t wrong = 0;
    for (std::size_t pixel = 0; pixel < classes.size(); ++pixel) {
      const std::span own(&expected[pixel * shape.bands], shape.bands);
      wrong += std::isnan(guide[pixel])
                   ? classes[pixel] != no_class
                   : classes[pixel] >= own.size() || own[classes[pixel]] < std::ranges::max(own) - 2e-6;
    }
    CHECK(wrong == 0);
  }
}

}  // namespace

TEST_SUITE_BEGIN("device");

TEST_CASE(
    "preparation follows its steps, with references of a few lines or of the cube's size, whole or in "
    "strips") {
  const CubeShape shape{13, 7, 37};
  const auto noisy = [&](std::size_t lines, double level) {
    return make_cube({lines, 7, 37}, [=](std::size_t pixel, std::size_t band) {
      return level + 90 * phantom_noise(lines + level, pixel * 37 + band);
    });
  };
  const Cube raw = noisy(13, 300);
  for (const std::size_t white_lines : {3, 13}) {
    const cube::RawCube input{raw, noisy(white_lines, 3000), noisy(16 - white_lines, 200)};
    const auto reference = [&](const std::optional<Cube>& source, std::size_t cell) {
      const std::size_t line = shape.samples * shape.bands;
      const std::size_t lines = source.value_or(raw).shape.lines;
      const float* values = source.value_or(raw).read(0, lines).get();
      return lines == 13
                 ? values[cell]
                 : (1.0 * values[cell % line] + values[cell % line + line] + values[cell % line + 2 * line]) /
                       3;
    };
    for (const cube::Preparation& preparation :
         {cube::Preparation{}, {.first_band = 30}, {5, 1, 36, 8, true}, {.smooth = 99}}) {
      std::vector<double> expected;
      for (std::size_t first = 0; first < shape.values(); first += shape.bands) {
        std::vector<double> spectrum;
        for (std::size_t cell = first; cell < first + shape.bands; ++cell) {
          spectrum.push_back((raw.read(0, 13)[cell] - reference(input.dark, cell)) /
                             (reference(input.white, cell) - reference(input.dark, cell)));
        }
        std::ranges::copy(prepare_plainly(spectrum, preparation), std::back_inserter(expected));
      }
      CHECK(largest_gap(values_of(cube::prepare(test::device(), input, preparation)), expected) < 1e-5);
      CHECK(largest_gap(values_of(cube::prepare(test::device_for_strips(shape), input, preparation)),
                        expected) < 1e-5);
    }
  }
}

TEST_CASE("white equal to dark and flat spectra give 0, and invalid pixels stay invalid") {
  const Cube flat = make_cube({1, 3, 4}, [](std::size_t, std::size_t) { return 5; });
  const Cube raw = make_cube(
      {1, 3, 4}, [](std::size_t pixel, std::size_t band) { return pixel == 2 && band == 1 ? NAN : 2.0F; });
  const std::vector<float> expected{0, 0, 0, 0, 0, 0, 0, 0, 0, NAN, 0, 0};
  CHECK(largest_gap(values_of(cube::prepare(test::device(), {raw, flat, flat}, {})), expected) == 0);
  CHECK(largest_gap(values_of(cube::prepare(test::device(), {raw}, {.normalise = true})), expected) == 0);
  CHECK(values_of(cube::prepare(test::device(), {raw, {}, flat}, {}))[0] == -3);
  CHECK_ERROR(cube::prepare(test::device(), {raw, make_cube({1, 2, 4}, std::plus{})}, {}),
              "white reference is 1x2x4 and the cube 1x3x4");
  CHECK_ERROR(cube::prepare(test::device(), {raw}, {.smooth = 2}), "odd");
  CHECK_ERROR(cube::prepare(test::device(), {raw}, {.end_band = 5}), "with 4");
}

TEST_CASE("PCA agrees with doubles to 1e-4, around a large mean") {
  check_pca(test::device(), {3, 3, 1}, 1, 0);
  check_pca(test::device(), {31, 33, 7}, 3, 0);
  check_pca(test::device(), {150, 151, 8}, 3, 0, 12);
  check_pca(test::device(), {40, 50, 16}, 2, 0.99);
  check_pca(test::device(), {37, 29, 100}, 3, 0.3);
  check_pca(test::device(), {9, 17, 301}, 1, 0);
  check_pca(test::device_for_strips({50, 20, 48}), {50, 20, 48}, 3, 0.3);
}

TEST_CASE("the first component is the full PCA's, also with a close second or a pixel that no sample shows") {
  for (const CubeShape& shape : {CubeShape{257, 256, 64}, {140, 149, 203}, {110, 111, 350}}) {
    const bool iterates = passes::can_project_and_sum(test::device(), shape.bands);
    CHECK((check_first_component(test::device(), shape, 0.4, 0) >= 2) == iterates);
  }
  CHECK(check_first_component(test::device(), {257, 256, 64}, 1.01, 0) == 0);
  CHECK(check_first_component(test::device(), {257, 256, 64}, 0.4, 400) == 0);
  CHECK(check_first_component(test::device(), {20, 21, 5}, 0.4, 0) == 0);
}

TEST_CASE("PCA of a constant cube is finite, and of an invalid one an error") {
  const cube::Pca pca = cube::fit_pca(
      test::device(), make_cube({4, 5, 40}, [](std::size_t, std::size_t band) { return band + 0.1; }), 2);
  CHECK(pca.total_variance < 1e-12);
  CHECK(std::inner_product(pca.components.begin(), pca.components.end(), pca.components.begin(), 0.0) ==
        doctest::Approx(2));
  CHECK_ERROR(cube::fit_pca(test::device(), make_cube({2, 2, 3}, [](auto, auto) { return NAN; }), 1),
              "no valid pixel");
  CHECK_ERROR(cube::fit_pca(test::device(), make_cube({2, 2, 3}, std::plus{}), 4), "1 to 3 components");
}

TEST_CASE("the filter equals brute force over the whole image") {
  check_filter(test::device());
}

TEST_CASE("a vessel two pixels wide survives a lambda of 0.1, and not one of 1") {
  const auto in_vessel = [](std::size_t pixel) { return pixel % 40 / 2 == 10; };
  const DeviceCube probabilities =
      upload(test::device(), make_cube({40, 40, 2}, [&](std::size_t pixel, std::size_t own) {
               return in_vessel(pixel) == (own == 1);
             }));
  const DeviceCube guide = upload(
      test::device(), make_cube({40, 40, 1}, [&](std::size_t pixel, auto) { return in_vessel(pixel); }));
  std::vector<std::uint8_t> truth(1600);
  for (std::size_t pixel = 0; pixel < truth.size(); ++pixel) truth[pixel] = in_vessel(pixel);
  CHECK(cube::filter(test::device(), probabilities, guide, {.lambda = 0.1}).classes.read() == truth);
  CHECK(cube::filter(test::device(), probabilities, guide).classes.read() == std::vector<std::uint8_t>(1600));
}

TEST_CASE("angles are right for spectra of any length, and for any number of references") {
  for (const std::size_t bands : {2, 8, 27, 100, 1601, 4096}) check_angles(test::device(), bands, 6);
  check_angles(test::device(), 200, 70);
}

TEST_CASE("each split's centres are the means of its sides, as the CPU finds them") {
  for (const std::size_t bands : {1, 8, 13, 32, 33}) check_splits(test::device(), bands);
}

TEST_CASE(
    "spectral angles hold near 30000, are 0 for equal spectra, and leave zero and invalid pixels "
    "unlabelled") {
  const CubeShape shape{20, 9, 27};
  const Cube source = make_cube(shape, [](std::size_t pixel, std::size_t band) {
    return pixel == 5 ? 0
           : pixel == 6 && band == 26
               ? NAN
               : std::round(29'000 + 900 * phantom_noise(1, (pixel == 7 ? 0 : pixel) * 27 + band));
  });
  const std::vector<float> values = values_of(source);
  const auto degrees = [&](std::size_t first, std::size_t second) {
    const auto dot = [&](std::size_t a, std::size_t b) {
      return std::inner_product(&values[a * 27], &values[a * 27] + 27, &values[b * 27], 0.0, std::plus{},
                                std::multiplies<double>{});
    };
    return std::acos(std::min(dot(first, second) / std::sqrt(dot(first, first) * dot(second, second)), 1.0)) *
           180 / std::numbers::pi;
  };
  const std::vector<cube::PixelPlace> references{{0, 0}, {11, 2}};
  std::vector<std::uint8_t> expected(shape.pixels(), no_class);
  for (std::size_t pixel = 0; pixel < expected.size(); ++pixel) {
    if (std::min(degrees(pixel, 0), degrees(pixel, 101)) <= 2.2)
      expected[pixel] = degrees(pixel, 101) < degrees(pixel, 0);
  }
  CHECK(std::ranges::count(expected, 1) > 10);
  CHECK(cube::label_by_angle(test::device_for_strips(shape), source, references, 2.2) == expected);
  const std::vector<std::uint8_t> equal = cube::label_by_angle(test::device(), source, references, 0);
  CHECK((equal[7] == 0 && equal[101] == 1 && std::ranges::count(equal, no_class) == 177));
  const std::vector<cube::PixelPlace> six{{1, 0}, {2, 0}, {3, 0}, {3, 0}, {4, 0}, {5, 0}};
  CHECK(cube::label_by_angle(test::device(), source, six, 9) ==
        cube::label_by_angle(test::cpu(), source, six, 9));
  CHECK_ERROR(cube::label_by_angle(test::device(), source, std::vector<cube::PixelPlace>{{0, 5}}, 1),
              "all zero");
  CHECK_ERROR(cube::label_by_angle(test::device(), source, std::vector<cube::PixelPlace>{{20, 0}}, 1),
              "outside");
}

TEST_CASE("clustering finds separate materials, as the CPU does, and stops when spectra run out") {
  const CubeShape shape{45, 31, 19};
  const auto materials = [&](double noise) {
    return make_cube(shape, [=](std::size_t pixel, std::size_t band) {
      return pixel == 3
                 ? NAN
                 : 5000 + 100 * phantom_noise(pixel % 7, band) + noise * phantom_noise(8, pixel * 19 + band);
    });
  };
  const auto check_materials = [](std::vector<std::uint8_t> clusters) {
    CHECK(std::exchange(clusters[3], clusters[10]) == no_class);
    CHECK(std::set(&clusters[0], &clusters[7]).size() == 7);
    CHECK(std::equal(clusters.begin() + 7, clusters.end(), clusters.begin()));
  };
  check_materials(cube::cluster(test::device(), materials(2), 7));
  check_materials(cube::cluster(test::device_for_strips(shape), materials(2), 7));
  check_materials(cube::cluster(test::device(), materials(0), 24));
  // It has no room to pack the spectra.
  const Device tight = test::device_for_strips(shape);
  const DeviceCube held = upload(tight, materials(2));
  check_materials(cube::assign_clusters(tight, held, cube::fit_clusters(tight, held, 7)).read());
  const std::vector<std::uint8_t> clusters = cube::cluster(test::device(), materials(60));
  CHECK(std::set(clusters.begin(), clusters.end()).size() == 25);
  CHECK(clusters == cube::cluster(test::cpu(), materials(60)));
  const Cube wide = make_cube({23, 29, 75}, [](std::size_t pixel, std::size_t band) {
    return pixel == 3 ? NAN : phantom_noise(pixel % 3, band) + phantom_noise(8, pixel * 75 + band);
  });
  CHECK(cube::cluster(test::device(), wide, 6) == cube::cluster(test::cpu(), wide, 6));

  std::vector<std::uint8_t> classes{2, 1, 2, no_class, 3, 0};
  cube::vote_in_clusters(classes, std::vector<std::uint8_t>{4, 4, 4, 4, 9, 9});
  CHECK(classes == std::vector<std::uint8_t>{2, 2, 2, no_class, 0, 0});
}

TEST_SUITE_END();

TEST_CASE("PCA, the filter, angles and clusters hold on every SIMD target" * doctest::test_suite("host")) {
  test::on_each_simd_target([] {
    check_filter(test::cpu());
    for (const std::size_t bands : {3, 16, 26, 63}) check_pca(test::cpu(), {11, 30, bands}, 2, 0.1);
    for (const std::size_t bands : {3, 9, 40}) {
      check_angles(test::cpu(), bands, 6);
      check_splits(test::cpu(), bands);
    }
    CHECK(check_first_component(test::cpu(), {257, 256, 67}, 0.4, 0) >= 2);
  });
}

TEST_CASE("PCA holds for a million pixels" * doctest::test_suite("large")) {
  check_pca(test::device(), {1000, 1000, 12}, 3, 0);
}
