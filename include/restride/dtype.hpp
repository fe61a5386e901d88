#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <utility>

#include "restride/detail/base/text.hpp"

namespace restride {

/// The type of a tensor's elements.
struct DType {
  enum class Kind {
    opaque,
    boolean,
    signed_int,
    unsigned_int,
    floating,
    bfloat,
    complex,
    float8_e4m3fn,
    float8_e5m2,
    float8_e3m4,
    float8_e4m3,
    float8_e4m3b11fnuz,
    float8_e4m3fnuz,
    float8_e5m2fnuz,
    float8_e8m0fnu,
    int4,
    uint4,
    float4_e2m1fn,
  };

  Kind kind;
  int64_t bytes;  ///< The size of one element, or of two that have 4 bits.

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

/// The two 8-bit floats that a Transform can read and write.
inline constexpr DType f8e4m3fn{DType::Kind::float8_e4m3fn, 1};  ///< Up to 448, with no infinity.
inline constexpr DType f8e5m2{DType::Kind::float8_e5m2, 1};      ///< Up to 57344.

/// DLPack's other 8-bit floats. They are only moved, and never mistaken for one another.
inline constexpr DType f8e3m4{DType::Kind::float8_e3m4, 1};
inline constexpr DType f8e4m3{DType::Kind::float8_e4m3, 1};
inline constexpr DType f8e4m3b11fnuz{DType::Kind::float8_e4m3b11fnuz, 1};
inline constexpr DType f8e4m3fnuz{DType::Kind::float8_e4m3fnuz, 1};
inline constexpr DType f8e5m2fnuz{DType::Kind::float8_e5m2fnuz, 1};
inline constexpr DType f8e8m0fnu{DType::Kind::float8_e8m0fnu, 1};

/// Two to a byte, the low half first, as ONNX and DLPack pack them.
inline constexpr DType i4{DType::Kind::int4, 1};
inline constexpr DType u4{DType::Kind::uint4, 1};
inline constexpr DType f4e2m1fn{DType::Kind::float4_e2m1fn, 1};  ///< Up to 6, with no NaN.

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

/// Storage for dtype::f8e4m3fn.
struct Float8E4M3FN {
  std::uint8_t bits;
};

/// Storage for dtype::f8e5m2.
struct Float8E5M2 {
  std::uint8_t bits;
};

namespace detail {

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
  if (std::is_same_v<T, Float8E4M3FN>) return Kind::float8_e4m3fn;
  if (std::is_same_v<T, Float8E5M2>) return Kind::float8_e5m2;
#ifdef RESTRIDE_NATIVE_HALF
  if (std::is_same_v<T, RESTRIDE_NATIVE_HALF>) return Kind::floating;
#endif
  return is_complex<T> && sizeof(T) <= 16 ? Kind::complex : Kind::opaque;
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
