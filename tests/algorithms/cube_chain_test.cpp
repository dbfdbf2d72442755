#include <cmath>

#include "algorithms/cube_fixtures.hpp"
#include "sclpp/phantom.hpp"

using namespace sclpp;

namespace {

constexpr CubeShape shape{48, 50, 24};
constexpr std::array<std::int64_t, 4> ids{1, 2, 7, 300};

std::size_t quadrant(std::size_t pixel) {
  return pixel / shape.samples / 24 * 2 + pixel % shape.samples / 25;
}

/// Four noisy materials, a quadrant each, under a lamp of this brightness. Pixel 77 is invalid.
LabelledCube scene(double lamp, std::uint64_t seed) {
  LabelledCube labelled;
  labelled.raw.cube = test::make_cube(shape, [=](std::size_t pixel, std::size_t band) {
    const double reflectance =
        0.5 + 0.03 * phantom_noise(quadrant(pixel), band) + 0.05 * phantom_noise(seed + 9, pixel * 24 + band);
    return pixel == 77 ? NAN : lamp * reflectance;
  });
  for (std::size_t band = 0; band < shape.bands; ++band)
    labelled.raw.cube.wavelengths.push_back(400.0 + 10.0 * band);
  labelled.raw.white = test::make_cube({2, shape.samples, shape.bands}, [=](auto, auto) { return lamp; });
  for (std::size_t pixel = 0; pixel < shape.pixels(); ++pixel)
    labelled.ids.push_back(pixel % 3 == 2 ? ids[quadrant(pixel)] : 0);
  return labelled;
}

CubeTrainOptions small_forest() {
  CubeTrainOptions options{.preparation = {.bands = 12}};
  options.classifier.method = Method::forest;
  options.classifier.forest.trees = 12;
  return options;
}

const CubeModel& model() {
  static const CubeModel trained =
      train_cube(test::cpu(), std::vector{scene(100, 1), scene(3000, 2)}, small_forest());
  return trained;
}

double accuracy_of(const CubeLabels& labels) {
  std::vector<std::uint8_t> truth(shape.pixels());
  for (std::size_t pixel = 0; pixel < truth.size(); ++pixel)
    truth[pixel] = pixel == 77 ? no_class : quadrant(pixel);
  CHECK(labels.classes[77] == no_class);
  return test::share_equal(labels.classes, truth);
}

}  // namespace

TEST_SUITE_BEGIN("device");

TEST_CASE("the chain equals its stages, the CPU's result, and its result in strips") {
  const Device& device = test::device();
  const cube::RawCube raw = scene(700, 3).raw;
  const CubeLabels labels = classify_cube(device, raw, model(), {.probabilities = true});

  const Cube prepared = cube::prepare(device, raw, model().preparation);
  const Samples samples{shape.pixels(), 12, prepared.read(0, shape.lines)};
  const Prediction prediction = Predictor(device, model().classifier).predict(samples, true);
  const DeviceCube on_device = upload(device, prepared);
  const cube::Filtered staged =
      cube::filter(device, {{shape.lines, shape.samples, 4}, {device, prediction.probabilities}},
                   cube::project(device, on_device, cube::fit_pca(device, on_device, 1)));
  CHECK(test::largest_gap(labels.probabilities, staged.probabilities.values.read()) < 1e-6);
  CHECK(labels.classes == classify_cube(test::cpu(), raw, model()).classes);
  CHECK(labels.classes == classify_cube(test::device_for_strips(shape), raw, model()).classes);

  CubeLabels plain = classify_cube(device, raw, model(), {.filter = {.neighbours = 0}});
  CHECK(accuracy_of(plain) < 0.92);
  CHECK(accuracy_of(labels) > 0.97);
  plain.classes[77] = prediction.classes[77];
  CHECK(plain.classes == prediction.classes);
}

TEST_CASE("a cube's level is the same in strips, and one in other units is refused") {
  const auto uncalibrated = [](double lamp) {
    LabelledCube labelled = scene(lamp, 1);
    labelled.raw.white.reset();
    return labelled;
  };
  const Device in_strips = test::device_for_strips(shape);
  const LabelledCube training = uncalibrated(100);
  const CubeModel trained = train_cube(in_strips, std::vector{training}, small_forest());
  REQUIRE(trained.levels.size() == 1);
  CHECK(trained.levels[0] == level_of(training.raw.cube));
  std::vector<float> values = test::values_of(training.raw.cube);
  std::erase_if(values, [](float value) { return std::isnan(value); });
  std::ranges::sort(values);
  CHECK(trained.levels[0][0] == doctest::Approx(values[values.size() / 2]).epsilon(0.02));
  CHECK(trained.levels[0][1] == doctest::Approx(values.back()).epsilon(0.1));

  const double brightest_lamp = 100 * 6 * trained.levels[0][1] / trained.levels[0][0];
  CHECK_NOTHROW(classify_cube(in_strips, uncalibrated(0.99 * brightest_lamp).raw, trained));
  CHECK_THROWS_WITH(classify_cube(in_strips, uncalibrated(1.01 * brightest_lamp).raw, trained),
                    doctest::Contains("units"));
  CHECK_THROWS_WITH(classify_cube(test::device(), uncalibrated(3).raw, trained), doctest::Contains("units"));
}

