#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include "restride/detail/base/text.hpp"

namespace restride {

/// The type of a tensor's elements.
struct DType {
  enum class Kind { opaque, boolean, signed_int, unsigned_int, floating, bfloat, complex };

  Kind kind;
  int64_t bytes;  ///< The size of one element.

  friend constexpr bool operator==(DType a, DType b) {
    return a.kind == b.kind && a.bytes == b.bytes;
  }
  friend constexpr bool operator!=(DType a, DType b) { return !(a == b); }
};

namespace dtype {

inline constexpr DType boolean{DType::Kind::boolean, 1};
inline constexpr DType i8{DType::Kind::signed_int, 1};
inline constexpr DType i16{DType::Kind::signed_int, 2};
inline constexpr DType i32{DType::Kind::signed_int, 4};
inline constexpr DType i64{DType::Kind::signed_int, 8};
inline constexpr DType u8{DType::Kind::unsigned_int, 1};
inline constexpr DType u16{DType::Kind::unsigned_int, 2};
inline constexpr DType u32{DType::Kind::unsigned_int, 4};
inline constexpr DType u64{DType::Kind::unsigned_int, 8};
inline constexpr DType f16{DType::Kind::floating, 2};
inline constexpr DType bf16{DType::Kind::bfloat, 2};
inline constexpr DType f32{DType::Kind::floating, 4};
inline constexpr DType f64{DType::Kind::floating, 8};
inline constexpr DType c64{DType::Kind::complex, 8};    ///< Two f32.
inline constexpr DType c128{DType::Kind::complex, 16};  ///< Two f64.

/// Elements of any size that are moved and never interpreted.
RESTRIDE_PER_ISA constexpr DType opaque(int64_t bytes) { return {DType::Kind::opaque, bytes}; }

}  // namespace dtype

/// Storage for an IEEE binary16 value, so that a pointer to it gives dtype::f16.
struct Float16 {
  std::uint16_t bits;
};

/// Storage for a bfloat16 value, so that a pointer to it gives dtype::bf16.
struct BFloat16 {
  std::uint16_t bits;
};

namespace detail {

struct NamedDType {
  const char* name;
  DType dtype;
};

inline constexpr NamedDType named_dtypes[] = {
    {"bool", dtype::boolean}, {"i8", dtype::i8},   {"i16", dtype::i16},   {"i32", dtype::i32},
    {"i64", dtype::i64},      {"u8", dtype::u8},   {"u16", dtype::u16},   {"u32", dtype::u32},
    {"u64", dtype::u64},      {"f16", dtype::f16}, {"bf16", dtype::bf16}, {"f32", dtype::f32},
    {"f64", dtype::f64},      {"c64", dtype::c64}, {"c128", dtype::c128},
};

// std::complex is recognised by its members, which spares every user the cost of <complex>.
template <class T, class = void>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<T, std::void_t<decltype(std::declval<const T&>().imag())>> =
    std::is_floating_point_v<decltype(std::declval<const T&>().imag())> &&
    sizeof(T) == 2 * sizeof(std::declval<const T&>().imag());

inline namespace RESTRIDE_ISA {

template <class T>
constexpr DType::Kind kind_of() {
  using Kind = DType::Kind;
  if (std::is_same_v<T, bool>) return Kind::boolean;
  if (std::is_same_v<T, char>) return Kind::opaque;  // Its sign differs between platforms.
  if (std::is_integral_v<T>) return std::is_signed_v<T> ? Kind::signed_int : Kind::unsigned_int;
  if (std::is_same_v<T, float> || std::is_same_v<T, double>) return Kind::floating;
  if (std::is_same_v<T, Float16>) return Kind::floating;
  if (std::is_same_v<T, BFloat16>) return Kind::bfloat;
  return is_complex<T> && sizeof(T) <= 16 ? Kind::complex : Kind::opaque;
}

constexpr const char* name_of(DType dtype) {
  for (const NamedDType& named : named_dtypes) {
    if (named.dtype == dtype) return named.name;
  }
  return nullptr;
}

constexpr bool is_named(DType dtype) { return name_of(dtype) != nullptr; }

// "f32", or "opaque(3)".
constexpr Text text_of(DType dtype) {
  return text(is_named(dtype) ? name_of(dtype) : "opaque({})", {dtype.bytes});
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

/// The dtype of T. Specialise it for your own half or fixed-point types; others are opaque.
template <class T>
struct DTypeOf {
  static_assert(std::is_trivially_copyable_v<T>, "restride moves elements as bytes");
  static constexpr DType value{detail::kind_of<T>(), static_cast<int64_t>(sizeof(T))};
};

template <class T>
inline constexpr DType dtype_of = DTypeOf<std::remove_cv_t<T>>::value;

}  // namespace restride
