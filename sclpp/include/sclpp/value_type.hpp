#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace sclpp {

/// The type of a kernel's value, or of what its pointer points to, as far as the host can check it.
struct ValueType {
  /// `any` is not checked; `record` is a struct or union, of which only the size is known.
  enum class Base : std::uint8_t {
    any,
    record,
    boolean,
    i8,
    u8,
    i16,
    u16,
    i32,
    u32,
    i64,
    u64,
    f16,
    f32,
    f64
  };

  Base base = Base::any;
  std::uint8_t lanes = 1;   ///< 4 for a float4, and for a float3, which is stored like one.
  std::uint32_t bytes = 0;  ///< 0 if unknown.

  /// As OpenCL C spells it, such as "uint" or "float4".
  [[nodiscard]] std::string name() const;

  bool operator==(const ValueType&) const = default;
};

namespace detail {

/// cl_float4 and its relatives.
template <class T>
concept ClVector = std::is_union_v<T> && std::is_array_v<decltype(T::s)>;

template <class T>
inline constexpr bool is_std_array = false;
template <class T, size_t N>
inline constexpr bool is_std_array<std::array<T, N>> = true;

template <class T>
constexpr ValueType::Base base_of() {
  using Base = ValueType::Base;
  if constexpr (std::is_same_v<T, bool>) {
    return Base::boolean;
  } else if constexpr (std::is_enum_v<T>) {
    return base_of<std::underlying_type_t<T>>();
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    // OpenCL's char is signed on every host.
    constexpr bool is_signed = std::is_signed_v<T> || std::is_same_v<T, char>;
    constexpr std::array bases{Base::u8,  Base::i8,  Base::u16, Base::i16,
                               Base::u32, Base::i32, Base::u64, Base::i64};
    return bases[2 * std::countr_zero(sizeof(T)) + is_signed];
  } else if constexpr (std::is_same_v<T, float>) {
    return Base::f32;
  } else {
    return std::is_same_v<T, double> ? Base::f64 : Base::record;
  }
}

template <class T, class Lane>
constexpr ValueType vector_of() {
  constexpr size_t lanes = sizeof(T) / sizeof(Lane);
  if (std::is_arithmetic_v<Lane> && std::has_single_bit(lanes) && lanes <= 16) {
    return {base_of<Lane>(), static_cast<std::uint8_t>(lanes), sizeof(T)};
  }
  return {ValueType::Base::record, 1, sizeof(T)};
}

}  // namespace detail

/// How a host type appears to a kernel. cl_float4 and std::array<float, 4> are float4; an enum is its
/// underlying type; std::byte stands for any type.
template <class T>
constexpr ValueType value_type_of() {
  static_assert(std::is_trivially_copyable_v<T>,
                "a kernel takes plain data; wrap a range in in(), out() or inout()");
  static_assert(!std::is_pointer_v<T>,
                "a kernel cannot follow a host pointer; pass in(std::span(pointer, count))");
  if constexpr (std::is_same_v<T, std::byte>) {
    return {};
  } else if constexpr (detail::ClVector<T>) {
    return detail::vector_of<T, std::remove_extent_t<decltype(T::s)>>();
  } else if constexpr (detail::is_std_array<T>) {
    return detail::vector_of<T, typename T::value_type>();
  } else {
    return {detail::base_of<T>(), 1, sizeof(T)};
  }
}

}  // namespace sclpp
