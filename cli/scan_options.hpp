#pragma once

#include "job.hpp"
#include "protocol_options.hpp"
#include "sclpp/io/scan_list.hpp"

// What train and evaluate share between volumes and cubes.
namespace sclpp::cli {

/// DATA and LABELS, or --list.
class ScanOptions {
 public:
  void add_options(Command& command, const std::string& data_help, const std::string& list_help);

  [[nodiscard]] std::vector<io::ScanEntry> entries() const;
  /// Empty without --list.
  [[nodiscard]] const Path& list() const { return list_; }

 private:
  Path data_;
  Path labels_;
  Path list_;
};

/// How evaluate splits a list of scans.
class ScanProtocol {
 public:
  void add_options(Command& command);

  /// With `otherwise` as its scheme, unless an option or the list's groups choose one. Appends the test scans
  /// to `list`, if there are any.
  Protocol plan(std::vector<io::ScanEntry>& list, Protocol::Scheme otherwise) const;

 private:
  enum class Grouping : std::uint8_t { group, data };

  ProtocolOptions protocol_;
  std::optional<Grouping> grouping_;
};

}  // namespace sclpp::cli
