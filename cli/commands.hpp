#pragma once

#include "command.hpp"

namespace sclpp::cli {

void add_devices(Command program);
void add_info(Command program);
void add_blur(Command program);
void add_nuclei(Command program);
void add_score(Command program);
void add_bench(Command program);

void add_table_training(Command table);
void add_table_classify(Command table);

void add_cube_stages(Command cube);
void add_cube_training(Command cube);
void add_cube_labelling(Command cube);

void add_volume_training(Command volume);
void add_volume_labelling(Command volume);
void add_volume_phantom(Command volume);

}  // namespace sclpp::cli
