#pragma once

#include "job.hpp"
#include "sclpp/cube_stages.hpp"
#include "sclpp/io/cube_file.hpp"
#include "sclpp/io/scan_list.hpp"

namespace sclpp::cli {

inline constexpr const char* cube_help = "A cube: ENVI, MAT, NPY or TIFF";

/// Throws UsageError unless `text` is from `least` to `most` whole numbers with `separator` between them.
std::vector<std::size_t> parse_whole_numbers(const std::string& text, char separator, std::size_t least,
                                             std::size_t most, std::string_view form);

void add_preparation_options(Command& command, cube::Preparation& preparation);
std::vector<Option> add_filter_options(Command& command, cube::FilterOptions& filter);

/// A cube of up to 1 GiB read into memory, so that stages do not each read it again. A larger one as it is.
Cube loaded(const Cube& cube);

/// The files that a job reads and writes, so that no output replaces another of them.
class JobFiles {
 public:
  void add_inputs(const std::vector<Path>& files);
  /// Throws if one cannot be written. The inputs must be known by now.
  void add_outputs(const std::vector<Path>& files);

 private:
  std::vector<Path> inputs_;
  std::vector<Path> outputs_;
};

/// The options that name a cube's references and its MAT variables, and the reading that uses them.
class CubeReader {
 public:
  struct Input {
    cube::RawCube raw;
    io::MapFields map;
  };

  void add_options(Command& command);

  /// The entry's own references come before those of the options.
  [[nodiscard]] Input open(const io::ScanEntry& entry, JobFiles& files, int threads) const;
  [[nodiscard]] Input open(const Path& data, JobFiles& files, int threads) const {
    return open({data, {}, {}, {}, {}}, files, threads);
  }

 private:
  struct Reference {
    Path path;
    std::string variable;
  };

  std::string variable_;
  Reference white_;
  Reference dark_;
};

/// --classes and --palette.
class ClassLooks {
 public:
  void add_options(Command& command);

  /// Throws now for a fault in the class file.
  void check(JobFiles& files) const;
  void apply(std::span<ClassInfo> classes) const;

 private:
  Path class_file_;
  std::vector<Colour> palette_;
};

/// A job's labels and their colour picture.
class LabelOutput {
 public:
  void add_options(Command& command);

  void check(JobFiles& files) const;
  /// Writes both, and adds each class's count to the report. `unlabelled` says why a pixel has no class.
  void write(const CubeShape& shape, std::span<const std::uint8_t> indices,
             std::span<const ClassInfo> classes, const io::MapFields& map, const std::string& unlabelled,
             Report& report) const;

 private:
  /// Empty if none is wanted.
  [[nodiscard]] Path picture() const;

  Path labels_;
  Path picture_;
  bool no_picture_ = false;
};

/// Adds the shape and any wavelengths.
void add_cube(Report& report, const Cube& cube);

Report describe_cube(const Path& file, int threads);

}  // namespace sclpp::cli
