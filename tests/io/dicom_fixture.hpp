#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "io/fixtures.hpp"

namespace test {

/// A DICOM data set, encoded in explicit little-endian without the help of the library under test.
class Dicom {
 public:
  /// An axial CT slice of 3 columns and 2 rows of int16.
  static Dicom slice(double z, const Values& pixels = ramp(6));

  /// A tag is written 0xGGGGEEEE.
  Dicom& set(std::uint32_t tag, std::string_view representation, std::string value);
  Dicom& set_short(std::uint32_t tag, std::uint16_t value);
  Dicom& set_items(std::uint32_t tag, const std::vector<Dicom>& items);
  Dicom& remove(std::uint32_t tag);

  [[nodiscard]] std::string data_set() const;
  [[nodiscard]] std::string file() const;
  /// The file in another transfer syntax, converted by GDCM.
  [[nodiscard]] std::string file_in(const char* syntax_uid) const;

 private:
  std::map<std::uint32_t, std::string> elements_;
};

namespace tag {
constexpr std::uint32_t image_type = 0x0008'0008;
constexpr std::uint32_t sop_class = 0x0008'0016;
constexpr std::uint32_t sop_instance = 0x0008'0018;
constexpr std::uint32_t modality = 0x0008'0060;
constexpr std::uint32_t description = 0x0008'103e;
constexpr std::uint32_t spacing_between_slices = 0x0018'0088;
constexpr std::uint32_t series = 0x0020'000e;
constexpr std::uint32_t instance_number = 0x0020'0013;
constexpr std::uint32_t position = 0x0020'0032;
constexpr std::uint32_t orientation = 0x0020'0037;
constexpr std::uint32_t plane_position = 0x0020'9113;
constexpr std::uint32_t plane_orientation = 0x0020'9116;
constexpr std::uint32_t samples = 0x0028'0002;
constexpr std::uint32_t photometric = 0x0028'0004;
constexpr std::uint32_t frames = 0x0028'0008;
constexpr std::uint32_t rows = 0x0028'0010;
constexpr std::uint32_t columns = 0x0028'0011;
constexpr std::uint32_t pixel_spacing = 0x0028'0030;
constexpr std::uint32_t bits_allocated = 0x0028'0100;
constexpr std::uint32_t bits_stored = 0x0028'0101;
constexpr std::uint32_t high_bit = 0x0028'0102;
constexpr std::uint32_t is_signed = 0x0028'0103;
constexpr std::uint32_t intercept = 0x0028'1052;
constexpr std::uint32_t slope = 0x0028'1053;
constexpr std::uint32_t value_transformation = 0x0028'9145;
constexpr std::uint32_t shared_groups = 0x5200'9229;
constexpr std::uint32_t per_frame_groups = 0x5200'9230;
constexpr std::uint32_t pixels = 0x7fe0'0010;
}  // namespace tag

}  // namespace test
