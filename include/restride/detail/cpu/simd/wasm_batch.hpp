// A WebAssembly register of one element type, with its operators. The other tiers take this from
// xsimd, whose older releases do not know WebAssembly.
#pragma once

#include <wasm_simd128.h>

#include "restride/detail/base/isa.hpp"

#define RESTRIDE_WASM_OPERATOR(op)                             \
  friend RESTRIDE_INLINE Batch operator op(Batch a, Batch b) { \
    return of(a.elements op b.elements);                       \
  }

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

template <class T>
struct Batch {
  using Elements RESTRIDE_VECTOR_OF(16) = T;

  Elements elements;

  Batch() = default;
  // Subtracting zero repeats the value in every element, and keeps the sign of -0.
  RESTRIDE_INLINE Batch(T value) : elements(value - Elements{}) {}
  // The intrinsics have one type for all elements.
  RESTRIDE_INLINE Batch(v128_t bits) : elements(reinterpret_cast<Elements>(bits)) {}
  RESTRIDE_INLINE operator v128_t() const { return reinterpret_cast<v128_t>(elements); }

  RESTRIDE_INLINE static Batch of(Elements given) {
    Batch batch;
    batch.elements = given;
    return batch;
  }

  RESTRIDE_WASM_OPERATOR(+)
  RESTRIDE_WASM_OPERATOR(-)
  RESTRIDE_WASM_OPERATOR(*)
  RESTRIDE_WASM_OPERATOR(/)
  RESTRIDE_WASM_OPERATOR(&)
  RESTRIDE_WASM_OPERATOR(|)
  RESTRIDE_WASM_OPERATOR(^)
  friend RESTRIDE_INLINE Batch operator~(Batch a) { return of(~a.elements); }
  friend RESTRIDE_INLINE Batch operator<<(Batch a, int bits) { return of(a.elements << bits); }
  friend RESTRIDE_INLINE Batch operator>>(Batch a, int bits) { return of(a.elements >> bits); }
};

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
