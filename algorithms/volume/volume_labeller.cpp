#include "sclpp/volume_labeller.hpp"

#include <algorithm>
#include <cmath>

#include "sclpp/passes/ray_cast.hpp"
#include "volume/camera.hpp"
#include "volume/voxel_classifier.hpp"

namespace sclpp {
namespace {

std::unique_ptr<VoxelClassifier> prepare(const Device& device, const Volume& scan, const Census& census,
                                         const VolumeModel& model, const LabelOptions& options) {
  model.validate();
  const LinearMap to_model =
      options.block ? options.block->to_model : scale_for(model, scan, census, options.intensity);
  math::VoxelAxes axes = voxel_axes(scan, to_model, model.scale);
  if (options.block) {
    options.block->place.check_holds(scan.shape);
    std::ranges::copy(options.block->place.origin, axes.origin);
    std::ranges::copy(options.block->place.shape, axes.whole);
  }
  return prepare_for_voxels(device, model.classifier, axes, options.decoding);
}

void check_group(const Selection& selection, const ClassGroup& group) {
  const auto id_of = [](const ClassGroup& other) { return other.label.id; };
  if (std::ranges::count(selection, group.label.id, id_of) > 1)
    fail("two groups have the id {}", group.label.id);
  if (group.classes.empty()) fail("group '{}' has no classes", group.label.name);
  if (!(group.opacity >= 0 && group.opacity <= 1)) {
    fail("group '{}' has an opacity of {}; it must be from 0 to 1", group.label.name, group.opacity);
  }
  if (!(std::abs(group.importance) <= 16)) {
    fail("group '{}' has an importance of {}; it must be from -16 to 16", group.label.name, group.importance);
  }
}

/// Adds background to `legend` if some class is in no group.
ClassChoice choose_classes(std::span<const ClassInfo> classes, Selection& legend) {
  ClassChoice choice{std::vector<bool>(classes.size()), std::vector<std::uint8_t>(classes.size())};
  for (std::size_t group = 0; group < legend.size(); ++group) {
    check_group(legend, legend[group]);
    for (const std::int64_t id : legend[group].classes) {
      const std::size_t index = &find_class(classes, std::to_string(id)) - classes.data();
      if (choice.selected[index]) fail("class {} is selected twice", id);
      choice.selected[index] = true;
      choice.label_of_class[index] = group;
    }
  }
  for (std::size_t index = 0; index < classes.size(); ++index) {
    if (choice.selected[index]) continue;
    const std::size_t background =
        std::ranges::find(legend, 0, [](const ClassGroup& group) { return group.label.id; }) - legend.begin();
    if (background == legend.size()) legend.push_back({{0, "background", {}}, {}, 0, 0});
    legend[background].classes.push_back(classes[index].id);
    choice.label_of_class[index] = background;
  }
  return choice;
}

}  // namespace

class VolumeLabeller::State {
 public:
  State(const Device& target, const Volume& scan, const VolumeModel& model, const LabelOptions& options)
      : device(target),
        shape(scan.shape),
        geometry(scan.geometry),
        classes(model.classes),
        classifier(prepare(target, scan, census_of(scan, target.threads()), model, options)),
        volume(target, scan.voxels, scan.type, scan.shape, labelling_cost(scan, model)) {}
  State(const Device& target, const Volume& like, const RawArray& voxels, const VolumeModel& model,
        const LabelOptions& options)
      : device(target),
        shape(like.shape),
        geometry(like.geometry),
        classes(model.classes),
        classifier(prepare(target, like, census_of(target, like, voxels), model, options)),
        volume(target, voxels, like.type, like.shape) {}

  /// Into the array that `canvas` gives, once the view is known to be sound.
  void draw(const View& view, const std::function<RawArray()>& canvas) const;

