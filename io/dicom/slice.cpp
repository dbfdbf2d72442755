#include "dicom/slice.hpp"

#include <gdcmImageReader.h>
#include <gdcmSequenceOfItems.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>

#include "bytes/inflater.hpp"
#include "bytes/text.hpp"
#include "dicom/isolation.hpp"
#include "volume/formats.hpp"

namespace sclpp::io {
namespace {

namespace fs = std::filesystem;

struct Attribute {
  std::uint16_t group;
  std::uint16_t element;
  std::string_view name;

  [[nodiscard]] gdcm::Tag tag() const { return {group, element}; }
};

constexpr Attribute image_type{0x0008, 0x0008, "ImageType"};
constexpr Attribute modality{0x0008, 0x0060, "Modality"};
constexpr Attribute series_description{0x0008, 0x103e, "SeriesDescription"};
constexpr Attribute slice_thickness{0x0018, 0x0050, "SliceThickness"};
constexpr Attribute spacing_between_slices{0x0018, 0x0088, "SpacingBetweenSlices"};
constexpr Attribute imager_spacing{0x0018, 0x1164, "ImagerPixelSpacing"};
constexpr Attribute series_uid{0x0020, 0x000e, "SeriesInstanceUID"};
constexpr Attribute instance_number{0x0020, 0x0013, "InstanceNumber"};
constexpr Attribute image_position{0x0020, 0x0032, "ImagePositionPatient"};
constexpr Attribute image_orientation{0x0020, 0x0037, "ImageOrientationPatient"};
constexpr Attribute plane_position{0x0020, 0x9113, "PlanePositionSequence"};
constexpr Attribute plane_orientation{0x0020, 0x9116, "PlaneOrientationSequence"};
constexpr Attribute samples_per_pixel{0x0028, 0x0002, "SamplesPerPixel"};
constexpr Attribute photometric{0x0028, 0x0004, "PhotometricInterpretation"};
constexpr Attribute number_of_frames{0x0028, 0x0008, "NumberOfFrames"};
constexpr Attribute rows{0x0028, 0x0010, "Rows"};
constexpr Attribute columns{0x0028, 0x0011, "Columns"};
constexpr Attribute pixel_spacing{0x0028, 0x0030, "PixelSpacing"};
constexpr Attribute bits_allocated{0x0028, 0x0100, "BitsAllocated"};
constexpr Attribute bits_stored{0x0028, 0x0101, "BitsStored"};
constexpr Attribute high_bit{0x0028, 0x0102, "HighBit"};
constexpr Attribute pixel_representation{0x0028, 0x0103, "PixelRepresentation"};
constexpr Attribute rescale_intercept{0x0028, 0x1052, "RescaleIntercept"};
constexpr Attribute rescale_slope{0x0028, 0x1053, "RescaleSlope"};
constexpr Attribute modality_table{0x0028, 0x3000, "ModalityLUTSequence"};
constexpr Attribute pixel_measures{0x0028, 0x9110, "PixelMeasuresSequence"};
constexpr Attribute value_transformation{0x0028, 0x9145, "PixelValueTransformationSequence"};
constexpr Attribute frame_offsets{0x3004, 0x000c, "GridFrameOffsetVector"};
constexpr Attribute dose_scaling{0x3004, 0x000e, "DoseGridScaling"};
constexpr Attribute shared_groups{0x5200, 0x9229, "SharedFunctionalGroupsSequence"};
constexpr Attribute per_frame_groups{0x5200, 0x9230, "PerFrameFunctionalGroupsSequence"};
constexpr Attribute pixel_data{0x7fe0, 0x0010, "PixelData"};

constexpr std::size_t preamble_bytes = 132;

/// A data set in which an absent attribute reads as empty.
class Attributes {
 public:
  Attributes() = default;
  explicit Attributes(const gdcm::DataSet& set) : set_(set) {}

  [[nodiscard]] bool empty() const { return set_.IsEmpty(); }
  [[nodiscard]] std::string_view text(const Attribute& attribute) const { return trim(bytes(attribute)); }

  [[nodiscard]] std::vector<double> numbers(const Attribute& attribute) const {
    auto values = parse_numbers<double>(text(attribute), "\\", attribute.name);
    for (const double value : values) {
      if (!std::isfinite(value)) fail("{} has the invalid value {}", attribute.name, value);
    }
    return values;
  }

  [[nodiscard]] double number(const Attribute& attribute, double by_default) const {
    const auto values = numbers(attribute);
    return values.empty() ? by_default : values.front();
  }

  [[nodiscard]] unsigned unsigned_short(const Attribute& attribute, std::uint16_t by_default = 0) const {
    std::uint16_t value = by_default;
    const std::string_view stored = bytes(attribute);
    if (stored.size() >= sizeof value) std::memcpy(&value, stored.data(), sizeof value);
    return value;
  }

  [[nodiscard]] std::vector<Attributes> items(const Attribute& attribute) const {
    std::vector<Attributes> all;
    if (!set_.FindDataElement(attribute.tag())) return all;
    if (const auto sequence = set_.GetDataElement(attribute.tag()).GetValueAsSQ()) {
      for (const gdcm::Item& item : sequence->Items) all.emplace_back(item.GetNestedDataSet());
    }
    return all;
  }

