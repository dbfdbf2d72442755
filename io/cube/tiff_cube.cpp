// A TIFF's bands are the samples of its one page, or its pages.
#include <cstring>

#include "bytes/text.hpp"
#include "cube/stored_cube.hpp"
#include "image/tiff_pages.hpp"
#include "image/tiff_samples.hpp"
#include "sclpp/host_memory.hpp"
#include "sclpp/parallel.hpp"
#include "volume/stored_values.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

StoredLines read_samples(const fs::path& path, std::size_t first, std::size_t count, int threads) {
  const TiffSamples samples = read_tiff_samples(path, Tiff(path), threads, first, count);
  const ImageLayout& layout = samples.layout;
  return {{layout.height, layout.width, layout.channels}, Interleave::bip, samples.first_row, samples.values};
}

ImageLayout layout_of(const Tiff& tiff, const TiffPage& page) {
  tiff.go_to(page.offset);
  return tiff_layout(tiff);
}

StoredLines read_pages(const fs::path& path, const std::vector<TiffPage>& pages, const ImageLayout& layout,
                       std::size_t first, std::size_t count, int threads) {
  const std::size_t band_bytes = count * layout.stride;
  const auto values = allocate_host_bytes(pages.size() * band_bytes);
  parallel_for(pages.size(), threads, [&](std::size_t band, int) {
    const Tiff tiff(path);
    tiff.go_to(pages[band].offset);
    const TiffSamples samples = read_tiff_samples(path, tiff, 1, first, count);
    std::memcpy(values.get() + band * band_bytes,
                samples.values.get() + (first - samples.first_row) * layout.stride, band_bytes);
  });
  return {{count, layout.width, pages.size()}, Interleave::bsq, first, values};
}

}  // namespace

bool is_multiband_tiff(const fs::path& path) {
  if (!has_extension(path, ".tif") && !has_extension(path, ".tiff")) return false;
  try {
    const Tiff tiff(path);
    const bool is_grey = tiff.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC) <= PHOTOMETRIC_MINISBLACK;
    const std::size_t channels = tiff_layout(tiff).channels;
    if (channels > 1) {
      std::uint16_t count = 0;
      const std::uint16_t* extras = nullptr;
      TIFFGetField(tiff.handle(), TIFFTAG_EXTRASAMPLES, &count, &extras);
      const bool has_alpha = count == 1 && extras[0] != EXTRASAMPLE_UNSPECIFIED;
      return !has_alpha && (channels > 4 || (is_grey && channels != 3));
    }
    const std::vector<TiffPage> pages = pages_of(tiff);
    return pages.size() > 1 && layout_of(tiff, pages[1]) == layout_of(tiff, pages[0]);
  } catch (const Error&) {
    // Whoever reads it as an image says what is wrong.
    return false;
  }
}

StoredCube open_tiff_cube(const fs::path& path, int threads) {
  const Tiff tiff(path);
  const std::optional<double> no_data = tiff.no_data();
  const std::vector<TiffPage> pages = pages_of(tiff);
  const ImageLayout layout = layout_of(tiff, pages[0]);
  for (std::size_t page = 1; page < pages.size(); ++page) {
    if (layout_of(tiff, pages[page]) != layout || layout.channels > 1)
      fail("the TIFF's {} pages are not bands, which are grey and of one size and type", pages.size());
  }
  StoredCube cube{"TIFF", {layout.height, layout.width, layout.channels * pages.size()}, layout.type};
  byte_count(std::array{cube.shape.lines, cube.shape.samples, cube.shape.bands}, cube.type);
  cube.ignored_value = no_data;
  cube.fetch = [path, pages, layout, threads](std::size_t first, std::size_t count) {
    return pages.size() == 1 ? read_samples(path, first, count, threads)
                             : read_pages(path, pages, layout, first, count, threads);
  };
  return cube;
}

}  // namespace sclpp::io
