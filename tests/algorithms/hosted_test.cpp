// Each algorithm on a host program's queue and memory, against its form for host memory on the CPU.
#include "algorithms/cube_fixtures.hpp"
#include "algorithms/host_program.hpp"
#include "sclpp/blur.hpp"
#include "sclpp/resident.hpp"
#include "sclpp/tissue_phantom.hpp"
#include "sclpp/volume_labeller.hpp"

using namespace sclpp;
using Bytes = std::vector<std::uint8_t>;

namespace {

struct Hosted {
  std::unique_ptr<test::HostProgram> host = test::start_host_program();
  Device device = host->device();

  /// Runs `work` once to build its kernels, and again while the host's queue stands still: it would never
  /// return if it waited.
  void without_waiting(const std::function<void()>& work) const {
    work();
    device.finish();
    host->hold_up();
    work();
    host->let_go();
  }

  [[nodiscard]] DeviceImage lend(const Image& image, std::size_t skew) const {
    return {device, image, host->lend(image.pixels.get(), image.bytes(), skew)};
  }
};

Bytes bytes_of(const void* memory, std::size_t count) {
  const auto* first = static_cast<const std::uint8_t*>(memory);
  return {first, first + count};
}

Bytes bytes_of(const RawArray& array) {
  return bytes_of(array.on_host().get(), array.bytes());
}

std::vector<float> noise(std::size_t count) {
  std::mt19937 random(1);
  std::vector<float> values(count);
  for (float& value : values) value = std::generate_canonical<float, 24>(random);
  return values;
}

}  // namespace

TEST_SUITE_BEGIN("hosted");

TEST_CASE_FIXTURE(Hosted, "a blur reads and writes the host's images at any address") {
  const std::vector<float> pixels = noise(std::size_t{67} * 19 * 3);
  for (const auto& [type, sigma] : {std::pair<ElementType, std::optional<double>>{ElementType::u8, {}},
                                    {ElementType::u8, 1},
                                    {ElementType::u8, 7},
                                    {ElementType::u16, 1}}) {
    for (const std::size_t width : {64, 67}) {
      const Image image(ImageLayout::packed(width, 19, 3, type), borrow(pixels.data()));
      const Image expected = blur(test::cpu(), image, {sigma});
      // The last skew puts the image's end against the fence.
      for (const std::size_t skew :
           {std::size_t{0}, size_of(type), 6 * size_of(type), 64 - image.bytes() % 64}) {
        CAPTURE(skew);
        const DeviceImage source = lend(image, skew);
        const DeviceImage result = lend(image, skew);
        const BlurOptions options{sigma};
        without_waiting([&] { blur(source, result, options); });
        CHECK(bytes_of(result.pixels) == bytes_of(expected.pixels.get(), expected.bytes()));
      }
    }
  }
}

TEST_CASE_FIXTURE(Hosted, "a resident scan is labelled and drawn into the host's memory") {
  const Volume& stored = test::phantom().scan;
  const std::size_t voxels = voxel_count(stored.shape);
  std::vector<float> floats = test::values_of(stored);
  floats[5] = NAN;
  floats[6] = -INFINITY;
  const View view{.width = 41, .height = 33};
  for (const ElementType type : {ElementType::i16, ElementType::f32, ElementType::i8}) {
    Volume scan = stored;
    scan.type = type;
    if (type == ElementType::f32) scan.voxels = borrow(floats.data());
    scan.modality = type == ElementType::f32 ? Modality::ct : Modality::unknown;
    const RawArray resident =
        host->lend(scan.voxels.get(), voxels * size_of(type), 64 - voxels * size_of(type) % 64);
    Volume like = scan;
    like.voxels = nullptr;
    for (const auto intensity : {std::optional(Intensity::percentile), std::optional<Intensity>()}) {
      if (!intensity && type == ElementType::i8) continue;
      VolumeLabeller expected(test::cpu(), scan, test::phantom_model(), {intensity});
      VolumeLabeller labeller(device, like, resident, test::phantom_model(), {intensity});
      const Array<std::uint8_t> labels = host->lend(Bytes(voxels), 64 - voxels % 64);
      const DeviceImage picture(device, ImageLayout::packed(41, 33, 4),
                                host->lend(Bytes(std::size_t{41} * 33 * 4), 4));
      labeller.keep_labels_in(labels);
      without_waiting([&] {
        labeller.label();
        labeller.render(view, picture);
      });
      CHECK(labels.read() == bytes_of(expected.labels().indices.get(), voxels));
      CHECK(test::ids_of(labeller.labels()) == test::ids_of(expected.labels()));
      CHECK(bytes_of(picture.pixels) == labeller.render(view).rgba);
      CHECK(test::share_equal(bytes_of(picture.pixels), expected.render(view).rgba) > 0.97);
    }
  }
}

