#include "sclpp/passes/device_volume.hpp"

#include <algorithm>

#include "backend.hpp"
#include "gpu/launcher.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::passes {
namespace {

constexpr std::size_t most_per_slice = (std::size_t{1} << 31) - 1;

}  // namespace

DeviceVolume::DeviceVolume(Device device, std::shared_ptr<const void> voxels, ElementType type,
                           const std::array<std::size_t, 3>& shape)
    : device_(std::move(device)),
      host_voxels_(std::move(voxels)),
      type_(type),
      shape_(shape),
      slab_slices_(shape[2]) {
  if (plane() > most_per_slice || shape[2] > most_per_slice) {
    fail("a volume of {}x{}x{} is past the limit of 2^31 voxels in a slice, and of as many slices", shape[0],
         shape[1], shape[2]);
  }
  const MemoryLimits limits = device_.backend().limits();
  const std::size_t slice_bytes = plane() * size_of(type);
  const std::size_t fitting =
      std::min(limits.largest_array / slice_bytes, limits.total / (slice_bytes + plane()));
  if (fitting >= shape[2]) {
    voxels_ = RawArray::mirror(device_, std::move(host_voxels_), slice_bytes * shape[2]);
    return;
  }
  if (fitting < 3) fail("three slices of {}x{} do not fit in the device's memory", shape[0], shape[1]);
  slab_slices_ = fitting - 2;
}

math::VoxelSlab DeviceVolume::slices(std::size_t begin, std::size_t count) const {
  const auto narrow = [](std::size_t value) { return static_cast<std::uint32_t>(value); };
  return {narrow(shape_[0]),
          narrow(shape_[1]),
          narrow(shape_[2]),
          narrow(begin),
          narrow(std::min(begin + count, shape_[2])),
          0,
          0};
}

void DeviceVolume::label(const std::function<void(const Slab&)>& pass, const Progress& progress,
                         std::size_t voxels_between_reports) {
  resident() ? label_resident(pass, progress, voxels_between_reports) : label_streamed(pass, progress);
}

void DeviceVolume::label_resident(const std::function<void(const Slab&)>& pass, const Progress& progress,
                                  std::size_t voxels_between_reports) {
  if (labels_.bytes() == 0 || !handed_out_.expired()) labels_ = RawArray(device_, plane() * shape_[2]);
  handed_out_.reset();
  const std::size_t count = progress ? gpu::divide_up(voxels_between_reports, plane()) : shape_[2];
  for (std::size_t begin = 0; begin < shape_[2]; begin += count) {
    const math::VoxelSlab extent = slices(begin, count);
    pass({voxels_, type_, labels_, extent});
    if (progress) device_.finish();
    report(progress, static_cast<double>(extent.end) / static_cast<double>(shape_[2]));
  }
}

void DeviceVolume::label_streamed(const std::function<void(const Slab&)>& pass, const Progress& progress) {
  const std::size_t slice_bytes = plane() * size_of(type_);
  const RawArray voxels(device_, (slab_slices_ + 2) * slice_bytes);
  const RawArray labels(device_, slab_slices_ * plane());
  if (streamed_labels_.use_count() != 1) streamed_labels_ = allocate_host<std::uint8_t>(plane() * shape_[2]);
  for (std::size_t begin = 0; begin < shape_[2]; begin += slab_slices_) {
    math::VoxelSlab extent = slices(begin, slab_slices_);
    extent.first_voxel_slice = math::index_before(extent.begin);
    extent.first_label_slice = extent.begin;
    const std::size_t held = math::smaller(extent.end + 1, extent.depth) - extent.first_voxel_slice;
    voxels.write_bytes(0,
                       static_cast<const char*>(host_voxels_.get()) + extent.first_voxel_slice * slice_bytes,
                       held * slice_bytes);
    pass({voxels, type_, labels, extent});
    labels.read_bytes(0, streamed_labels_.get() + begin * plane(), (extent.end - begin) * plane());
    report(progress, static_cast<double>(extent.end) / static_cast<double>(shape_[2]));
  }
}

std::shared_ptr<const std::uint8_t[]> DeviceVolume::host_labels() {
  if (!resident()) return streamed_labels_;
  auto held = handed_out_.lock();
  if (!held) {
    // An owner of its own, whose expiry shows that the caller has let go.
    const auto owner = std::make_shared<std::shared_ptr<const void>>(labels_.on_host());
    held = {owner, owner->get()};
    if (held.get() == labels_.handle()) handed_out_ = held;
  }
  return {held, static_cast<const std::uint8_t*>(held.get())};
}

LabelGrid DeviceVolume::device_labels() const {
  if (resident()) return {labels_, shape_, 1};
  // The other half is for the bricks and the picture.
  const MemoryLimits limits = device_.backend().limits();
  const std::size_t room = std::max<std::size_t>(1, std::min(limits.largest_array, limits.total / 2));
  LabelGrid grid{{}, shape_, 1};
  const auto count = [&] { return grid.shape[0] * grid.shape[1] * grid.shape[2]; };
  while (count() > room) {
    ++grid.stride;
    for (int axis = 0; axis < 3; ++axis) grid.shape[axis] = gpu::divide_up(shape_[axis], grid.stride);
  }
  const auto thinned = allocate_host<std::uint8_t>(count());
  parallel_for(grid.shape[1] * grid.shape[2], device_.threads(), [&](std::size_t row, int) {
    const std::uint8_t* source =
        streamed_labels_.get() +
        (row / grid.shape[1] * plane() + row % grid.shape[1] * shape_[0]) * grid.stride;
    std::uint8_t* target = thinned.get() + row * grid.shape[0];
    for (std::size_t x = 0; x < grid.shape[0]; ++x) target[x] = source[x * grid.stride];
  });
  grid.labels = RawArray::mirror(device_, thinned, count());
  return grid;
}

}  // namespace sclpp::passes