TEST_CASE("the chain equals its stages on a cube whose guide is found by iteration") {
  const CubeShape large{260, 255, 64};
  LabelledCube labelled;
  labelled.raw.cube = test::make_cube(large, [](std::size_t pixel, std::size_t band) {
    const double light = 1 + 0.2 * std::sin(0.01 * static_cast<double>(pixel));
    return pixel == 77 ? NAN
                       : light + 0.02 * phantom_noise(pixel / 40 % 3, band) +
                             0.1 * phantom_noise(9, pixel * 64 + band);
  });
  for (std::size_t pixel = 0; pixel < large.pixels(); ++pixel)
    labelled.ids.push_back(pixel < 240 ? 1 + pixel / 40 % 3 : 0);
  CubeTrainOptions options;
  options.classifier.method = Method::svm;
  const CubeModel machine = train_cube(test::cpu(), {&labelled, 1}, options);

  const Device& device = test::device();
  const DeviceCube resident = upload(device, labelled.raw.cube);
  const DeviceCube plain = CubeClassifier(device, machine, {.neighbours = 0})(resident).probabilities;
  const cube::Filtered chained = CubeClassifier(device, machine)(resident);
  CHECK(chained.probabilities.values.read() ==
        cube::filter(device, plain, cube::first_component(device, resident)).probabilities.values.read());
  const DeviceCube exact = cube::project(device, resident, cube::fit_pca(device, resident, 1));
  CHECK(test::share_equal(chained.classes.read(), cube::filter(device, plain, exact).classes.read()) >=
        0.9999);
}

TEST_CASE("a stream gives each frame's own labels, in order") {
  const CubeOptions options{.probabilities = true, .vote_clusters = 5};
  CubeStream stream(test::device(), scene(700, 0).raw, model(), options);
  CHECK_ERROR(stream.pop(), "no frame");
  stream.push(test::values_of(scene(700, 0).raw.cube));
  for (std::uint64_t frame = 0; frame < 3; ++frame) {
    stream.push(test::values_of(scene(700, frame + 1).raw.cube));
    CHECK_ERROR(stream.push({}), "pop one first");
    const CubeLabels expected = classify_cube(test::device(), scene(700, frame).raw, model(), options);
    const CubeLabels& labels = stream.pop();
    CHECK(labels.classes == expected.classes);
    CHECK(labels.probabilities == expected.probabilities);
  }
  CHECK_ERROR(stream.push({}), "57600 values, not 0");
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("host");

TEST_CASE("a cube model keeps its ids, and four classes get the surgical palette") {
  REQUIRE(model().classes.size() == 4);
  CHECK(model().classes[1].colour == Colour{255, 0, 0});
  CHECK(model().classes[3] == ClassInfo{300, "300", {0, 0, 0}});
}

TEST_CASE("leaving a cube out scores its valid labelled pixels, with and without the filter") {
  const CubeEvaluation evaluation =
      evaluate_cube(test::cpu(), std::vector{scene(100, 1), scene(3000, 2)},
                    {.scheme = Protocol::Scheme::groups, .groups = {"a", "b"}}, small_forest());
  CHECK(evaluation.unfiltered.rounds[1].confusion.total() == 799);
  CHECK(evaluation.filtered.rounds[1].trained_on == 799);
  CHECK(evaluation.unfiltered.pooled().accuracy() < 0.92);
  CHECK(evaluation.filtered.pooled().accuracy() > 0.97);
}

TEST_CASE("cubes and references must agree in their bands, whichever comes first") {
  std::vector<LabelledCube> cubes{scene(1, 1), scene(1, 2), scene(1, 3)};
  cubes[0].raw.cube.wavelengths.clear();
  cubes[2].raw.cube.wavelengths[0] = 900;
  CHECK_ERROR(train_cube(test::cpu(), cubes, small_forest()), "900 nm in the cube");
  cubes[1].raw.cube.bad_bands = {0};
  cubes[2] = scene(1, 3);
  cubes[2].raw.cube.bad_bands = {24};
  CHECK_ERROR(train_cube(test::cpu(), cubes, small_forest()), "indices 24, but the model 0");

  cube::RawCube raw = scene(1, 1).raw;
  raw.dark = scene(9, 1).raw.white;
  CHECK_ERROR(cube::prepare(test::cpu(), raw, {}), "swapped");
  raw.dark = raw.cube;
  raw.cube.wavelengths[1] = 900;
  CHECK_ERROR(cube::prepare(test::cpu(), raw, {}), "band 2 is at 410 nm in a reference");
}

TEST_CASE("a cube that does not fit the model is refused, showing both") {
  cube::RawCube raw = scene(1, 1).raw;
  raw.cube.wavelengths[3] += 0.4;
  CHECK(accuracy_of(classify_cube(test::cpu(), raw, model())) > 0.97);
  raw.cube.wavelengths[3] += 5;
  CHECK_ERROR(classify_cube(test::cpu(), raw, model()),
              "band 4 is at 435.4 nm in the cube and at 430 nm in the model");
  CHECK_ERROR(classify_cube(test::cpu(), {test::make_cube({2, 2, 5}, std::plus{})}, model()),
              "the cube has 5 bands, but the model has 24 bands from 400 to 630 nm");
  CHECK_ERROR(classify_cube(test::cpu(), {scene(1, 1).raw.cube}, model()),
              "a white reference alone, but the cube comes with no reference");
}

TEST_SUITE_END();
