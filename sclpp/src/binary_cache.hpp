#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "compiler.hpp"

namespace sclpp::detail {

/// One program's file in the binary cache. The cache only saves time, so nothing here throws over a file.
/// Writers rename a finished file into place: readers need no lock, and the last writer wins.
class CacheEntry {
 public:
  /// `source` must hold all its includes.
  CacheEntry(const std::vector<DeviceInfo>& devices, const std::string& source, const std::string& options);

  /// Nothing if the entry is missing, damaged or another program's.
  [[nodiscard]] std::optional<Binaries> load() const;
  /// Creates the cache's folder. False if there is no point in storing.
  [[nodiscard]] bool prepare_folder() const;
  void store(const Binaries& binaries) const;

 private:
  std::string key_;
  std::filesystem::path file_;  // Empty if there is no cache folder.
};

}  // namespace sclpp::detail
