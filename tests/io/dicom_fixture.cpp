#include "io/dicom_fixture.hpp"

#include <fmt/core.h>
#include <gdcmImageChangeTransferSyntax.h>
#include <gdcmImageReader.h>
#include <gdcmWriter.h>

#include <sstream>

namespace test {
namespace {

template <class T>
std::string little_endian(std::size_t value) {
  return bytes_of(std::vector{static_cast<T>(value)});
}

std::string tag_bytes(std::uint32_t tag) {
  return little_endian<std::uint16_t>(tag >> 16) + little_endian<std::uint16_t>(tag);
}

}  // namespace

Dicom Dicom::slice(double z, const Values& pixels) {
  return Dicom()
      .set(tag::sop_class, "UI", "1.2.840.10008.5.1.4.1.1.2")
      .set(tag::sop_instance, "UI", "1.2.3.4")
      .set(tag::modality, "CS", "CT")
      .set(tag::series, "UI", "1.2.3")
      .set(tag::position, "DS", fmt::format("10\\20\\{}", z))
      .set(tag::orientation, "DS", R"(1\0\0\0\1\0)")
      .set(tag::pixel_spacing, "DS", "0.5\\0.75")
      .set(tag::photometric, "CS", "MONOCHROME2")
      .set_short(tag::samples, 1)
      .set_short(tag::rows, 2)
      .set_short(tag::columns, 3)
      .set_short(tag::bits_allocated, 16)
      .set_short(tag::bits_stored, 16)
      .set_short(tag::high_bit, 15)
      .set_short(tag::is_signed, 1)
      .set(tag::pixels, "OW", stored_as(sclpp::ElementType::i16, pixels));
}

Dicom& Dicom::set(std::uint32_t tag, std::string_view representation, std::string value) {
  if (value.size() % 2 == 1) value += representation == "UI" ? '\0' : ' ';
  const bool is_long = representation == "OW" || representation == "SQ";
  const std::string length = is_long ? std::string(2, '\0') + little_endian<std::uint32_t>(value.size())
                                     : little_endian<std::uint16_t>(value.size());
  elements_[tag] = tag_bytes(tag).append(representation) + length + value;
  return *this;
}

Dicom& Dicom::set_short(std::uint32_t tag, std::uint16_t value) {
  return set(tag, "US", little_endian<std::uint16_t>(value));
}

Dicom& Dicom::set_items(std::uint32_t tag, const std::vector<Dicom>& items) {
  std::string value;
  for (const Dicom& item : items) {
    value += tag_bytes(0xfffe'e000) + little_endian<std::uint32_t>(item.data_set().size()) + item.data_set();
  }
  return set(tag, "SQ", value);
}

Dicom& Dicom::remove(std::uint32_t tag) {
  elements_.erase(tag);
  return *this;
}

std::string Dicom::data_set() const {
  std::string bytes;
  for (const auto& element : elements_) bytes += element.second;
  return bytes;
}

std::string Dicom::file() const {
  Dicom meta;
  meta.set(0x0002'0002, "UI", elements_.at(tag::sop_class).substr(8));
  meta.set(0x0002'0010, "UI", "1.2.840.10008.1.2.1");
  meta.set(0x0002'0000, "UL", little_endian<std::uint32_t>(meta.data_set().size()));
  return std::string(128, '\0') + "DICM" + meta.data_set() + data_set();
}

std::string Dicom::file_in(const char* syntax_uid) const {
  std::istringstream input(file());
  gdcm::ImageReader reader;
  reader.SetStream(input);
  REQUIRE(reader.Read());
  const gdcm::TransferSyntax syntax = gdcm::TransferSyntax::GetTSType(syntax_uid);
  if (syntax.IsEncapsulated()) {
    gdcm::ImageChangeTransferSyntax change;
    change.SetTransferSyntax(syntax);
    change.SetInput(reader.GetImage());
    REQUIRE(change.Change());
    gdcm::DataElement pixels = change.GetOutput().GetDataElement();
    pixels.SetVR(gdcm::VR::OB);
    reader.GetFile().GetDataSet().Replace(pixels);
  }
  reader.GetFile().GetHeader().Clear();
  reader.GetFile().GetHeader().SetDataSetTransferSyntax(syntax);

  std::ostringstream output;
  gdcm::Writer writer;
  writer.SetStream(output);
  writer.SetFile(reader.GetFile());
  REQUIRE(writer.Write());
  return output.str();
}

}  // namespace test
