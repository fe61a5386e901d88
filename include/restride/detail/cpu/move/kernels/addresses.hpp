// Two ways for a kernel to go through the addresses of a side's rows or columns.
#pragma once

#include <type_traits>

#include "restride/detail/cpu/move/block.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// For any listed side.
template <class T>
struct ByTable {
  T* base;
  const int64_t* offsets;

  RESTRIDE_INLINE T* next() { return base + *offsets++; }
  RESTRIDE_INLINE ByTable later(int64_t count) const { return {base, offsets + count}; }
  RESTRIDE_INLINE ByTable moved(int64_t bytes) const { return {base + bytes, offsets}; }
};

// For a side of one loop. A tile is short of load ports, and this needs none.
template <class T>
struct ByStep {
  T* address;
  int64_t step_bytes;

  RESTRIDE_INLINE T* next() {
    T* const current = address;
    address += step_bytes;
    RESTRIDE_HIDE("+r", address);  // Or the compiler makes a table of its own, on the stack.
    return current;
  }
  RESTRIDE_INLINE ByStep later(int64_t count) const { return moved(count * step_bytes); }
  RESTRIDE_INLINE ByStep moved(int64_t bytes) const { return {address + bytes, step_bytes}; }
};

template <template <class> class By, class T>
RESTRIDE_INLINE By<T> addresses(T* base, const int64_t* offsets, int64_t step_bytes) {
  if constexpr (std::is_same_v<By<T>, ByTable<T>>) {
    return {base, offsets};
  } else {
    return {base, step_bytes};
  }
}

// The source's rows from `row` on, each at `bytes` from its start.
template <template <class> class By>
RESTRIDE_INLINE auto rows_from(const Block& block, int64_t row, int64_t bytes) {
  return addresses<By>(block.src + bytes, block.src_rows, block.src_row_step).later(row);
}

// The same for the destination's columns.
template <template <class> class By>
RESTRIDE_INLINE auto cols_from(const Block& block, int64_t col, int64_t bytes) {
  return addresses<By>(block.dst + bytes, block.dst_cols, block.dst_col_step).later(col);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