TEST_CASE_FIXTURE(Hosted, "a streamed scan's labels reach the host's array too") {
  const Volume& scan = test::phantom().scan;
  const Device small = test::open_device({.memory_limit = 60000});
  VolumeLabeller labeller(small, scan, test::phantom_model());
  const RawArray labels(small, voxel_count(scan.shape));
  labeller.keep_labels_in(labels);
  labeller.label();
  CHECK(bytes_of(labels) ==
        bytes_of(classify_volume(test::cpu(), scan, test::phantom_model()).indices.get(), labels.bytes()));
}

TEST_CASE_FIXTURE(Hosted, "resident rows get each method's classes and probabilities") {
  constexpr std::size_t rows = 301;
  const std::vector<float> values = noise(rows * 12);
  Bytes truth(rows);
  for (std::size_t row = 0; row < rows; ++row) truth[row] = static_cast<std::uint8_t>(values[row * 12] * 3);
  const TrainingSet set = test::make_set(12, values, truth, 3);
  for (const Method method : {Method::ecoc, Method::forest, Method::svm}) {
    const Classifier model = train_classifier(test::cpu(), set, {.method = method, .forest = {.trees = 8}});
    const Prediction expected = Predictor(test::cpu(), model).predict(set.samples, true);
    const ResidentPredictor predictor(device, model);
    for (const std::size_t skew : {std::size_t{4}, 64 - rows * 48 % 64}) {
      const Array<float> resident = host->lend(values, skew);
      const Array<std::uint8_t> classes = host->lend(Bytes(rows), 64 - rows % 64);
      const Array<float> probabilities = host->lend(std::vector<float>(rows * 3));
      without_waiting([&] { predictor.predict(resident, classes, probabilities); });
      CHECK(classes.read() == expected.classes);
      CHECK(test::largest_gap(probabilities.read(), expected.probabilities) < 1e-4);
      CHECK_ERROR(predictor.predict(probabilities, classes), "903 values are not 301 rows of the model's 12");
      CHECK_ERROR(predictor.predict(resident, classes, resident), "3612 probabilities are not 301 rows");
    }
  }
}

