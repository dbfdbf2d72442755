#pragma once

#include <vector>

#include "sclpp/cube_model.hpp"

namespace sclpp::cube {

/// Finds level_of() a cube from the strips that another stage reads. Reading lines for it alone is slow where
/// a file keeps columns together.
class LevelSample {
 public:
  explicit LevelSample(const RawCube& raw);
  LevelSample(const LevelSample&) = delete;
  LevelSample& operator=(const LevelSample&) = delete;

  /// The cube to read in place of the one given.
  [[nodiscard]] const RawCube& watched() const { return watched_; }
  /// Once all of watched() has been read.
  [[nodiscard]] std::optional<CubeLevel> level() const;

 private:
  void take(const float* strip, std::size_t first_line, std::size_t count);

  RawCube watched_;
  std::size_t lines_;
  std::size_t from_each_;
  std::vector<float> values_;
};

}  // namespace sclpp::cube
