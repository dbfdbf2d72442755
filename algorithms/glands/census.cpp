#include "glands/census.hpp"

#include <algorithm>
#include <array>

#include "glands/measures.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp {

Census::Census(const SlideDescription& slide, const TissueMethod& method, const PixelBox& extent,
               const Region* region)
    : extent_(extent),
      region_(region),
      rows_(extent.top),
      settled_(extent.top),
      stretches_(extent.height()),
      lumina_(extent.height()),
      placed_(extent.top) {
  tissue_.width = slide.width;
  tissue_.height = slide.height;
  tissue_.microns_per_pixel = method.nuclei.sizes.microns_per_pixel;
  tissue_.factor = method.factor;
}

Runs Census::region_rows(std::size_t top, std::size_t bottom) const {
  const auto middle = [this](std::int32_t place) {
    return (place + 0.5) * static_cast<double>(tissue_.factor);
  };
  const auto left = static_cast<std::int32_t>(extent_.left);
  const auto right = static_cast<std::int32_t>(extent_.right);
  Runs runs;
  for (auto y = static_cast<std::int32_t>(top); y < static_cast<std::int32_t>(bottom); ++y) {
    if (region_ == nullptr) {
      runs.push_back({y, left, right});
      continue;
    }
    const Region near = region_->for_rows_of({0, middle(y), 0, middle(y)});
    for (std::int32_t x = left; x < right; ++x) {
      if (!near.contains({middle(x), middle(y)})) continue;
      if (runs.empty() || runs.back().y != y || runs.back().end != x) runs.push_back({y, x, x});
      ++runs.back().end;
    }
  }
  return runs;
}

void Census::add_stretches(const Runs& runs, Compartment compartment, std::uint32_t gland) {
  for (const PixelRun& run : runs) {
    std::vector<Stretch>& row = stretches_[run.y - extent_.top];
    row.insert(std::ranges::upper_bound(row, run.begin, {}, &Stretch::begin),
               {run.begin, run.end, compartment, gland});
  }
}

Runs Census::lumen_of(const Runs& gland) const {
  Runs lumen;
  for (const PixelRun& run : gland) {
    const Runs& row = lumina_[run.y - extent_.top];
    lumen.insert(lumen.end(), std::ranges::lower_bound(row, run.begin, {}, &PixelRun::begin),
                 std::ranges::lower_bound(row, run.end, {}, &PixelRun::begin));
  }
  return lumen;
}

void Census::add_glands(std::vector<Runs> shapes, int threads) {
  std::vector<Gland> glands(shapes.size());
  parallel_blocks(shapes.size(), 4, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t index = begin; index < end; ++index) {
      const Runs lumen = lumen_of(shapes[index]);
      glands[index] = measure_gland(tissue_, std::move(shapes[index]), lumen);
    }
  });
  for (Gland& gland : glands) {
    if (region_ == nullptr || region_->contains(gland.centre))
      gland.id = static_cast<std::uint32_t>(tissue_.glands.size() + 1);
    add_stretches(gland.pixels, Compartment::gland, gland.id);
    if (gland.id != 0) tissue_.glands.push_back(std::move(gland));
  }
}

void Census::add_rows(const CompartmentRuns& runs, std::size_t bottom, int threads) {
  const Runs inside = region_rows(rows_, bottom);
  const auto pixels_inside = [&](const Runs& part) {
    return pixels_under(tissue_, overlap_of(part, inside));
  };
  tissue_pixels_ += pixels_under(tissue_, inside) - pixels_inside(runs.empty);
  gland_pixels_ += pixels_inside(runs.glands);
  lumen_pixels_ += pixels_inside(runs.lumina);
  std::ranges::copy(overlap_of(runs.surface, inside), std::back_inserter(tissue_.surface));
  std::ranges::copy(runs.empty, std::back_inserter(empty_));
  add_stretches(runs.surface, Compartment::surface, 0);
  for (const PixelRun& run : runs.lumina) lumina_[run.y - extent_.top].push_back(run);
  for (const PixelRun& run : runs.glands) pieces_.add(run);

  rows_ = bottom;
  const auto rows = static_cast<std::int32_t>(bottom);
  add_glands(pieces_.take_finished(bottom == extent_.bottom ? INT32_MAX : rows), threads);
  for (const std::size_t end = pieces_.settled_rows(rows); settled_ < end; ++settled_)
    lumina_[settled_ - extent_.top] = Runs();
}

