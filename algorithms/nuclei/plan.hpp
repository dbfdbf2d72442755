#pragma once

#include "sclpp/nuclei.hpp"

namespace sclpp {

/// As for a slide, but only the counts of the patches leave the device.
NucleusMethod plan_nuclei(const DeviceImage& rgb, const NucleiOptions& options);

}  // namespace sclpp
