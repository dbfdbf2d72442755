#pragma once

#include <string>
#include <vector>

#include "job.hpp"
#include "sclpp/io/volume_file.hpp"

namespace sclpp::cli {

/// Reads "512x512x100" or "512,512,100". Throws UsageError unless there are `count` numbers above 0.
template <class T>
std::vector<T> parse_extents(const std::string& text, std::size_t count);

/// The options that describe a file without a header, and the reading that uses them.
class VolumeReader {
 public:
  void add_options(Command& command, bool reads_labels = true);

  [[nodiscard]] bool is_raw(const Path& path) const { return options_for(path, 0).shape.has_value(); }
  [[nodiscard]] io::ArrayFile array(const Path& path, int threads) const;
  [[nodiscard]] Volume scan(const Path& path, int threads) const;
  /// For a job that depends on the geometry: says once what is assumed if neither file nor user gives it.
  [[nodiscard]] Volume placed_scan(const Path& path, int threads,
                                   std::vector<Path>* data_files = nullptr) const;
  [[nodiscard]] LabelVolume labels(const Path& path, int threads) const;

 private:
  /// A file with the extension of a format that has a header is read by that header.
  [[nodiscard]] io::ReadOptions options_for(const Path& path, int threads) const;

  io::ReadOptions options_;
  std::optional<ElementType> label_type_;
  mutable bool told_geometry_ = false;
};

}  // namespace sclpp::cli
