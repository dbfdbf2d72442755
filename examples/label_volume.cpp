// Trains on one generated CT, then labels and draws another.
#include <fmt/core.h>

#include <sclpp/phantom.hpp>
#include <sclpp/volume_labeller.hpp>

int main(int count, char** words) try {
  const sclpp::Device device = sclpp::Device::open(count > 1 ? words[1] : "cpu");
  const std::vector<sclpp::LabelledScan> scans{sclpp::make_phantom()};
  const sclpp::VolumeModel model = sclpp::train_volume(device, scans);

  const sclpp::LabelledScan other = sclpp::make_phantom({.seed = 1});
  sclpp::VolumeLabeller labeller(device, other.scan, model);
  const double accuracy =
      sclpp::score_labels(other.labels, labeller.labels()).pooled().accuracy().value_or(0);

  const std::vector<std::string> organs{"3", "6"};
  labeller.select(sclpp::select_classes(model.classes, organs));
  const sclpp::Picture picture = labeller.render();
  fmt::print("accuracy {:.3f}, picture {}x{}\n", accuracy, picture.width, picture.height);
  return accuracy > 0.98 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