TEST_CASE_FIXTURE(Hosted, "the cube stages take a resident cube at any address") {
  for (const std::size_t bands : {16, 13}) {
    const CubeShape shape{9, 11, bands};
    const std::vector<float> values = noise(shape.values());
    const Cube cube = Cube::in_memory(shape, borrow(values.data()));
    const DeviceCube plain = upload(test::cpu(), cube);
    const cube::Pca pca = cube::fit_pca(test::cpu(), plain, 2);
    const std::span spectra(values.data(), 2 * bands);
    const cube::ClusterTree tree = cube::fit_clusters(test::cpu(), plain, 3);
    const DeviceCube plain_guide{{9, 11, 1}, {test::cpu(), noise(shape.pixels())}};
    const DeviceCube guide{plain_guide.shape, host->lend(noise(shape.pixels()))};
    const cube::Preparation preparation{.smooth = 3, .normalise = true};
    const cube::Preparer preparer(device, {cube}, preparation);
    for (const std::size_t skew : {std::size_t{4}, 64 - shape.values() * 4 % 64}) {
      const DeviceCube resident{shape, host->lend(values, skew)};
      CHECK(test::largest_gap(cube::fit_pca(device, resident, 2).variances, pca.variances) < 1e-5);
      CHECK(test::largest_gap(cube::first_component(device, resident).values.read(),
                              cube::first_component(test::cpu(), plain).values.read()) < 1e-2);
      DeviceCube projected;
      DeviceCube prepared;
      cube::Angles angles;
      cube::Filtered filtered;
      Array<std::uint8_t> clusters;
      without_waiting([&] {
        projected = cube::project(device, resident, pca);
        prepared = preparer(resident);
        angles = cube::spectral_angles(device, resident, spectra);
        filtered = cube::filter(device, resident, guide);
        clusters = cube::assign_clusters(device, resident, tree);
      });
      CHECK(clusters.read() == cube::assign_clusters(test::cpu(), plain, tree).read());
      CHECK(filtered.classes.read() == cube::filter(test::cpu(), plain, plain_guide).classes.read());
      CHECK(test::largest_gap(projected.values.read(), cube::project(test::cpu(), plain, pca).values.read()) <
            1e-5);
      CHECK(test::largest_gap(prepared.values.read(),
                              test::values_of(cube::prepare(test::cpu(), {cube}, preparation))) < 1e-5);
      CHECK(angles.nearest.read() == cube::spectral_angles(test::cpu(), plain, spectra).nearest.read());
    }
  }
}

TEST_CASE_FIXTURE(Hosted, "a resident image has the nuclei of the same image on the host") {
  const Image image = make_tissue_phantom(320, 280).crop(0, 0, 301, 280);
  const DeviceImage resident = lend(image, 64 - image.bytes() % 64);
  const std::vector<Nucleus> expected = find_nuclei(test::cpu(), *slide_of(image));
  REQUIRE(expected.size() > 5);
  const Segmentation found = segment_nuclei(resident, NucleiOptions{});
  const std::vector<std::uint32_t> labels = Array<std::uint32_t>(found.labels.pixels).read();
  CHECK(found.sums.size() == expected.size());
  for (const Nucleus& nucleus : expected) {
    const auto pixels = std::ranges::count(labels, labels[nucleus.peak_y * image.width + nucleus.peak_x]);
    CHECK(static_cast<double>(pixels) / 16 == doctest::Approx(nucleus.area));
  }
  CHECK(find_nuclei(device, *slide_of(resident)) == expected);
}

TEST_CASE_FIXTURE(Hosted, "an array's owner lives until the device is done with it") {
  const Bytes sevens(64, 7);
  auto owner = std::make_shared<int>();
  const std::weak_ptr<int> watched = owner;
  RawArray array = host->lend(sevens.data(), 64, 0, std::exchange(owner, nullptr));
  array.set_to_zero();
  device.finish();
  CHECK_FALSE(watched.expired());
  host->hold_up();
  array.set_to_zero();
  array = {};
  CHECK(watched.expired() == (device.description().api == Api::cpu));
  host->let_go();
  device.finish();
  CHECK(watched.expired());
}

TEST_CASE_FIXTURE(Hosted, "the handle of our own array gives the same memory") {
  const Array<int> own(device, std::vector{1, 2, 3});
  const bool is_opencl = device.description().api == Api::opencl;
  const Array<int> again(is_opencl ? adopt_opencl_buffer(device, opencl_buffer_of(device, own))
                                   : adopt_pointer(device, pointer_of(device, own), own.bytes()));
  again.write(std::vector{9}, 1);
  CHECK(own.read() == std::vector{1, 9, 3});
  if (is_opencl) CHECK(adopt_opencl_queue(opencl_queue_of(device)).id() == device.id());
}

