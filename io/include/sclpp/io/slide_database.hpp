#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "sclpp/io/nucleus_files.hpp"
#include "sclpp/io/slide_summary.hpp"

struct sqlite3;

namespace sclpp::io {

/// An SQLite file with the tables slides, parameters, nuclei, glands and tissue. A slide is known by its path
/// and its name, and is there whole or not at all. A writer waits for one in another process. Every failure
/// throws Error.
class SlideDatabase {
 public:
  /// Stored as the file's user_version. An older file is brought up to it, and a newer one is refused.
  static const int schema_version;

  /// `on_wait` is told when another program has held the file for a second. It must not throw.
  explicit SlideDatabase(const std::filesystem::path& path, std::function<void()> on_wait = {});

  /// Whether the slide is there with this fingerprint.
  [[nodiscard]] bool holds(const SlideSummary& summary) const;
  /// At its commit(), the writer replaces whatever rows the slide had. Use one at a time.
  [[nodiscard]] std::unique_ptr<NucleusWriter> open_writer(const SlideSummary& summary) const;

 private:
  std::shared_ptr<sqlite3> connection_;
};

}  // namespace sclpp::io
