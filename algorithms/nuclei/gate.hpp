#pragma once

#include "sclpp/nuclei_stages.hpp"

namespace sclpp {

math::HsvGate gate_of(const HsvBounds& bounds);

}  // namespace sclpp
