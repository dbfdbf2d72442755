#pragma once

#include <memory>

#include "sclpp/classifier.hpp"
#include "sclpp/nuclei.hpp"

// For images and rows that are on a device already, such as a host program's; see interop.hpp.
namespace sclpp {

/// A slide over an image of 8-bit RGB. Only the parts that are read leave the device.
std::shared_ptr<const Slide> slide_of(const DeviceImage& rgb);

/// Plans and segments an image of 8-bit RGB, of which only counts leave the device. These are the
/// nuclei of find_nuclei(), numbered by their peaks. It takes no region, and waits to learn their number.
Segmentation segment_nuclei(const DeviceImage& rgb, const NucleiOptions& options);

/// A Predictor whose rows and results stay on the device.
class ResidentPredictor {
 public:
  ResidentPredictor(const Device& device, const Classifier& classifier,
                    ecoc::Decoding decoding = ecoc::Decoding::loss_weighted);

  /// Fills `classes`, and `probabilities` unless it is empty, as in a Prediction and without waiting.
  /// `values` has a row for each of `classes`. Each array has fewer than 2^31 elements.
  void predict(const Array<float>& values, const Array<std::uint8_t>& classes,
               const Array<float>& probabilities = {}) const;

 private:
  Device device_;
  Predictor predictor_;
  std::size_t features_ = 0;
  Array<std::uint8_t> class_indices_;
};

}  // namespace sclpp
