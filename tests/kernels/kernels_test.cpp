// The smallest jobs that launch every kernel, each compared with the CPU. They are few enough for an
// interpreter: scripts/check-kernels runs them under Oclgrind and compute-sanitizer.
#include <cstring>
#include <random>

#include "algorithms/cube_fixtures.hpp"
#include "kernels/launch_record.hpp"
#include "sclpp/blur.hpp"
#include "sclpp/colon_phantom.hpp"
#include "sclpp/passes/cube.hpp"
#include "sclpp/passes/excerpts.hpp"
#include "sclpp/phantom.hpp"
#include "sclpp/resident.hpp"
#include "sclpp/tissue.hpp"
#include "sclpp/tissue_phantom.hpp"
#include "sclpp/volume_labeller.hpp"

using namespace sclpp;
using test::cpu;
using test::recorded_device;

namespace {

template <class Job>
bool same_on_both(const Job& job) {
  return job(recorded_device()) == job(cpu());
}

template <class Job>
double gap_between_both(const Job& job) {
  return test::largest_gap(job(recorded_device()), job(cpu()));
}

std::vector<std::uint8_t> bytes_of(const RawArray& array) {
  return Array<std::uint8_t>(array).read();
}

Image noise(const ImageLayout& layout) {
  const std::shared_ptr<void> pixels = allocate_host_bytes(layout.bytes());
  visit_type(layout.type, [&]<class T>(T) {
    std::mt19937 random(1);
    std::generate_n(static_cast<T*>(pixels.get()), layout.bytes() / sizeof(T),
                    [&] { return static_cast<T>(random() % 256); });
  });
  return {layout, pixels};
}

void check_blur(const ImageLayout& layout, std::optional<double> sigma) {
  INFO(layout.width, " pixels of ", size_of(layout.type), " bytes, sigma ", sigma.value_or(0));
  CHECK(same_on_both(
      [&](const Device& device) { return bytes_of(blur(upload(device, noise(layout)), {sigma}).pixels); }));
}

/// The class shows in the first feature, and some values are missing.
TrainingSet random_set(std::size_t rows, std::size_t features, std::size_t classes) {
  std::mt19937 random(2);
  std::vector<std::uint8_t> labels(rows);
  std::vector<float> values(rows * features);
  for (float& value : values) value = random() % 50 == 0 ? NAN : static_cast<float>(random() % 1500) / 1000;
  for (std::size_t row = 0; row < rows; ++row) {
    labels[row] = row % classes;
    values[row * features] += static_cast<float>(labels[row]);
  }
  return test::make_set(features, values, labels, classes);
}

double prediction_gap(const Classifier& model, const Samples& samples) {
  return gap_between_both([&](const Device& device) {
    const Array<float> values(device, std::span(samples.values.get(), samples.rows * samples.features));
    const std::size_t classes = std::visit([](const auto& method) { return method.classes; }, model);
    const Array<float> shares(device, samples.rows * classes);
    ResidentPredictor(device, model).predict(values, {device, samples.rows}, shares);
    return shares.read();
  });
}

template <class Voxel>
void check_labels(const Volume& scan, const VolumeModel& model) {
  std::vector<Voxel> voxels;
  for (const float value : test::values_of(scan)) voxels.push_back(static_cast<Voxel>((value + 1200) / 24));
  CHECK(same_on_both([&](const Device& device) {
    return test::ids_of(classify_volume(device, test::make_volume(scan.shape, voxels), model));
  }));
}

}  // namespace

TEST_SUITE_BEGIN("kernels");

TEST_CASE("blur") {
  for (const std::size_t width : {48, 50}) check_blur(ImageLayout::packed(width, 6, 3), {});
  check_blur(ImageLayout::packed(175, 17, 3), 0.3);
  for (const ElementType type : {ElementType::u8, ElementType::u16, ElementType::f32}) {
    check_blur(ImageLayout::packed(8, 3, 4, type), 0.3);
    for (const double sigma : {1, 2, 3, 4, 5, 6}) {
      if (type == ElementType::u8 || sigma <= 4) check_blur(ImageLayout::packed(21, 9, 1, type), sigma);
    }
  }
}

TEST_CASE("masks") {
  const Image image = noise(ImageLayout::packed(70, 20, 1));
  CHECK(same_on_both([&](const Device& device) {
    const Mask mask = mask_above(upload(device, image), 110);
    return std::array{bytes_of(image_of(fill_holes(mask, 5)).pixels),
                      bytes_of(distance_transform(mask, 40).pixels),
                      bytes_of(connected_components(mask).labels.pixels)};
  }));
}