  Device device;
  Shape shape;
  Geometry geometry;
  std::vector<ClassInfo> classes;
  std::unique_ptr<VoxelClassifier> classifier;
  passes::DeviceVolume volume;
  Selection legend;
  ClassChoice choice;
  bool labelled = false;
};

VolumeLabeller::VolumeLabeller(const Device& device, const Volume& scan, const VolumeModel& model,
                               const LabelOptions& options)
    : state_(std::make_unique<State>(taking_part(device, labelling_cost(scan, model)),
                                     with_voxel_type(scan, device.threads()), model, options)) {
  select(select_all(model.classes));
}

VolumeLabeller::VolumeLabeller(const Device& device, const Volume& like, const RawArray& voxels,
                               const VolumeModel& model, const LabelOptions& options) {
  voxels.check_device(device);
  check_resident(like, voxels);
  state_ = std::make_unique<State>(device.members().front(), like, voxels, model, options);
  select(select_all(model.classes));
}

VolumeLabeller::~VolumeLabeller() = default;
VolumeLabeller::VolumeLabeller(VolumeLabeller&&) noexcept = default;
VolumeLabeller& VolumeLabeller::operator=(VolumeLabeller&&) noexcept = default;

void VolumeLabeller::select(const Selection& selection) {
  Selection legend = selection;
  ClassChoice choice = choose_classes(state_->classes, legend);
  if (choice != state_->choice) {
    state_->classifier->choose(choice);
    state_->choice = std::move(choice);
    state_->labelled = false;
  }
  state_->legend = std::move(legend);
}

const Selection& VolumeLabeller::legend() const {
  return state_->legend;
}

void VolumeLabeller::label(const Progress& progress) {
  state_->labelled = false;
  state_->volume.label([&](const passes::Slab& slab) { state_->classifier->label(slab); }, progress,
                       state_->classifier->voxels_between_reports());
  state_->labelled = true;
}

LabelVolume VolumeLabeller::labels(const Progress& progress) {
  if (!state_->labelled) label(progress);
  LabelVolume labels{state_->shape, state_->volume.host_labels(), {}, state_->geometry};
  for (const ClassGroup& group : state_->legend) labels.ids.push_back(group.label.id);
  return labels;
}

void VolumeLabeller::keep_labels_in(const RawArray& labels) {
  labels.check_device(state_->device);
  state_->volume.keep_labels_in(labels);
  state_->labelled = false;
}

void VolumeLabeller::State::draw(const View& view, const std::function<RawArray()>& canvas) const {
  const passes::LabelGrid grid = volume.device_labels();
  math::RayCamera camera = aim_camera(grid, geometry, view);
  std::vector<math::Material> materials;
  for (const ClassGroup& group : legend) {
    const Colour colour = group.label.colour;
    materials.push_back({colour.red / 255.0F, colour.green / 255.0F, colour.blue / 255.0F,
                         static_cast<float>(group.opacity), static_cast<float>(std::exp2(group.importance))});
    if (group.opacity > 0)
      camera.top_prominence = std::max(camera.top_prominence, materials.back().prominence);
  }
  materials.resize(math::NO_LABEL + 1);
  passes::ray_cast(device, grid.labels, {device, materials}, camera, Array<std::uint32_t>(canvas()));
}

void VolumeLabeller::render(const View& view, const DeviceImage& picture, const Progress& progress) {
  if (static_cast<const ImageLayout&>(picture) != ImageLayout::packed(view.width, view.height, 4) ||
      reinterpret_cast<std::uintptr_t>(picture.pixels.handle()) % 4 != 0) {
    fail("the picture must be packed 8-bit RGBA of {}x{} pixels, from a multiple of 4 bytes", view.width,
         view.height);
  }
  picture.pixels.check_device(state_->device);
  if (!state_->labelled) label(progress);
  state_->draw(view, [&] { return picture.pixels; });
}

Picture VolumeLabeller::render(const View& view, const Progress& progress) {
  if (!state_->labelled) label(progress);
  RawArray pixels;
  state_->draw(view, [&] { return pixels = RawArray(state_->device, view.width * view.height * 4); });
  Picture picture{view.width, view.height, std::vector<std::uint8_t>(pixels.bytes())};
  pixels.read_bytes(0, picture.rgba.data(), pixels.bytes());
  return picture;
}

LabelVolume classify_volume(const Device& device, const Volume& scan, const VolumeModel& model,
                            const LabelOptions& options, const Progress& progress) {
  return VolumeLabeller(device, scan, model, options).labels(progress);
}

JobCost labelling_cost(const Volume& scan, const VolumeModel& model, const std::optional<View>& view) {
  const auto voxels = static_cast<double>(voxel_count(scan.shape));
  const auto classes = static_cast<double>(model.classes.size());
  const double samples = view ? static_cast<double>(view->width * view->height) * std::cbrt(voxels) : 0;
  const JobCost by_rows = prediction_cost(voxel_count(scan.shape), model.classifier);
  return {voxels * (4e-9 + 0.6e-9 * classes) + samples * 7e-9 + by_rows.cpu_core_seconds,
          voxels * static_cast<double>(size_of(scan.type) + 1) / 10e9 + by_rows.gpu_seconds};
}

}  // namespace sclpp
