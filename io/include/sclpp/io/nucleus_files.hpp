#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string_view>

#include "sclpp/nuclei.hpp"

namespace sclpp::io {

enum class NucleusOutput : std::uint8_t { csv, labels, geojson, overlay };
constexpr std::array<std::string_view, 4> nucleus_output_names{"csv", "labels", "geojson", "overlay"};

/// Streams a slide's nuclei to a file, which appears at commit() or not at all.
class NucleusWriter {
 public:
  virtual ~NucleusWriter() = default;

  virtual void add(const NucleusBand& band) = 0;
  /// Returns the file's path.
  virtual std::filesystem::path commit() = 0;
};

struct NucleusFileOptions {
  /// The file's path, up to its suffix.
  std::filesystem::path prefix;
  const Slide& slide;
  double microns_per_pixel = assumed_microns_per_pixel;
  /// The overlay shows only the box around it.
  const Region* region = nullptr;
  int threads = 0;
};

/// All but the CSV need the nuclei's pixels. docs/nuclei.md describes the files.
std::unique_ptr<NucleusWriter> open_nucleus_writer(NucleusOutput kind, const NucleusFileOptions& options);

}  // namespace sclpp::io