TEST_CASE("nuclei") {
  const Image image = make_tissue_phantom(100, 100).crop(20, 20, 53, 45);
  const NucleiOptions options{.microns_per_pixel = 0.5};
  CHECK(!find_nuclei(cpu(), *slide_of(image), options).empty());
  CHECK(same_on_both(
      [&](const Device& device) { return find_nuclei(device, *slide_of(upload(device, image)), options); }));
  CHECK(same_on_both(
      [&](const Device& device) { return bytes_of(segment_nuclei(upload(device, image), options).sums); }));
  CHECK(same_on_both([](const Device& device) {
    return bytes_of(rgb_to_hsv(upload(device, noise(ImageLayout::packed(7, 5, 3)))).pixels);
  }));
}

TEST_CASE("tissue") {
  const auto slide = slide_of(make_colon_phantom(86, 142, 2).image);
  const Tissue expected = find_tissue(cpu(), *slide);
  CHECK(!expected.glands.empty());
  CHECK(!expected.surface.empty());
  CHECK((find_tissue(recorded_device(), *slide) == expected));
}

TEST_CASE("forests") {
  const auto check_growth = [](const TrainingSet& set, const forest::Options& options) {
    CHECK(same_on_both([&](const Device& device) { return forest::train(device, set, options); }));
  };
  const TrainingSet set = random_set(460, 4, 3);
  check_growth(set, {.trees = 1, .depth = 6});
  check_growth(set, {.trees = 1, .mtry = 1, .depth = 5, .exact = true});
  check_growth(random_set(3400, 2, 2), {.trees = 1, .depth = 1});
  // Histograms of so many classes fit in no local memory.
  check_growth(random_set(460, 1, 50), {.trees = 1, .depth = 1});

  const TrainingSet few = random_set(40, 4, 3);
  const forest::Options options{.trees = 3};
  check_growth(few, options);
  const forest::Model model = forest::train(cpu(), few, options);
  CHECK(same_on_both([&](const Device& device) {
    const forest::OutOfBag found = forest::out_of_bag(device, model, few, options, 0, true);
    return std::pair(found.error, found.permutation_importance);
  }));
  // Nor does such a row.
  const TrainingSet wide = random_set(6, 9300, 2);
  CHECK(prediction_gap(forest::train(cpu(), wide, options), wide.samples) < 1e-6);
}

TEST_CASE("ECOC on rows") {
  const TrainingSet set = random_set(30, 3, 10);
  CHECK(prediction_gap(train_classifier(cpu(), set, {.ecoc = {.stumps = 3}}), set.samples) < 1e-6);
}

TEST_CASE("SVM") {
  const std::vector<std::array<std::size_t, 2>> shapes{{3, 35}, {4, 12}, {5, 3},  {9, 2},
                                                       {11, 1}, {16, 1}, {17, 1}, {33, 1}};
  for (const auto& shape : shapes) {
    CAPTURE(shape[0]);
    const TrainingSet set = random_set(140, shape[1], shape[0]);
    const Samples samples{shape[0] < 6 ? set.samples.rows : 9, shape[1], set.samples.values};
    svm::Model model = svm::train(set);
    CHECK(prediction_gap(model, samples) < 1e-4);
    if (shape[0] != 3 && shape[0] != 17) continue;
    for (std::size_t own = 0; own < model.classes; ++own) model.vote_order.push_back(own);
    CHECK(prediction_gap(model, samples) < 1e-4);
  }
}

TEST_CASE("volumes") {
  const LabelledScan phantom = make_phantom({.shape = {18, 17, 17}, .classes = 4});
  const Volume small = make_phantom({.shape = {7, 5, 3}, .classes = 4}).scan;
  VolumeTrainOptions options{.sample = 0.2, .unlabelled = {}, .intensity = Intensity::percentile};
  options.classifier.forest.trees = 2;
  for (const Method method : {Method::forest, Method::ecoc}) {
    options.classifier.method = method;
    const VolumeModel model = train_volume(cpu(), {&phantom, 1}, options);
    check_labels<std::uint8_t>(small, model);
    check_labels<std::int8_t>(small, model);
    check_labels<std::uint16_t>(small, model);
    check_labels<std::int16_t>(small, model);
    check_labels<float>(small, model);
    if (method != Method::ecoc) continue;
    CHECK(gap_between_both([&](const Device& device) {
            return VolumeLabeller(device, phantom.scan, model).render({9, 7}).rgba;
          }) <= 2);
  }
}

