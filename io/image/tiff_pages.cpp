#include "image/tiff_pages.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "bytes/text.hpp"

namespace sclpp::io {
namespace {

double number_after(std::string_view text, std::string_view key, char end) {
  const std::string_view digits = value_after(text, key, end);
  double number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return number;
}

/// OME lists a slide's label and overview as images, and some writers its levels too. `image` starts at one.
bool goes_with(std::string_view image, const TiffPage& first) {
  const std::string name = lower_case(value_after(image.substr(0, image.find('>')), " Name=\"", '"'));
  const double width = number_after(image, " SizeX=\"", '"');
  const double height = number_after(image, " SizeY=\"", '"');
  const double across = width / static_cast<double>(first.width);
  const double down = height / static_cast<double>(first.height);
  return (across < 0.6 && std::abs(across / down - 1) < 2 / std::min(width, height)) ||
         std::ranges::any_of(std::array{"label", "macro", "overview", "preview", "thumbnail"},
                             [&](const char* word) { return name.find(word) != std::string::npos; });
}

}  // namespace

std::vector<TiffPage> pages_of(const Tiff& tiff) {
  const double planes = number_after(tiff.get<const char*>(TIFFTAG_IMAGEDESCRIPTION, ""), "\nimages=", '\n');
  const std::size_t samples = tiff.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  std::vector<TiffPage> pages;
  while (true) {
    if (pages.empty() ||
        (tiff.get<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0)
      pages.push_back({TIFFCurrentDirOffset(tiff.handle()), tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                       tiff.get<std::uint32_t>(TIFFTAG_IMAGELENGTH)});
    if (TIFFLastDirectory(tiff.handle()) != 0) break;
    if (TIFFReadDirectory(tiff.handle()) == 0) tiff.check(false);
  }
  // ImageJ lists only the first page of a stack of over 4 GB.
  if (planes > static_cast<double>(pages.size() * samples))
    fail("ImageJ's stack has {} images, but the TIFF lists only {}; save it as a BigTIFF", planes,
         pages.size());
  return pages;
}

void check_one_picture(const std::filesystem::path& path) {
  const Tiff tiff(path);
  const std::string description = tiff.get<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  const std::vector<TiffPage> pages = pages_of(tiff);
  const TiffPage& first = pages[0];
  for (std::size_t page = 1; page < pages.size(); ++page) {
    const TiffPage& later = pages[page];
    if (later.width == first.width && later.height == first.height)
      fail("the TIFF is a stack of several pages; save one of them, or merge its channels into RGB");
    if (later.width * later.height > first.width * first.height)
      fail(
          "the TIFF's first page is not its largest, so it may be a label or a thumbnail; save the picture "
          "alone");
  }
  constexpr std::string_view tag = "<Image ";
  for (std::size_t at = description.find(tag); at != std::string::npos;) {
    at = description.find(tag, at + 1);
    if (at != std::string::npos && !goes_with(std::string_view(description).substr(at), first))
      fail("the OME-TIFF holds several scenes; save each on its own");
  }
}

}  // namespace sclpp::io
