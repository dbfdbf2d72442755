#include "image/tiff.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "bytes/text.hpp"
#include "image/formats.hpp"

namespace sclpp::io {
namespace {

int keep_error(TIFF* /*tiff*/, void* error, const char* /*module*/, const char* format, va_list values) {
  std::string& first = *static_cast<std::string*>(error);
  char message[256];
  std::vsnprintf(message, sizeof message, format, values);
  if (first.empty()) first = trim(std::string_view(message).substr(message[0] == ':' ? 1 : 0));
  return 1;
}

constexpr std::string_view too_few_pieces = "it lists too few strips or tiles for its size";

/// libtiff only warns of damaged JPEG data and of a short list of pieces, and makes up the rest.
int keep_damage(TIFF* tiff, void* error, const char* module, const char* format, va_list values) {
  const std::string_view source = module == nullptr ? "" : module;
  if (source == "JPEGLib") keep_error(tiff, error, module, format, values);
  if (source == "TIFFFetchStripThing") {
    std::string warning;
    keep_error(tiff, &warning, module, format, values);
    if (warning.find("Offsets") != std::string::npos) *static_cast<std::string*>(error) = too_few_pieces;
  }
  return 1;
}

/// Catches an absurd header before any memory is asked for. Other compressions have no such bound.
bool could_hold_a_piece(TIFF* tiff) {
  std::uint16_t compression = 0;
  TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &compression);
  const std::array bounded{COMPRESSION_NONE, COMPRESSION_PACKBITS, COMPRESSION_LZW, COMPRESSION_DEFLATE,
                           COMPRESSION_ADOBE_DEFLATE};
  struct stat status {};
  if (std::ranges::count(bounded, compression) == 0 || fstat(TIFFFileno(tiff), &status) != 0) return true;
  const bool tiled = TIFFIsTiled(tiff) != 0;
  // A sparse file need have no tile at all.
  if (tiled && TIFFGetStrileByteCount(tiff, 0) == 0) return true;
  const std::size_t best_ratio = compression == COMPRESSION_NONE ? 1 : 4096;
  return (tiled ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff)) / best_ratio <=
         static_cast<std::size_t>(status.st_size);
}

/// 0 for a unit that is not known.
double microns_in(std::string_view unit) {
  for (const std::string_view name :
       {"µm", "μm", "um", "micron", "microns", "\\u00B5m", "&#181;m", "&#xB5;m"}) {
    if (unit == name) return 1;
  }
  return unit == "nm"   ? 1e-3
         : unit == "mm" ? 1e3
         : unit == "cm" ? microns_per_centimetre
         : unit == "m"  ? 1e6
                        : 0;
}

double ome_pixel_size(std::string_view xml, char axis) {
  const std::string_view number = value_after(xml, fmt::format(" PhysicalSize{}=\"", axis), '"');
  const std::string_view unit = value_after(xml, fmt::format(" PhysicalSize{}Unit=\"", axis), '"');
  double size = 0;
  std::from_chars(number.data(), number.data() + number.size(), size);
  return unit.empty() ? size : size * microns_in(unit);
}

}  // namespace

std::string_view value_after(std::string_view text, std::string_view key, char end) {
  const std::size_t start = text.find(key);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + key.size());
  return text.substr(0, text.find(end));
}

Tiff::Tiff(const std::filesystem::path& path) {
  // Without "m", a file that shrinks or a disk that fails would be a signal, not an error.
  open(::open(path.c_str(), O_RDONLY | O_CLOEXEC), "rm");
  if (error_ == too_few_pieces || !could_hold_a_piece(handle_)) {
    TIFFClose(handle_);
    fail("the TIFF is damaged or cut off: {}",
         error_ == too_few_pieces ? too_few_pieces : "it is too short for its size");
  }
  // libtiff reports a bad optional tag as an error, and then reads the file well.
  error_.clear();
}

Tiff::Tiff(const OutputFile& file, std::size_t most_bytes) {
  open(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0), most_bytes < 4'000'000'000 ? "w" : "w8");
}

Tiff::~Tiff() {
  TIFFClose(handle_);
}

void Tiff::open(int descriptor, const char* mode) {
  if (descriptor < 0) fail("cannot open: {}", std::generic_category().message(errno));
  TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, keep_error, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options, keep_damage, &error_);
  handle_ = TIFFFdOpenExt(descriptor, "", mode, options);
  TIFFOpenOptionsFree(options);
  if (handle_ != nullptr) return;
  close(descriptor);
  fail("{}: {}", *mode == 'r' ? "the TIFF is damaged or cut off" : "cannot write", error_);
}

