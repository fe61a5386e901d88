// The list of one tier's cast kernels.
//
// Every type can reach f32 or f64 and come from it, so the number of kernels grows with the number
// of types and not with its square. Only the pairs that feed models are fused besides.
#pragma once

#include "restride/detail/cpu/staged/kernels/block_scales.hpp"
#include "restride/detail/cpu/staged/kernels/gathering.hpp"
#include "restride/detail/cpu/staged/kernels/in_f64.hpp"
#include "restride/detail/cpu/staged/kernels/integers.hpp"
#include "restride/detail/element/scalar.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace casts {

// What `choose` gives for a value of the one of Types that has this dtype, or null.
template <class... Types, class Choose>
CastKernel for_type(DType type, Choose choose) {
  CastKernel found = nullptr;
  ((found = type == dtype_of<Types> ? choose(Types{}) : found), ...);
  return found;
}

// The same for the unsigned type of a dtype's size.
template <class Choose>
CastKernel for_size(DType type, Choose choose) {
  CastKernel found = nullptr;
  with_word_type(type.bytes, [&](auto word) { found = choose(word); });
  return found;
}

template <class Choose>
CastKernel for_type_within_f32(DType type, Choose choose) {
  return for_type<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::int32_t, Float16,
                  BFloat16, float, Float8E4M3FN, Float8E5M2>(type, choose);
}

inline CastKernel find_in_f32(DType from, DType to) {
  if (from == dtype::f4e2m1fn && to == dtype::f32) return in_f32<UnpackedFloat4, float>;
  if (from == dtype::f32 && to == dtype::f4e2m1fn) return in_f32<float, UnpackedFloat4>;
  if (from == dtype::f8e8m0fnu) return from_exponents;  // For scales, which need no formula.
  if (to == dtype::f32)
    return for_type_within_f32(from, [](auto type) { return in_f32<decltype(type), float>; });
  if (from == dtype::f32)
    return for_type_within_f32(to, [](auto type) { return in_f32<float, decltype(type)>; });
  if (from != dtype::u8) return nullptr;
  return for_type<std::int8_t, Float16, BFloat16>(
      to, [](auto type) { return in_f32<std::uint8_t, decltype(type)>; });
}

inline CastKernel find_gathering([[maybe_unused]] DType from, [[maybe_unused]] DType to) {
#if RESTRIDE_HAS_BYTE_SHUFFLE && RESTRIDE_HAS_FLOAT_VECTORS
  if (from == dtype::u8)
    return for_type<float, std::int8_t, Float16, BFloat16>(
        to, [](auto type) { return gathering<decltype(type)>; });
#endif
  return nullptr;
}

// With one lane there is nothing to gain.
inline CastKernel find_dequantise_rows([[maybe_unused]] DType from, [[maybe_unused]] DType to) {
#if RESTRIDE_HAS_FLOAT_VECTORS
  if (from == dtype::u8 || from == dtype::i8)
    return for_type<float, Float16, BFloat16>(
        to, [](auto type) { return dequantise_rows<decltype(type)>; });
#endif
  return nullptr;
}

inline CastKernel find_integers(DType from, DType to) {
  CastKernel found = nullptr;
  with_integer_type(from, [&](auto source) {
    using From = decltype(source);
    found = for_size(to, [](auto word) { return integers<From, decltype(word)>; });
  });
  return found;
}

inline CastKernel find_nearest_float(DType from, DType to) {
  if (to == dtype::f32) {
    // Processors have an instruction for i64, but most have none for u64.
    if (from == dtype::u64) return long_to_float<std::uint64_t, float, true>;
    return for_type<std::uint32_t, std::int64_t, double>(
        from, [](auto type) { return nearest_float<decltype(type), float>; });
  }
  if (is_integer(from) && from.bytes == 8) {
    return for_type<std::int64_t, std::uint64_t>(
        from, [](auto type) { return long_to_float<decltype(type), double, false>; });
  }
  if (from == dtype::bf16) return bf16_to_f64;
  return for_type<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::uint32_t,
                  std::int32_t, float>(
      from, [](auto type) { return nearest_float<decltype(type), double>; });
}

inline CastKernel find_odd_float(DType from) {
  if (from == dtype::f64) return f64_to_odd_f32;
  return for_type<std::int64_t, std::uint64_t>(
      from, [](auto type) { return long_to_float<decltype(type), double, true>; });
}

inline CastKernel find_f64_to_integer(DType to) {
  if (to.bytes == 8)
    return to == dtype::i64 ? f64_to_long<std::int64_t> : f64_to_long<std::uint64_t>;
  if (to.bytes == 4) return f64_to_short<std::uint32_t>;
  return to.bytes == 2 ? f64_to_short<std::uint16_t> : f64_to_short<std::uint8_t>;
}

inline CastKernel find(CastKind kind, DType from, DType to) {
  switch (kind) {
    case CastKind::copy: return copy;
    case CastKind::in_f32: return find_in_f32(from, to);
    case CastKind::gathering: return find_gathering(from, to);
    case CastKind::integers: return find_integers(from, to);
    case CastKind::to_bool:
      return for_size(from, [](auto word) { return to_bool<decltype(word)>; });
    case CastKind::from_bool:
      return for_size(to, [](auto word) { return from_bool<decltype(word)>; });
    case CastKind::nearest_float: return find_nearest_float(from, to);
    case CastKind::odd_float: return find_odd_float(from);
    case CastKind::formula_in_f64: return formula_in_f64;
    case CastKind::dequantise_rows: return find_dequantise_rows(from, to);
    case CastKind::quantise_by_lane: return quantise_by_lane;
    case CastKind::spread: return spread;
    case CastKind::f64_to_integer: break;
  }
  return find_f64_to_integer(to);
}

}  // namespace casts
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
