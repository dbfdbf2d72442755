#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace sclpp {

enum class ElementType : std::uint8_t { u8, i8, u16, i16, u32, i32, u64, i64, f32, f64 };

/// NumPy's names, in the order of ElementType.
inline constexpr std::array<std::string_view, 10> element_type_names{
    "uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float32", "float64"};

constexpr std::string_view name_of(ElementType type) {
  return element_type_names[static_cast<std::size_t>(type)];
}

/// Calls `visitor(T{})` with the C++ type that `type` stands for.
template <class Visitor>
constexpr decltype(auto) visit_type(ElementType type, Visitor&& visitor) {
  // clang-format off
  switch (type) {  // NOLINTBEGIN(bugprone-branch-clone)
    case ElementType::u8: return visitor(std::uint8_t{});
    case ElementType::i8: return visitor(std::int8_t{});
    case ElementType::u16: return visitor(std::uint16_t{});
    case ElementType::i16: return visitor(std::int16_t{});
    case ElementType::u32: return visitor(std::uint32_t{});
    case ElementType::i32: return visitor(std::int32_t{});
    case ElementType::u64: return visitor(std::uint64_t{});
    case ElementType::i64: return visitor(std::int64_t{});
    case ElementType::f32: return visitor(float{});
    default: return visitor(double{});
  }  // NOLINTEND(bugprone-branch-clone)
  // clang-format on
}

constexpr std::size_t size_of(ElementType type) {
  return visit_type(type, [](auto value) { return sizeof(value); });
}

template <class T>
consteval ElementType element_type_of() {
  for (std::size_t index = 0; index < element_type_names.size(); ++index) {
    const auto type = static_cast<ElementType>(index);
    if (visit_type(type, [](auto value) { return std::is_same_v<decltype(value), T>; })) return type;
  }
  throw "not an element type";
}

}  // namespace sclpp
