#pragma once

#include <functional>

#include "sclpp/cube.hpp"
#include "sclpp/cube_limits.hpp"
#include "sclpp/passes/cube.hpp"
#include "sclpp/team.hpp"

namespace sclpp::cube {

/// Throws unless the shape is within the stages' limits.
void check_shape(const CubeShape& shape);

/// Checks the cube too.
passes::Spectra spectra_of(const Device& device, const DeviceCube& cube);

/// The most lines that the device should be given at a time.
std::size_t strip_lines(const Device& device, const CubeShape& shape);

/// Gets a strip on the piece's device, and the strip's first line.
using StripVisitor = std::function<void(const Piece&, const DeviceCube&, std::size_t)>;

/// Uploads and visits each strip: in order on a lone device, and from a thread for each of several members.
void for_each_strip(const Device& device, const Cube& cube, const JobCost& cost, const Progress& progress,
                    const StripVisitor& visit);

/// From a strip and its first line.
using Stage = std::function<DeviceCube(const DeviceCube&, std::size_t)>;

/// A cube of `bands` bands whose lines are those of `source` after a stage, which `stage_on` gives for each
/// member.
Cube through_stage(const Device& device, const Cube& source, std::size_t bands,
                   std::vector<double> wavelengths, std::function<Stage(const Device&)> stage_on);

}  // namespace sclpp::cube
