// The steps that let several machines share a job give what one call gives.
#include <cmath>
#include <numeric>

#include "algorithms/cube_fixtures.hpp"
#include "nuclei/plan.hpp"
#include "sclpp/blur.hpp"
#include "sclpp/cube_strips.hpp"
#include "sclpp/device_cache.hpp"
#include "sclpp/nuclei_blocks.hpp"
#include "sclpp/nucleus_labels.hpp"
#include "sclpp/phantom.hpp"
#include "sclpp/tissue_phantom.hpp"
#include "sclpp/volume_labeller.hpp"

using namespace sclpp;
using namespace test;

namespace {

template <class T>
std::vector<T> cut(const std::vector<T>& values, const BlockPlace& place, const Shape& shape) {
  std::vector<T> part;
  for (std::size_t row = 0; row < shape[1] * shape[2]; ++row) {
    const std::size_t line =
        (place.origin[2] + row / shape[1]) * place.shape[1] + place.origin[1] + row % shape[1];
    const auto first = values.begin() + line * place.shape[0] + place.origin[0];
    part.insert(part.end(), first, first + shape[0]);
  }
  return part;
}

Cube lines_of(const Cube& cube, std::size_t first, std::size_t end) {
  return Cube::in_memory({end - first, cube.shape.samples, cube.shape.bands}, cube.read(first, end - first));
}

}  // namespace

TEST_SUITE_BEGIN("blocks");

TEST_CASE("a cache opens a device once, and calls no driver for a short job") {
  DeviceCache cache({.threads = 1});
  CHECK(&cache.open("cpu").backend() == &cache.best_for({.cpu_core_seconds = 0.4}).backend());
  CHECK(cache.open("cpu").threads() == 1);
  CHECK_THROWS_AS(cache.open("gpu"), Error);
  CHECK(!cache.has_called_drivers());
  cache.best_for({.cpu_core_seconds = 0.4});
  CHECK(cache.has_called_drivers());
  CHECK(cache.best_for({}).id() == "cpu");
}

TEST_CASE("training one pair of classes can be stopped between its steps") {
  std::vector<float> values(900);
  std::vector<std::uint8_t> classes(300);
  for (std::size_t cell = 0; cell < values.size(); ++cell)
    values[cell] = static_cast<float>(phantom_noise(0, cell));
  for (std::size_t row = 0; row < classes.size(); ++row) classes[row] = row % 2;
  for (const Method method : {Method::ecoc, Method::svm}) {
    std::vector<double> told;
    const Progress stop_at_third = [&](double done) { return told.push_back(done), told.size() < 3; };
    CHECK_THROWS_AS(train_classifier(cpu(), make_set(3, values, classes, 2), {method}, stop_at_third),
                    Cancelled);
    CHECK(told == std::vector<double>(3, 0));
  }
}

TEST_CASE("a block of a scan gets the labels that it has in the whole") {
  const Shape shape = phantom().scan.shape;
  const std::vector<float> values = values_of(phantom().scan);
  const auto block = [&](const Shape& origin, const Shape& size) {
    Volume volume = make_volume(size, cut(values, {shape, origin}, size));
    volume.geometry = phantom().scan.geometry;
    volume.geometry.affine[1][1] *= -1;
    return volume;
  };
  const Census census = [&](const Tally& tally) {
    std::vector<std::size_t> counts = count_in(block({}, {7, shape[1], shape[2]}), {shape, {}}, tally);
    const auto rest =
        count_in(block({7, 0, 0}, {shape[0] - 7, shape[1], shape[2]}), {shape, {7, 0, 0}}, tally);
    std::ranges::transform(counts, rest, counts.begin(), std::plus{});
    return counts;
  };
  const Volume whole = block({}, shape);
  CHECK(census({Tally::Of::survey}) == count_in(whole, {shape}, {Tally::Of::survey}));

  const VolumeModel forest =
      train_volume(cpu(), {&phantom(), 1}, {{}, {}, {}, {.method = Method::forest, .forest = {.trees = 3}}});
  for (const VolumeModel& model : {phantom_model(), forest}) {
    const auto expected = ids_of(classify_volume(cpu(), whole, model, {Intensity::percentile}));
    const Shape size{17, 12, 9};
    const ScanBlock inner{{shape, {9, 5, 3}}, scale_for(model, whole, census, Intensity::percentile)};
    LabelOptions options;
    options.block = inner;
    const auto found = ids_of(classify_volume(device(), block({9, 5, 3}, size), model, options));
    CHECK(cut(found, {size, {1, 1, 1}}, {15, 10, 7}) == cut(expected, {shape, {10, 6, 4}}, {15, 10, 7}));
    CHECK_THROWS_AS(classify_volume(device(), whole, model, options), Error);
  }
}

