#include "classifier_options.hpp"

namespace sclpp::cli {

void add_classifier_options(Command& command, ClassifierOptions& options) {
  command.choice<Method>("--method", options.method, method_names, "The classifier");
  command.option("--stumps", options.ecoc.stumps, "ecoc: stumps for each pair of classes").within(1, 2000);
  command.option("--quantiles", options.ecoc.quantiles, "ecoc: thresholds lie between this many")
      .within(2, 256);
}

void add_decoding_option(Command& command, ecoc::Decoding& decoding) {
  static constexpr std::array<std::string_view, 2> names{"loss-weighted", "hamming"};
  command.choice<ecoc::Decoding>("--decoding", decoding, names,
                                 "ecoc: how votes choose a class; hamming needs all classes");
}

}  // namespace sclpp::cli
