#pragma once

#include "sclpp/nuclei_stages.hpp"

// For callers that fetch the sums anyway, and can drop the specks without another pass over the labels.
namespace sclpp {

/// All of the stages but drop_specks().
Segmentation segment_with_specks(const DeviceImage& rgb, const NucleusMethod& method);
math::SpeckRule speck_rule(const NucleusMethod& method);

}  // namespace sclpp
