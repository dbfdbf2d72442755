#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sclpp/image.hpp"
#include "sclpp/volume_model.hpp"

/// Times the library through its public calls, each beside a plain way to do the same.
namespace sclpp::bench {

struct Setup {
  std::vector<Device> devices;
  int threads = 0;
  std::uint64_t seed = 0;
  /// Times the usual amount of data.
  double scale = 1;
  /// Resampled in place of the phantom.
  std::optional<LabelledScan> scan;
  std::size_t classes = 9;
  /// In place of the generated table.
  std::optional<TrainingSet> table;
  /// Pictures of H&E, tiled in place of the phantom.
  std::vector<Image> tissue;
};

/// In seconds.
struct Timing {
  double median = 0;
  /// The range of the middle half of the runs.
  double spread = 0;
  std::size_t runs = 0;
};

struct Result {
  std::string what;
  std::string device;
  Timing timing;
  /// The least that must be read and written, if that means something.
  double bytes = 0;
  /// The median of the plain way, if there is one.
  double baseline = 0;
};

struct Results {
  std::string input;
  std::vector<Result> rows;
};

std::vector<std::string> case_names();

/// Throws if a device's answer is wrong, rather than report its time.
Results run_case(std::string_view name, const Setup& setup);

}  // namespace sclpp::bench
