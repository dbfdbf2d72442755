#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sclpp::io {

/// One row of a list of scans. What the list leaves out is empty.
struct ScanEntry {
  std::filesystem::path data;
  std::filesystem::path labels;
  std::string group;
  std::filesystem::path white;
  std::filesystem::path dark;
};

/// Reads a CSV file with the columns data and labels, and optionally group, white and dark, in any order and
/// case. Relative paths start from the list's folder. Throws Error naming the file and the line.
std::vector<ScanEntry> read_scan_list(const std::filesystem::path& path);

}  // namespace sclpp::io