TEST_CASE_FIXTURE(Hosted, "a blur refuses a result that shares its source's memory") {
  const RawArray own(device, 128);
  const auto image_at = [&](std::size_t offset) -> DeviceImage {
    return {device, ImageLayout::packed(8, 8, 1),
            device.description().api == Api::opencl
                ? adopt_opencl_buffer(device, opencl_buffer_of(device, own))
                : adopt_pointer(device, static_cast<char*>(pointer_of(device, own)) + offset, 64)};
  };
  CHECK_ERROR(blur(image_at(0), image_at(63)), "in place");
  CHECK_ERROR(blur(image_at(63), image_at(0)), "in place");
}

TEST_CASE_FIXTURE(Hosted, "an array of another device is refused, either way round") {
  if (device.description().api == Api::cpu) return;
  const Volume& like = test::phantom().scan;
  const TrainingSet set = test::make_set(1, {0, 0, 1, 1}, {0, 0, 1, 1}, 2);
  const Classifier model = train_classifier(test::cpu(), set, {});
  const ImageLayout layout = ImageLayout::packed(4, 4, 1);
  for (const auto& pair : {std::pair(device, test::cpu()), std::pair(test::cpu(), device)}) {
    const Device& own = pair.first;
    const Array<float> foreign(pair.second, voxel_count(like.shape));
    const std::string refusal = "was made on another Device (" + pair.second.id() + ")";
    CHECK_ERROR(DeviceImage(own, layout, foreign), refusal);
    CHECK_ERROR(blur(DeviceImage(own, layout), DeviceImage(pair.second, layout)), refusal);
    CHECK_ERROR(VolumeLabeller(own, like, foreign, test::phantom_model()), refusal);
    CHECK_ERROR(VolumeLabeller(own, like, test::phantom_model()).keep_labels_in(foreign), refusal);
    CHECK_ERROR(Predictor(own, model).scores(foreign, 1), refusal);
    CHECK_ERROR(ResidentPredictor(own, model).predict({own, 1}, {pair.second, 1}), refusal);
    CHECK_ERROR(cube::fit_pca(own, DeviceCube{{2, 2, 2}, foreign}, 1), refusal);
    CHECK_ERROR(pointer_of(own, foreign), refusal);
  }
}

TEST_CASE_FIXTURE(Hosted, "what does not fit is refused by name") {
  const VolumeModel& model = test::phantom_model();
  Volume like = test::phantom().scan;
  const RawArray small = host->lend(Bytes(100));
  CHECK_ERROR(VolumeLabeller(device, like, small, model),
              "45x38x31 int16 voxels do not fit in an array of 100");
  VolumeLabeller labeller(device, like, model);
  CHECK_ERROR(labeller.keep_labels_in(small), "53010 labels do not fit in an array of 100 bytes");
  CHECK_ERROR(labeller.render({}, DeviceImage(device, ImageLayout::packed(5, 5, 4))),
              "RGBA of 700x650 pixels");
  CHECK_ERROR(VolumeLabeller(device, like, host->lend(std::vector<std::int16_t>(53010, 5)), model),
              "no value below 0");
  like.type = ElementType::f64;
  CHECK_ERROR(VolumeLabeller(device, like, small, model), "cannot hold float64 values");
  CHECK_ERROR(opencl_queue_of(test::cpu()), "cpu is not an OpenCL device");
  CHECK_ERROR(cuda_stream_of(test::cpu()), "cpu is not a CUDA device");
  CHECK_ERROR(adopt_cuda_stream(99, nullptr), "cuda:99");
  CHECK_ERROR(adopt_pointer(test::cpu(), nullptr, 4), "a null pointer cannot hold 4 bytes");
  Bytes bytes(9);
  CHECK_ERROR(DeviceImage(test::cpu(), ImageLayout::packed(2, 2, 1, ElementType::u16),
                          adopt_pointer(test::cpu(), &bytes[1], 8)),
              "must start at a multiple of 2 bytes");
}
