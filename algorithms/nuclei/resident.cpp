#include "sclpp/resident.hpp"

#include <cstring>

#include "nuclei/plan.hpp"
#include "sclpp/passes/excerpts.hpp"

namespace sclpp {
namespace {

class ResidentSlide final : public Slide {
 public:
  explicit ResidentSlide(const DeviceImage& rgb)
      : Slide({.width = rgb.width, .height = rgb.height, .microns_per_pixel = rgb.microns_per_pixel}),
        rgb_(rgb) {}

 private:
  void read_inside(std::size_t x, std::size_t y, std::size_t width, std::size_t height, std::uint8_t* rgb,
                   std::size_t stride) const override {
    const std::size_t row_bytes = 3 * width;
    const auto rows =
        passes::copy_rows(rgb_.device, rgb_.pixels, y * rgb_.stride + 3 * x, rgb_.stride, row_bytes, height)
            .on_host();
    for (std::size_t row = 0; row < height; ++row)
      std::memcpy(rgb + row * stride, static_cast<const char*>(rows.get()) + row * row_bytes, row_bytes);
  }

  DeviceImage rgb_;
};

}  // namespace

std::shared_ptr<const Slide> slide_of(const DeviceImage& rgb) {
  if (rgb.channels != 3 || rgb.type != ElementType::u8) fail("expected an image of 8-bit RGB");
  return std::make_shared<ResidentSlide>(rgb);
}

Segmentation segment_nuclei(const DeviceImage& rgb, const NucleiOptions& options) {
  if (options.region) fail("an image on a device takes no region; use find_nuclei() on slide_of() it");
  return segment_nuclei(rgb, plan_nuclei(rgb, options));
}

}  // namespace sclpp
