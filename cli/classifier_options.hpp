#pragma once

#include "command.hpp"
#include "sclpp/classifier.hpp"

namespace sclpp::cli {

/// --method, and the settings of every method.
void add_classifier_options(Command& command, ClassifierOptions& options);

void add_decoding_option(Command& command, ecoc::Decoding& decoding);

}  // namespace sclpp::cli