TEST_CASE("the blocks of a slide hold each of its nuclei once") {
  const Image image = make_tissue_phantom(431, 397);
  const auto slide = slide_of(image);
  const auto crop = [&](const PixelBox& box) {
    return image.crop(box.left, box.top, box.width(), box.height());
  };
  NucleusMethod method = unlevelled_method(slide->description(), {});
  DensityCounts counts{};
  for (const PixelBox& patch : stain_patches(slide->description()))
    std::ranges::transform(counts, count_densities(cpu(), crop(patch), method), counts.begin(), std::plus{});
  method.levels = stain_levels(counts);

  std::vector<Nucleus> nuclei;
  for (const PixelBox& block : {PixelBox{0, 0, 431, 301}, {0, 301, 289, 397}, {289, 301, 431, 397}}) {
    const Image window = crop(window_around(block, slide->description(), method));
    std::ranges::copy(nuclei_of_block(device(), window, block, slide->description(), method),
                      std::back_inserter(nuclei));
  }
  std::ranges::sort(nuclei, comes_before);
  for (std::uint32_t index = 0; index < nuclei.size(); ++index) nuclei[index].id = index + 1;
  REQUIRE(nuclei.size() > 20);
  CHECK(nuclei == find_nuclei(cpu(), *slide));

  std::vector<std::uint32_t> expected(image.width * image.height);
  for (const Nucleus& nucleus : nuclei) {
    for (const PixelRun& run : nucleus.pixels)
      std::fill_n(&expected[run.y * image.width + run.begin], run.end - run.begin, nucleus.id);
  }
  const auto labels_in = [](const Image& labels) {
    return std::vector(labels.row<std::uint32_t>(0), labels.row<std::uint32_t>(labels.height));
  };
  CHECK(labels_in(label_nuclei(device(), *slide).labels) == expected);
  const NucleiOptions within{.region = Region::rectangle(100, 50, 200, 300)};
  const LabelledNuclei on_host = label_nuclei(cpu(), *slide, within);
  const auto resident = label_nuclei(upload(device(), image), within);
  CHECK(resident.first == on_host.nuclei);
  CHECK(labels_in(download(resident.second)) == labels_in(on_host.labels));
  CHECK(labels_in(paint_nuclei(nuclei, {100, 50, 300, 200})) ==
        cut(expected, {{431, 397, 1}, {100, 50, 0}}, {200, 150, 1}));
}

TEST_CASE("an image on a device has the plan of its slide") {
  const Image image = make_tissue_phantom(600, 300);
  for (const Image& part : {image.crop(0, 0, 513, 259), image.crop(40, 50, 7, 201), image.crop(9, 9, 1, 1)}) {
    for (const double microns : {0.25, 1.1}) {
      const NucleusMethod expected = plan_nuclei(*slide_of(part), {.microns_per_pixel = microns});
      const NucleusMethod found = plan_nuclei(upload(device(), part), {.microns_per_pixel = microns});
      CHECK(found.levels.value().threshold == expected.levels.value().threshold);
      CHECK(found.levels.value().pale == expected.levels.value().pale);
      CHECK(found.levels.value().dark == expected.levels.value().dark);
      CHECK(found.white == expected.white);
    }
  }
}

