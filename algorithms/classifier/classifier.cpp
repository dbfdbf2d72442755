#include "sclpp/classifier.hpp"

namespace sclpp {

Classifier train_classifier(const Device& device, const TrainingSet& set, const ClassifierOptions& options,
                            const Progress& progress) {
  return ecoc::train(set, options.ecoc, device.threads(), progress);
}

void validate(const Classifier& classifier, std::size_t classes, std::size_t features) {
  std::visit(
      [&](const auto& model) {
        if (model.classes != classes || model.features != features) {
          fail("the classifier has {} classes and {} features, where {} and {} are needed", model.classes,
               model.features, classes, features);
        }
        model.validate();
      },
      classifier);
}

}  // namespace sclpp
