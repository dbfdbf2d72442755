#include "algorithms/fixtures.hpp"

#include <hwy/targets.h>

#include "sclpp/phantom.hpp"

namespace test {

using namespace sclpp;

Device open_device(DeviceOptions options) {
  options.reuse_memory = std::getenv("SCLPP_TEST_EXACT_MEMORY") == nullptr;
  const char* name = std::getenv("SCLPP_TEST_DEVICE");
  try {
    return Device::open(name != nullptr ? name : "cpu", options);
  } catch (const Error& error) {
    skip(error.what());
  }
}

const Device& device() {
  // Never destroyed: drivers may be gone by the time static destructors run.
  static const Device* const opened = new Device(open_device());
  return *opened;
}

const Device& cpu() {
  static const Device opened = Device::open("cpu");
  return opened;
}

void on_each_simd_target(const std::function<void()>& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    const std::string name = hwy::TargetName(target);
    CAPTURE(name);
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

LabelVolume make_labels(const Shape& shape, const std::vector<std::int64_t>& ids) {
  return to_labels(make_volume(shape, ids));
}

TrainingSet make_set(std::size_t features, const std::vector<float>& values,
                     const std::vector<std::uint8_t>& classes, std::size_t class_count) {
  const auto copy = allocate_host<float>(values.size());
  std::ranges::copy(values, copy.get());
  const Samples samples{values.size() / features, features, copy};
  return {samples, classes, class_count};
}

std::vector<float> values_of(const Volume& volume) {
  return visit_type(volume.type, [&]<class T>(T) {
    const T* voxels = static_cast<const T*>(volume.voxels.get());
    return std::vector<float>(voxels, voxels + voxel_count(volume.shape));
  });
}

std::vector<std::int64_t> ids_of(const LabelVolume& labels) {
  std::vector<std::int64_t> ids(voxel_count(labels.shape));
  for (std::size_t voxel = 0; voxel < ids.size(); ++voxel) ids[voxel] = labels.ids.at(labels.indices[voxel]);
  return ids;
}

const LabelledScan& phantom() {
  static const LabelledScan scan = make_phantom({.shape = {45, 38, 31}, .classes = 6, .noise = 25});
  return scan;
}

const VolumeModel& phantom_model() {
  static const VolumeModel model = [] {
    VolumeTrainOptions options;
    options.sample = 0.3;
    return train_volume(cpu(), {&phantom(), 1}, options);
  }();
  return model;
}

}  // namespace test