void Tiff::check(bool succeeded) const {
  if (succeeded && error_.empty()) return;
  fail("{}: {}",
       TIFFGetMode(handle_) == O_RDONLY ? "cannot read the TIFF, which may be damaged or cut off"
                                        : "cannot write",
       error_.empty() ? "libtiff gives no reason" : error_);
}

void Tiff::go_to(toff_t offset) const {
  if (TIFFCurrentDirOffset(handle_) != offset) check(TIFFSetSubDirectory(handle_, offset) != 0);
}

bool Tiff::ends_in_other_data() const {
  std::uint16_t count = 0;
  const std::uint16_t* extras = nullptr;
  TIFFGetField(handle_, TIFFTAG_EXTRASAMPLES, &count, &extras);
  return count > 0 && extras[count - 1] == EXTRASAMPLE_UNSPECIFIED;
}

std::optional<double> Tiff::no_data() const {
  const TIFFField* field = TIFFFindField(handle_, TIFFTAG_GDAL_NODATA, TIFF_ASCII);
  if (field == nullptr) return {};
  // A libtiff that does not know the tag gives its length too.
  std::uint32_t length = 0;
  const char* text = "";
  TIFFFieldPassCount(field) != 0 ? TIFFGetField(handle_, TIFFTAG_GDAL_NODATA, &length, &text)
                                 : TIFFGetField(handle_, TIFFTAG_GDAL_NODATA, &text);
  const auto values = parse_numbers<double>(
      TIFFFieldPassCount(field) != 0 ? std::string_view(text, length) : text, " ", "GDAL_NODATA");
  return values.empty() ? std::nullopt : std::optional(values[0]);
}

std::optional<double> Tiff::microns_per_pixel() const {
  const std::string_view description = get<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  if (const auto ome = plausible_microns(ome_pixel_size(description, 'X'), ome_pixel_size(description, 'Y')))
    return ome;
  const auto code = get<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  const double unit = code == RESUNIT_CENTIMETER ? microns_per_centimetre
                      : code == RESUNIT_INCH     ? microns_per_inch
                                                 : microns_in(value_after(description, "\nunit=", '\n'));
  const auto across = get<float>(TIFFTAG_XRESOLUTION);
  const auto down = get<float>(TIFFTAG_YRESOLUTION);
  return plausible_microns(unit / across, unit / (down > 0 ? down : across));
}

void Tiff::describe(const ImageLayout& layout, std::optional<double> microns_per_pixel) const {
  set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(layout.width));
  set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(layout.height));
  set(TIFFTAG_SAMPLESPERPIXEL, static_cast<int>(layout.channels));
  set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * size_of(layout.type)));
  set(TIFFTAG_SAMPLEFORMAT, layout.type == ElementType::f32   ? SAMPLEFORMAT_IEEEFP
                            : layout.type == ElementType::i32 ? SAMPLEFORMAT_INT
                                                              : SAMPLEFORMAT_UINT);
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set(TIFFTAG_PHOTOMETRIC, layout.channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
  if (layout.channels == 4) set(TIFFTAG_EXTRASAMPLES, 1, &alpha);
  if (!(microns_per_pixel > 0)) return;
  set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER);
  set(TIFFTAG_XRESOLUTION, microns_per_centimetre / *microns_per_pixel);
  set(TIFFTAG_YRESOLUTION, microns_per_centimetre / *microns_per_pixel);
}

void encode_tiff(OutputFile& file, const Image& image) {
  const Tiff tiff(file, image.packed().bytes());
  tiff.describe(image, image.microns_per_pixel);
  const std::size_t rows = (std::size_t{1} << 20) / image.row_bytes() + 1;
  tiff.set(TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(std::min(rows, image.height)));
  // A further write to a strip is appended to it.
  const std::size_t step = image.stride == image.row_bytes() ? rows : 1;
  for (std::size_t y = 0; y < image.height; y += step) {
    const auto bytes = static_cast<tmsize_t>(std::min(step, image.height - y) * image.row_bytes());
    tiff.check(TIFFWriteRawStrip(tiff.handle(), y / rows, const_cast<std::uint8_t*>(image.row(y)), bytes) ==
               bytes);
  }
  tiff.check(TIFFWriteDirectory(tiff.handle()) != 0);
}

}  // namespace sclpp::io
