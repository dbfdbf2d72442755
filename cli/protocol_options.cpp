#include "protocol_options.hpp"

namespace sclpp::cli {

void ProtocolOptions::add_options(Command& command, const std::string& test_help, const Option& group) {
  const Option test = command.option("--test", test_, test_help).values(1, 2).called("FILE").excludes(group);
  command.option("--folds", folds_, "Stratified cross-validation")
      .within(2, 1000)
      .excludes(test)
      .excludes(group);
  command.option("--runs", runs_, "Repeats, each with a new sample: 5 for sampling, else 1").within(1, 10000);
}

Protocol ProtocolOptions::protocol(Protocol::Scheme otherwise) const {
  Protocol protocol;
  protocol.scheme = !test_.empty() ? Protocol::Scheme::test_set
                    : folds_       ? Protocol::Scheme::folds
                                   : otherwise;
  protocol.folds = folds_.value_or(protocol.folds);
  protocol.runs = runs_.value_or(protocol.scheme == Protocol::Scheme::sampling ? 5 : 1);
  return protocol;
}

}  // namespace sclpp::cli
