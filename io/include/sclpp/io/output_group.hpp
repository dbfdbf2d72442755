#pragma once

#include <filesystem>
#include <functional>
#include <list>

namespace sclpp::io {

/// Files that belong together. While a group lives, what its thread writes replaces nothing until commit(),
/// so a failure cannot leave new files beside old ones. A group within another joins that one.
class OutputGroup {
 public:
  OutputGroup();
  ~OutputGroup();
  OutputGroup(const OutputGroup&) = delete;
  OutputGroup& operator=(const OutputGroup&) = delete;

  /// Removes a file at commit(), in its turn among those written.
  void remove(const std::filesystem::path& path);
  /// `last_risk` runs once nothing else can run out of room, and before any file is replaced. If it throws,
  /// none is.
  void commit(const std::function<void()>& last_risk = {});

 private:
  friend class OutputFile;
  struct Written;

  OutputGroup* outer_;
  std::list<Written> files_;
};

}  // namespace sclpp::io
