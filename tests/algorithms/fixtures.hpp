#pragma once

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <random>
#include <vector>

#include "sclpp/host_memory.hpp"
#include "sclpp/volume_model.hpp"
#include "support/support.hpp"

namespace test {

/// The device that SCLPP_TEST_DEVICE names, or the CPU. Skips the suite if it is missing.
/// SCLPP_TEST_EXACT_MEMORY turns its memory pool off, for a memory checker.
sclpp::Device open_device(sclpp::DeviceOptions options = {});
/// As open_device(), but opened once.
const sclpp::Device& device();
const sclpp::Device& cpu();

/// Calls `check` once for each SIMD target that this CPU and this build have.
void on_each_simd_target(const std::function<void()>& check);

template <class T>
sclpp::Volume make_volume(const sclpp::Shape& shape, const std::vector<T>& values) {
  const auto voxels = sclpp::allocate_host<T>(values.size());
  std::ranges::copy(values, voxels.get());
  sclpp::Volume volume;
  volume.shape = shape;
  volume.type = sclpp::element_type_of<T>();
  volume.voxels = voxels;
  return volume;
}

sclpp::LabelVolume make_labels(const sclpp::Shape& shape, const std::vector<std::int64_t>& ids);
sclpp::TrainingSet make_set(std::size_t features, const std::vector<float>& values,
                            const std::vector<std::uint8_t>& classes, std::size_t class_count);

/// Stored values, without slope or intercept.
std::vector<float> values_of(const sclpp::Volume& volume);
std::vector<std::int64_t> ids_of(const sclpp::LabelVolume& labels);

template <class T>
double share_equal(const std::vector<T>& first, const std::vector<T>& second) {
  REQUIRE(first.size() == second.size());
  std::size_t equal = 0;
  for (std::size_t index = 0; index < first.size(); ++index) equal += first[index] == second[index] ? 1 : 0;
  return static_cast<double>(equal) / static_cast<double>(first.size());
}

/// A small phantom of six classes, and a model trained on it.
const sclpp::LabelledScan& phantom();
const sclpp::VolumeModel& phantom_model();

}  // namespace test