TEST_CASE("a patch counts a quarter of its densities and a ninth of its colours") {
  const Image patch = make_tissue_phantom(100, 100).crop(20, 20, 53, 44);
  const NucleusMethod method = unlevelled_method({}, {});
  const Image density = download(stain_density(blur(upload(cpu(), patch), {method.sizes.blur_sigma})));
  DensityCounts expected{};
  for (std::size_t y = 0; y < patch.height; ++y) {
    for (std::size_t x = 0; x < patch.width; ++x) {
      if (x % 2 == 0 && y % 2 == 0) ++expected[density.row(y)[x]];
      for (std::size_t channel = 0; channel < 3 && x % 3 == 0 && y % 3 == 0; ++channel)
        ++expected[256 * (channel + 1) + patch.row(y)[3 * x + channel]];
    }
  }
  CHECK(count_densities(device(), patch, method) == expected);
}

TEST_CASE("the scatters of strips merge into the cube's") {
  const Cube cube = make_cube({30, 20, 6}, [](std::size_t pixel, std::size_t band) {
    return pixel < 100 ? NAN : 0.01 * static_cast<double>(pixel * band) + phantom_noise(band, pixel);
  });
  std::vector<cube::Scatter> parts;
  for (const std::size_t first : {0, 5, 10, 15, 20, 25})
    parts.push_back(cube::scatter_of(device(), lines_of(cube, first, first + 5)));
  const cube::Pca merged = cube::pca_of(cube::merge(parts), 1);
  const cube::Pca whole = cube::fit_pca(cpu(), cube, 1);
  CHECK(merged.valid_pixels == 500);
  CHECK(largest_gap(merged.mean, whole.mean) < 1e-5);
  CHECK(largest_gap(merged.components, whole.components) < 1e-5);
}

TEST_CASE("a strip is filtered as in the whole cube, however far its neighbours are") {
  const CubeShape shape{90, 16, 1};
  const Cube guide = make_cube(shape, [](std::size_t pixel, std::size_t) {
    const bool is_sparse = pixel / 16 >= 30 && pixel / 16 < 60;
    return is_sparse && pixel % 11 != 0 ? NAN : static_cast<double>(pixel) / 300 + phantom_noise(1, pixel);
  });
  const Cube shares = make_cube(
      {90, 16, 2}, [](std::size_t pixel, std::size_t band) { return phantom_noise(band + 2, pixel); });
  const auto filtered = [&](const cube::FilterOptions& options, std::size_t top, std::size_t bottom) {
    return cube::filter(device(), upload(device(), lines_of(shares, top, bottom)),
                        upload(device(), lines_of(guide, top, bottom)), options)
        .probabilities.values.read();
  };
  for (cube::FilterOptions options : {cube::FilterOptions{.neighbours = 8, .lambda = 0.1},
                                      {.neighbours = 20, .distance = cube::Distance::manhattan},
                                      {.neighbours = 30, .window = 6}}) {
    const std::vector<float> expected = filtered(options, 0, 90);
    options.guide_range = cube::survey_guide(guide, options).range;
    CHECK(cube::survey_guide(lines_of(guide, 0, 10), options).reach < 15);
    for (std::size_t first = 0; first < 90; first += 10) {
      const std::size_t reach =
          std::min<std::size_t>(cube::survey_guide(lines_of(guide, first, first + 10), options).reach, 90);
      const std::size_t top = first - std::min(first, reach);
      const std::vector<float> found = filtered(options, top, std::min<std::size_t>(first + 10 + reach, 90));
      CHECK(largest_gap(cut(found, {{32, 90, 1}, {0, first - top, 0}}, {32, 10, 1}),
                        cut(expected, {{32, 90, 1}, {0, first, 0}}, {32, 10, 1})) < 1e-5);
    }
  }
}

TEST_SUITE_END();
