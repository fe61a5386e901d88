#pragma once

#include "restride/detail/base/isa.hpp"

namespace restride::detail {

// A vector without a heap. Callers check the capacity where it depends on input.
// `FixedVector v;` leaves the storage untouched; constexpr code needs `FixedVector v{};`.
template <class T, int Capacity>
struct FixedVector {
  T items[static_cast<unsigned>(Capacity)];
  int count = 0;

  constexpr int size() const { return count; }
  constexpr bool empty() const { return count == 0; }
  constexpr bool full() const { return count == Capacity; }

  constexpr T& operator[](int index) { return items[index]; }
  constexpr const T& operator[](int index) const { return items[index]; }
  constexpr T& back() { return items[count - 1]; }
  constexpr const T& back() const { return items[count - 1]; }
  constexpr T* begin() { return items; }
  constexpr T* end() { return items + count; }
  constexpr const T* begin() const { return items; }
  constexpr const T* end() const { return items + count; }

  constexpr void clear() { count = 0; }
  constexpr void pop_back() { --count; }
  RESTRIDE_PER_ISA constexpr void push_back(const T& item) { items[count++] = item; }

  RESTRIDE_PER_ISA constexpr void insert(int index, const T& item) {
    for (int i = count++; i > index; --i) items[i] = items[i - 1];
    items[index] = item;
  }

  RESTRIDE_PER_ISA constexpr T remove(int index) {
    const T item = items[index];
    for (int i = index + 1; i < count; ++i) items[i - 1] = items[i];
    --count;
    return item;
  }

  // Inserts after every item that is not greater, so equal items keep their order.
  template <class Less>
  RESTRIDE_PER_ISA constexpr void insert_sorted(const T& item, Less less) {
    int i = count++;
    for (; i > 0 && less(item, items[i - 1]); --i) items[i] = items[i - 1];
    items[i] = item;
  }
};

}  // namespace restride::detail
