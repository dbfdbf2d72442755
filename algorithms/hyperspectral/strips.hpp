#pragma once

#include <functional>

#include "sclpp/cube.hpp"
#include "sclpp/passes/cube.hpp"
#include "sclpp/progress.hpp"

namespace sclpp::cube {

/// Throws unless the shape is within the stages' limits.
void check_shape(const CubeShape& shape);

/// Checks the cube too.
passes::Spectra spectra_of(const DeviceCube& cube);

/// The lines that the device should be given at a time.
std::size_t strip_lines(const Device& device, const CubeShape& shape);

/// Uploads each strip in turn, and calls `visit(strip, its first line)`.
void for_each_strip(const Device& device, const Cube& cube, const Progress& progress,
                    const std::function<void(const DeviceCube&, std::size_t)>& visit);

/// A cube of `bands` bands whose lines are those of `source` after `stage(strip, its first line)`.
Cube through_stage(const Device& device, const Cube& source, std::size_t bands,
                   std::vector<double> wavelengths,
                   std::function<DeviceCube(const DeviceCube&, std::size_t)> stage);

}  // namespace sclpp::cube