  [[nodiscard]] Attributes first_item(const Attribute& attribute) const {
    const auto all = items(attribute);
    return all.empty() ? Attributes() : all.front();
  }

 private:
  [[nodiscard]] std::string_view bytes(const Attribute& attribute) const {
    if (!set_.FindDataElement(attribute.tag())) return {};
    const gdcm::ByteValue* value = set_.GetDataElement(attribute.tag()).GetByteValue();
    return value == nullptr ? std::string_view() : std::string_view(value->GetPointer(), value->GetLength());
  }

  gdcm::DataSet set_;
};

Slice::Text fixed_text(std::string_view text) {
  Slice::Text fixed{};
  text.copy(fixed.data(), fixed.size() - 1);
  return fixed;
}

std::string unsupported_pixels(const Attributes& file) {
  const unsigned bits = file.unsigned_short(bits_allocated);
  if (file.unsigned_short(samples_per_pixel) > 1 || file.text(photometric) == "PALETTE COLOR")
    return "colour images";
  if (file.text(image_type).find("MOSAIC") != std::string_view::npos) return "mosaics of slices";
  if (!file.items(modality_table).empty()) return "pixels with a modality lookup table";
  return bits == 8 || bits == 16 || bits == 32 ? "" : fmt::format("{}-bit pixels", bits);
}

/// What all the frames of a file have in common.
Slice describe_file(const Attributes& file) {
  Slice slice;
  slice.series = fixed_text(file.text(series_uid));
  slice.description = fixed_text(file.text(series_description));
  if (!file.text(modality).empty())
    slice.modality = file.text(modality) == "CT" ? Modality::ct : Modality::other;
  slice.instance_number = file.number(instance_number, 0);
  slice.unsupported = fixed_text(unsupported_pixels(file));
  if (slice.unsupported[0] != '\0') return slice;

  slice.columns = file.unsigned_short(columns);
  slice.rows = file.unsigned_short(rows);
  const unsigned bits = file.unsigned_short(bits_allocated);
  const bool is_signed = file.unsigned_short(pixel_representation) != 0;
  if (bits == 8) slice.type = is_signed ? ElementType::i8 : ElementType::u8;
  if (bits == 16) slice.type = is_signed ? ElementType::i16 : ElementType::u16;
  if (bits == 32) slice.type = is_signed ? ElementType::i32 : ElementType::u32;
  slice.bits_stored = std::clamp(file.unsigned_short(bits_stored, bits), 1U, bits);
  slice.high_bit = std::clamp(file.unsigned_short(high_bit), slice.bits_stored - 1, bits - 1);
  return slice;
}

/// An enhanced file describes a frame in groups, which are the frame's own or shared. A classic file has the
/// same attributes at its top level.
void describe_frame(Slice& slice, const Attributes& file, const Attributes& shared, const Attributes& own) {
  const auto group = [&](const Attribute& sequence) {
    Attributes found = own.first_item(sequence);
    if (found.empty()) found = shared.first_item(sequence);
    return found.empty() ? file : found;
  };
  const Attributes transformation = group(value_transformation);
  slice.slope = transformation.number(rescale_slope, file.number(dose_scaling, 1));
  if (slice.slope == 0) slice.slope = 1;
  slice.intercept = transformation.number(rescale_intercept, 0);

  const Attributes measures = group(pixel_measures);
  if (const auto spacing =
          measures.numbers(measures.text(pixel_spacing).empty() ? imager_spacing : pixel_spacing);
      !spacing.empty()) {
    slice.spacing = {spacing_or_one(spacing.back()), spacing_or_one(spacing.front()), 1};
  }
  slice.spacing[2] =
      spacing_or_one(measures.number(spacing_between_slices, measures.number(slice_thickness, 1)));

  const auto position = group(plane_position).numbers(image_position);
  const auto cosines = group(plane_orientation).numbers(image_orientation);
  slice.placed = position.size() == 3 && cosines.size() == 6;
  if (!slice.placed) return;
  slice.position = {position[0], position[1], position[2]};
  slice.along_row = {cosines[0], cosines[1], cosines[2]};
  slice.along_column = {cosines[3], cosines[4], cosines[5]};
}

std::vector<Slice> describe_frames(const Attributes& file, const Slice& common, std::size_t count) {
  const Attributes shared = file.first_item(shared_groups);
  const std::vector<Attributes> own = file.items(per_frame_groups);
  const std::vector<double> offsets = file.numbers(frame_offsets);
  std::vector<Slice> slices(count, common);
  for (std::size_t frame = 0; frame < count; ++frame) {
    Slice& slice = slices[frame];
    slice.frame = frame;
    if (common.offset) slice.offset = *common.offset + frame * common.bytes();
    describe_frame(slice, file, shared, frame < own.size() ? own[frame] : Attributes());
    if (frame < own.size() || frame == 0) continue;
    // Frames without positions of their own follow the first along its normal.
    const double distance = offsets.size() == count ? offsets[frame] - offsets[0] : slice.spacing[2] * frame;
    const Vector normal = unit_normal(slice.along_row, slice.along_column);
    if (slice.placed) slice.position = difference(slice.position, scaled(normal, -distance));
  }
  return slices;
}

/// GDCM fills what a file lacks with zeros, so its length is checked first. The pixel data's value starts at
/// `start`, just after its length.
void check_pixel_data(const InputFile& file, const gdcm::FileMetaInformation& meta, std::size_t start,
                      std::size_t bytes) {
  const gdcm::TransferSyntax& syntax = meta.GetDataSetTransferSyntax();
  if (syntax.IsEncoded()) {
    return Inflater(file, preamble_bytes + meta.GetLength<gdcm::ExplicitDataElement>(), Compression::deflate)
        .finish();
  }
  auto length = file.read_value<std::uint32_t>(start - 4);
  if (syntax.GetSwapCode() == gdcm::SwapCode::BigEndian) length = __builtin_bswap32(length);
  if (!gdcm::VL(length).IsUndefined()) {
    if (length < bytes && !syntax.IsEncapsulated()) {
      fail("cut off: expected {} bytes of pixels, found {}", bytes, length);
    }
    return file.require(start, length);
  }
  // Compressed pixels are a run of items, each a tag and a length, and then a closing tag.
  constexpr std::uint32_t item_tag = 0xe000fffe;
  constexpr std::uint32_t closing_tag = 0xe0ddfffe;
  while (file.read_value<std::uint32_t>(start) == item_tag)
    start += 8 + std::size_t{file.read_value<std::uint32_t>(start + 4)};
  file.require(start, 8);
  if (file.read_value<std::uint32_t>(start) != closing_tag) fail("the pixels are damaged at byte {}", start);
}

bool holds_an_image(const gdcm::File& file) {
  gdcm::MediaStorage storage;
  storage.SetFromHeader(file.GetHeader());
  if (storage.IsUndefined()) storage.SetFromDataSet(file.GetDataSet());
  const bool has_rows = file.GetDataSet().FindDataElement(rows.tag());
  return storage.IsUndefined() ? has_rows : gdcm::MediaStorage::IsImage(storage);
}

}  // namespace

bool claims_to_be_dicom(const fs::path& path) {
  return has_extension(path, ".dcm") || has_extension(path, ".ima") ||
         InputFile(path).read_up_to(preamble_bytes - 4, 4) == "DICM";
}

std::vector<Slice> read_slice_headers(const fs::path& path) {
  const InputFile input(path);
  // GDCM allocates and clears whatever a garbled length asks for, up to 4 GiB.
  limit_memory_growth((std::size_t{128} << 20) + 32 * input.size());
  std::ifstream stream(path, std::ios::binary);
  gdcm::Reader reader;
  reader.SetStream(stream);
  // A file without the preamble starts with its first group, 2 or 8.
  const std::string start = input.read_up_to(0, 2);
  if (!claims_to_be_dicom(path) && trim(start) != "\x02" && trim(start) != "\x08") return {};
  if (!reader.ReadUpToTag(pixel_data.tag(), {pixel_data.tag()})) fail("cut off or damaged: not valid DICOM");
  if (!holds_an_image(reader.GetFile())) return {};

  const Attributes file(reader.GetFile().GetDataSet());
  const gdcm::FileMetaInformation& meta = reader.GetFile().GetHeader();
  const gdcm::TransferSyntax& syntax = meta.GetDataSetTransferSyntax();
  if (!stream.good() && !syntax.IsEncoded())
    fail("cut off: it ends at byte {}, before its pixels", input.size());
  Slice common = describe_file(file);
  if (common.unsupported[0] != '\0') return {common};

  const double frames = std::max(file.number(number_of_frames, 1), 1.0);
  if (common.bytes() == 0 || frames > static_cast<double>(input.size())) {
    fail("the header is damaged: it gives {} frames of {}x{} pixels", frames, common.columns, common.rows);
  }
  const auto count = static_cast<std::size_t>(frames);
  const std::size_t offset = stream.tellg();
  check_pixel_data(input, meta, offset, count * common.bytes());
  // Big-endian bytes may be swapped in pairs, which is left to GDCM.
  common.big_endian = syntax == gdcm::TransferSyntax::ExplicitVRBigEndian && size_of(common.type) > 1;
  if (common.big_endian || syntax == gdcm::TransferSyntax::ImplicitVRLittleEndian ||
      syntax == gdcm::TransferSyntax::ExplicitVRLittleEndian) {
    common.offset = offset;
  }
  return describe_frames(file, common, count);
}

void decode_pixels(const fs::path& path, std::span<std::byte> pixels) {
  gdcm::ImageReader reader;
  reader.SetFileName(path.c_str());
  if (!reader.Read() || reader.GetImage().GetBufferLength() != pixels.size() ||
      !reader.GetImage().GetBuffer(reinterpret_cast<char*>(pixels.data()))) {
    fail("the pixels are damaged, or compressed in a way that is not supported");
  }
}

}  // namespace sclpp::io
