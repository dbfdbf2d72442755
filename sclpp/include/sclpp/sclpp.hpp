#pragma once

// The whole OpenCL wrapper: level 1 is launch.hpp, level 2 the rest.

#include "sclpp/buffer.hpp"
#include "sclpp/context.hpp"
#include "sclpp/device_info.hpp"
#include "sclpp/event.hpp"
#include "sclpp/kernel.hpp"
#include "sclpp/launch.hpp"
#include "sclpp/program.hpp"
#include "sclpp/queue.hpp"