std::vector<Census::Home> Census::find_homes(std::span<Nucleus> nuclei) const {
  std::vector<Home> homes(nuclei.size());
  std::optional<std::size_t> near_row;
  Region near;
  for (std::size_t index = 0; index < nuclei.size(); ++index) {
    Nucleus& nucleus = nuclei[index];
    const std::size_t y = static_cast<std::size_t>(nucleus.centre.y) / tissue_.factor;
    if (y < extent_.top || y >= extent_.bottom) continue;
    const auto x = static_cast<std::int32_t>(static_cast<std::size_t>(nucleus.centre.x) / tissue_.factor);
    const std::vector<Stretch>& row = stretches_[y - extent_.top];
    const auto stretch = std::ranges::upper_bound(row, x, {}, &Stretch::end);
    Home& home = homes[index];
    if (stretch != row.end() && stretch->begin <= x) home = {stretch->gland, stretch->compartment};
    nucleus.gland = home.gland;
    nucleus.compartment = home.compartment;

    if (region_ != nullptr && near_row != y) {
      const auto edge = [this](std::size_t line) { return static_cast<double>(line * tissue_.factor); };
      near = region_->for_rows_of({0, edge(y), 0, edge(y + 1)});
      near_row = y;
    }
    home.is_in_region = region_ == nullptr || near.contains(nucleus.centre);
  }
  return homes;
}

std::span<Nucleus> Census::place(std::span<Nucleus> nuclei, int threads) {
  constexpr std::size_t block = 512;
  std::vector<std::vector<Home>> homes((nuclei.size() + block - 1) / block);
  parallel_blocks(nuclei.size(), block, threads, [&](std::size_t begin, std::size_t end, int) {
    homes[begin / block] = find_homes(nuclei.subspan(begin, end - begin));
  });
  for (; placed_ < settled_; ++placed_) stretches_[placed_ - extent_.top] = std::vector<Stretch>();

  const std::array extents{&tissue_.in_stroma, &tissue_.in_glands, &tissue_.in_surface};
  std::size_t kept = 0;
  for (std::size_t index = 0; index < nuclei.size(); ++index) {
    const Home home = homes[index / block][index % block];
    if (home.gland != 0) ++tissue_.glands[home.gland - 1].cells;
    if (!home.is_in_region) continue;
    ++extents[static_cast<std::size_t>(home.compartment)]->cells;
    if (kept != index) nuclei[kept] = std::move(nuclei[index]);
    ++kept;
    ++cells_;
    // Without a region they keep their ids.
    if (region_ != nullptr) nuclei[kept - 1].id = cells_;
  }
  return nuclei.first(kept);
}

Tissue Census::finish() {
  const double microns = tissue_.microns_per_pixel;
  const auto area = [microns](std::uint64_t pixels) {
    return static_cast<double>(pixels) * microns * microns;
  };
  const std::uint64_t surface_pixels = pixels_under(tissue_, tissue_.surface);
  tissue_.in_glands.area = area(gland_pixels_);
  tissue_.in_surface.area = area(surface_pixels);
  tissue_.in_stroma.area = area(tissue_pixels_ - gland_pixels_ - surface_pixels);
  tissue_.lumen_area = area(lumen_pixels_);
  tissue_.surface_length =
      shared_border(tissue_.surface, empty_) * microns * static_cast<double>(tissue_.factor);
  measure_neighbours(tissue_);
  return std::move(tissue_);
}

}  // namespace sclpp
