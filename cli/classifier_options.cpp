#include "classifier_options.hpp"

namespace sclpp::cli {
namespace {

void only_for(Method method, const ClassifierOptions& chosen, std::initializer_list<Option> options) {
  for (Option option : options) {
    option.needs("--method " + std::string(method_names[static_cast<std::size_t>(method)]),
                 [method, &chosen] { return chosen.method == method; });
  }
}

}  // namespace

void add_classifier_options(Command& command, ClassifierOptions& options) {
  command.choice<Method>("--method", options.method, method_names,
                         "The classifier; " +
                             std::string(method_names[static_cast<std::size_t>(options.method)]) +
                             " by default");
  only_for(Method::ecoc, options,
           {command.option("--stumps", options.ecoc.stumps, "ecoc: stumps for each pair of classes")
                .within(1, 2000),
            command.option("--quantiles", options.ecoc.quantiles, "ecoc: thresholds lie between this many")
                .within(2, 256)});

  forest::Options& forest = options.forest;
  only_for(Method::forest, options,
           {command.option("--trees", forest.trees, "forest: how many trees").within(1, forest::most_trees),
            command.option("--mtry", forest.mtry,
                           "forest: features drawn at a node; 0 is the square root of their number"),
            command.option("--depth", forest.depth, "forest: most splits from root to leaf; 0 is no limit"),
            command.option("--min-node-size", forest.min_node_size, "forest: a node this small is not split"),
            command
                .option("--sample-fraction", forest.sample_fraction,
                        "forest: share of the rows that a tree draws: 1, or 0.632 without replacement")
                .within(1e-9, 1),
            command.cleared_by("--without-replacement", forest.replace,
                               "forest: draw a row at most once for a tree"),
            command.flag("--exact", forest.exact, "forest: search all distinct values, not 256 bins")});

  only_for(Method::svm, options,
           {command.option("--cost", options.svm.cost, "svm: C, the price of a sample inside the margin")
                .within(svm::least_cost, svm::most_cost),
            command.option("--steps", options.svm.most_steps, "svm: most Newton steps for a pair")
                .within(1, 1'000'000)});
}

void add_decoding_option(Command& command, ecoc::Decoding& decoding) {
  static constexpr std::array<std::string_view, 2> names{"loss-weighted", "hamming"};
  command.choice<ecoc::Decoding>("--decoding", decoding, names,
                                 "ecoc: how votes choose a class; hamming needs all classes");
}

void check_decoding(ecoc::Decoding decoding, Method method) {
  if (decoding == ecoc::Decoding::hamming && method != Method::ecoc)
    throw UsageError("--decoding hamming needs a model of --method ecoc");
}

}  // namespace sclpp::cli
