#pragma once

#include <filesystem>
#include <span>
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

struct ScanList {
  std::vector<ScanEntry> entries;
  std::vector<std::string> ignored_columns;
};

/// Reads a CSV file with the columns data and labels, and optionally group, white and dark, in any order and
/// case. Relative paths start from the list's folder. A scan or a group has one spelling in all entries.
/// Throws Error naming the file and the line, also for what could put one patient into two groups.
ScanList read_scan_list(const std::filesystem::path& path);

/// Throws if a group, or a scan with the same labels, would be both trained on and scored.
void check_apart(std::span<const ScanEntry> training, std::span<const ScanEntry> test);

}  // namespace sclpp::io
