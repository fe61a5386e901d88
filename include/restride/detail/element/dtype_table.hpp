// Every dtype that has a name, with its number in each format that restride exchanges tensors in.
// The CPU, the GPU, DLPack, .npy and the C API all read this one table.
#pragma once

#include "restride/detail/base/text.hpp"
#include "restride/dtype.hpp"

namespace restride::detail {

// What the casts take an element to be.
enum class Number { none, boolean, integer, floating };

struct NamedDType {
  const char* name;
  DType dtype;
  Number number;  // With Number::none, elements are only moved, unless they have 4 bits.
  int c_code;     // The restride_dtype.
  int dlpack_code;
  char npy_kind;  // The letter in a .npy file's "descr", or 0 if NumPy has no such type.
};

inline constexpr NamedDType named_dtypes[] = {
    {"bool", dtype::boolean, Number::boolean, 1, 6, 'b'},
    {"i8", dtype::i8, Number::integer, 2, 0, 'i'},
    {"i16", dtype::i16, Number::integer, 3, 0, 'i'},
    {"i32", dtype::i32, Number::integer, 4, 0, 'i'},
    {"i64", dtype::i64, Number::integer, 5, 0, 'i'},
    {"u8", dtype::u8, Number::integer, 6, 1, 'u'},
    {"u16", dtype::u16, Number::integer, 7, 1, 'u'},
    {"u32", dtype::u32, Number::integer, 8, 1, 'u'},
    {"u64", dtype::u64, Number::integer, 9, 1, 'u'},
    {"f16", dtype::f16, Number::floating, 10, 2, 'f'},
    {"bf16", dtype::bf16, Number::floating, 11, 4, 0},
    {"f32", dtype::f32, Number::floating, 12, 2, 'f'},
    {"f64", dtype::f64, Number::floating, 13, 2, 'f'},
    {"c64", dtype::c64, Number::none, 14, 5, 'c'},
    {"c128", dtype::c128, Number::none, 15, 5, 'c'},
    {"f8e4m3fn", dtype::f8e4m3fn, Number::floating, 32, 10, 0},
    {"f8e5m2", dtype::f8e5m2, Number::floating, 33, 12, 0},
    {"f8e3m4", dtype::f8e3m4, Number::none, 34, 7, 0},
    {"f8e4m3", dtype::f8e4m3, Number::none, 35, 8, 0},
    {"f8e4m3b11fnuz", dtype::f8e4m3b11fnuz, Number::none, 36, 9, 0},
    {"f8e4m3fnuz", dtype::f8e4m3fnuz, Number::none, 37, 11, 0},
    {"f8e5m2fnuz", dtype::f8e5m2fnuz, Number::none, 38, 13, 0},
    {"f8e8m0fnu", dtype::f8e8m0fnu, Number::none, 39, 14, 0},
    {"i4", dtype::i4, Number::none, 48, 0, 0},
    {"u4", dtype::u4, Number::none, 49, 1, 0},
    {"f4e2m1fn", dtype::f4e2m1fn, Number::none, 50, 17, 0},
};

inline constexpr NamedDType opaque_row{"opaque({})", dtype::opaque(1), Number::none, 0, 0, 0};

inline namespace RESTRIDE_ISA {

constexpr bool has_4_bits(DType type) {
  return type.kind >= DType::Kind::int4 && type.kind <= DType::Kind::float4_e2m1fn;
}

constexpr int64_t bits_of(DType type) { return has_4_bits(type) ? 4 : 8 * type.bytes; }

// The first row that `matches`, or null.
template <class Matches>
constexpr const NamedDType* find_dtype(Matches matches) {
  for (const NamedDType& named : named_dtypes) {
    if (matches(named)) return &named;
  }
  return nullptr;
}

// Opaque types get a row too, and not a null pointer, because under UBSan GCC cannot compare a
// pointer with null at compile time.
constexpr const NamedDType& row_of(DType type) {
  for (const NamedDType& named : named_dtypes) {
    if (named.dtype == type) return named;
  }
  return opaque_row;
}

constexpr bool has_name(DType type) { return row_of(type).c_code != opaque_row.c_code; }

// A type that the table lacks, such as a short vector, is opaque.
constexpr DType dtype_of_dlpack(int code, int bits, int lanes) {
  const NamedDType* row = find_dtype([=](const NamedDType& named) {
    return named.dlpack_code == code && bits_of(named.dtype) == bits && lanes == 1;
  });
  return row != nullptr ? row->dtype : dtype::opaque(int64_t{bits} * lanes / 8);
}

constexpr Number number_of(DType type) { return row_of(type).number; }

constexpr bool is_real(DType type) { return number_of(type) != Number::none; }

// "f32", or "opaque(3)".
constexpr Text text_of(DType type) { return text(row_of(type).name, {type.bytes}); }

// The rest is for real dtypes only. It does without the table, so GPU kernels can call it too.

constexpr bool is_integer(DType real) {
  return real.kind == DType::Kind::signed_int || real.kind == DType::Kind::unsigned_int;
}

constexpr bool is_float(DType real) {
  return !is_integer(real) && real.kind != DType::Kind::boolean;
}

constexpr int64_t lowest_of(DType integer) {
  return integer.kind == DType::Kind::signed_int ? INT64_MIN >> (64 - 8 * integer.bytes) : 0;
}

// u64's does not fit, and is given as i64's.
constexpr int64_t highest_of(DType integer) {
  const int64_t bits = 8 * integer.bytes - (integer.kind == DType::Kind::signed_int ? 1 : 0);
  return INT64_MAX >> (63 - lesser(bits, 63));
}

// A fully bright or opaque pixel.
constexpr double full_scale(DType pixel) {
  return is_integer(pixel) ? static_cast<double>(highest_of(pixel)) : 1;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
