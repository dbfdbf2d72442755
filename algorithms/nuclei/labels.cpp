#include <algorithm>

#include "nuclei/measure.hpp"
#include "nuclei/plan.hpp"
#include "nuclei/specks.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/nucleus_labels.hpp"
#include "sclpp/parallel.hpp"
#include "sclpp/passes/nuclei.hpp"

namespace sclpp {
namespace {

class Canvas {
 public:
  Canvas(const PixelBox& box, int threads)
      : box_(box), labels_(allocate_host<std::uint32_t>(box.width() * box.height())) {
    parallel_blocks(
        box.width() * box.height(), 1 << 19, threads,
        [&](std::size_t begin, std::size_t end, int) { std::fill_n(&labels_[begin], end - begin, 0); });
  }

  /// No two nuclei share a pixel.
  void paint(std::span<const Nucleus> nuclei, int threads) {
    parallel_blocks(nuclei.size(), 1024, threads, [&](std::size_t begin, std::size_t end, int) {
      for (const Nucleus& nucleus : nuclei.subspan(begin, end - begin)) {
        for (const PixelRun& run : nucleus.pixels) paint(run, nucleus.id);
      }
    });
  }

  [[nodiscard]] Image image() const {
    return {ImageLayout::packed(box_.width(), box_.height(), 1, ElementType::u32), labels_};
  }

 private:
  void paint(const PixelRun& run, std::uint32_t id) {
    const auto y = static_cast<std::size_t>(run.y);
    const std::size_t begin = std::max<std::size_t>(run.begin, box_.left);
    const std::size_t end = std::min<std::size_t>(run.end, box_.right);
    if (y >= box_.top && y < box_.bottom && begin < end)
      std::fill_n(&labels_[(y - box_.top) * box_.width() + begin - box_.left], end - begin, id);
  }

  PixelBox box_;
  std::shared_ptr<std::uint32_t[]> labels_;
};

/// Plans, and keeps what `scan(method, take, options)` hands on.
template <class Scan>
LabelledNuclei collect(const Device& device, const Slide& slide, const NucleiOptions& options,
                       const Progress& progress, Scan scan) {
  const NucleusMethod method = plan_nuclei(slide, options, device.threads());
  Canvas canvas({0, 0, slide.description().width, slide.description().height}, device.threads());
  std::vector<Nucleus> nuclei;
  const auto take = [&](const NucleusBand& band) {
    // The other threads are busy with later tiles.
    canvas.paint(band.nuclei, 1);
    for (Nucleus& nucleus : band.nuclei)
      nuclei.emplace_back(std::move(nucleus)).pixels = std::vector<PixelRun>();
  };
  scan(method, take, {.region = options.region ? &*options.region : nullptr, .progress = progress});
  return {std::move(nuclei), canvas.image()};
}

}  // namespace

Image paint_nuclei(std::span<const Nucleus> nuclei, const PixelBox& box, int threads) {
  Canvas canvas(box, threads);
  canvas.paint(nuclei, threads);
  return canvas.image();
}

LabelledNuclei label_nuclei(const Device& device, const Slide& slide, const NucleiOptions& options,
                            const Progress& progress) {
  return collect(device, slide, options, progress,
                 [&](const NucleusMethod& method, auto take, const ScanOptions& how) {
                   scan_nuclei(device, slide, method, take, how);
                 });
}

std::pair<std::vector<Nucleus>, DeviceImage> label_nuclei(const DeviceImage& rgb,
                                                          const NucleiOptions& options) {
  const NucleusMethod method = plan_nuclei(rgb, options);
  const Segmentation found = segment_with_specks(rgb, method);
  const auto is_wanted = [&](const NucleusPlace& place) {
    return !options.region || options.region->contains(place.centre);
  };
  auto [nuclei, ids] = measure_in_order(found.sums.read(), {0, 0, rgb.width, rgb.height}, method, is_wanted,
                                        rgb.device.threads());
  passes::rename_labels(rgb.device, passes::plane_of(rgb.width, rgb.height), found.labels.pixels,
                        {rgb.device, ids});
  for (std::uint32_t index = 0; index < nuclei.size(); ++index) nuclei[index].id = index + 1;
  return {std::move(nuclei), found.labels};
}

std::pair<Tissue, LabelledNuclei> label_tissue(const Device& device, const Slide& slide,
                                               const NucleiOptions& options, const Progress& progress) {
  Tissue tissue;
  LabelledNuclei nuclei = collect(
      device, slide, options, progress, [&](const NucleusMethod& method, auto take, const ScanOptions& how) {
        tissue = scan_tissue(device, slide, plan_tissue(slide, method, device.threads()), take, how);
      });
  return {std::move(tissue), std::move(nuclei)};
}

}  // namespace sclpp