TEST_CASE("excerpts of voxels") {
  for (const ElementType type : {ElementType::u8, ElementType::i16, ElementType::f32}) {
    const Image values = noise(ImageLayout::packed(75, 1, 1, type));
    CHECK(same_on_both([&](const Device& device) {
      const RawArray voxels = RawArray::mirror(device, values.pixels, values.bytes());
      return std::pair(bytes_of(passes::survey_voxels(device, voxels, type, 75, 9)),
                       passes::count_voxels(device, voxels, type, 75, {}));
    }));
  }
}

TEST_CASE("cubes") {
  for (const CubeShape& shape : {CubeShape{17, 16, 3}, CubeShape{3, 5, 27}, CubeShape{3, 5, 36}}) {
    CAPTURE(shape.bands);
    std::mt19937 random(3);
    const Cube raw = test::make_cube(shape, [&](std::size_t pixel, std::size_t band) {
      const double peak = band % 3 == pixel % 3 ? 2.0 + static_cast<double>(pixel % 3) : 1;
      return pixel == 9 ? NAN : peak + static_cast<double>(random() % 100) / 2000;
    });
    const Cube white = test::make_cube({1, shape.samples, shape.bands}, [](auto, auto) { return 5; });
    CHECK(gap_between_both([&](const Device& device) {
            return test::values_of(cube::prepare(device, {raw, white}, {.smooth = 3, .normalise = true}));
          }) < 1e-5);
    for (const std::size_t components : {1, 2}) {
      CHECK(gap_between_both([&](const Device& device) {
              return test::values_of(cube::project(device, raw, cube::fit_pca(device, raw, components)));
            }) < 1e-3);
    }
    const std::vector<cube::PixelPlace> references{{0, 0}, {0, 1}};
    CHECK(same_on_both([&](const Device& device) {
      const DeviceCube held = upload(device, raw);
      return std::pair(cube::label_by_angle(device, raw, references, 10),
                       cube::assign_clusters(device, held, cube::fit_clusters(device, held, 3)).read());
    }));
  }
}

TEST_CASE("angles of spectra that a group cannot hold") {
  const Cube raw = test::make_cube({1, 9, 1604}, [](auto pixel, auto band) { return band % (2 + pixel); });
  const std::vector<cube::PixelPlace> references{{0, 0}, {0, 1}, {0, 2}, {0, 3}, {0, 8}};
  CHECK(same_on_both([&](const Device& device) { return cube::label_by_angle(device, raw, references, 1); }));
}

TEST_CASE("sums over a cube, with several tiles to a group") {
  for (const CubeShape& shape : {CubeShape{test::compute_units(), 1800, 20}, CubeShape{3, 5, 19}}) {
    const Cube raw = test::make_cube(shape, [](std::size_t pixel, std::size_t band) {
      return pixel % 99 == 9 ? NAN : static_cast<double>(pixel % 5 + pixel * band % 3);
    });
    CHECK(gap_between_both([&](const Device& device) { return cube::fit_pca(device, raw, 1).components; }) <
          1e-4);
    // Only a large cube would reach this pass through cube::first_component(). Its sums are exact here.
    CHECK(same_on_both([&](const Device& device) {
      const Array<float> values = upload(device, raw).values;
      const passes::Spectra spectra{values, static_cast<std::uint32_t>(shape.pixels()),
                                    static_cast<std::uint32_t>(shape.bands)};
      const Array<float> basis(device, std::vector<float>(2 * shape.bands + 1, 1));
      return passes::project_and_sum(device, spectra, 1, basis, {device, shape.pixels()}, {});
    }));
  }
}

TEST_CASE("the nearest-neighbours filter") {
  for (const std::size_t classes : {4, 5}) {
    std::mt19937 random(4);
    const auto draw = [&] { return static_cast<double>(random() % 1000) / 1024; };
    const Cube shares = test::make_cube({8, 9, classes}, [&](auto, auto) { return draw(); });
    const Cube guide =
        test::make_cube({8, 9, 1}, [&](std::size_t at, auto) { return at == 9 ? NAN : draw(); });
    const cube::FilterOptions options{.neighbours = classes == 4 ? 40U : 6U};
    CHECK(gap_between_both([&](const Device& device) {
            return cube::filter(device, upload(device, shares), upload(device, guide), options)
                .probabilities.values.read();
          }) < 1e-5);
  }
}

TEST_CASE("the cases above launch every kernel") {
  CHECK(test::kernels_not_launched() == "");
}

TEST_SUITE_END();
