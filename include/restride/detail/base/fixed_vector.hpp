#pragma once

#include "restride/detail/base/assertion.hpp"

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

  constexpr T& operator[](int index) {
    RESTRIDE_ASSERT(index >= 0 && index < count);
    return items[index];
  }
  constexpr const T& operator[](int index) const {
    RESTRIDE_ASSERT(index >= 0 && index < count);
    return items[index];
  }
  constexpr T& back() { return (*this)[count - 1]; }
  constexpr const T& back() const { return (*this)[count - 1]; }
  constexpr T* begin() { return items; }
  constexpr T* end() { return items + count; }
  constexpr const T* begin() const { return items; }
  constexpr const T* end() const { return items + count; }

  constexpr void clear() { count = 0; }
  constexpr void pop_back() { truncate(count - 1); }

  constexpr void truncate(int size) {
    RESTRIDE_ASSERT(size >= 0 && size <= count);
    count = size;
  }

  // Adds an item as the storage has it, for the caller to fill in.
  constexpr T& grow() {
    RESTRIDE_ASSERT(!full());
    return items[count++];
  }

  RESTRIDE_PER_ISA constexpr void push_back(const T& item) { grow() = item; }

  RESTRIDE_PER_ISA constexpr void insert(int index, const T& item) {
    RESTRIDE_ASSERT(!full() && index >= 0 && index <= count);
    for (int i = count++; i > index; --i) items[i] = items[i - 1];
    items[index] = item;
  }

  RESTRIDE_PER_ISA constexpr T remove(int index) {
    const T item = (*this)[index];
    for (int i = index + 1; i < count; ++i) items[i - 1] = items[i];
    --count;
    return item;
  }

  // Inserts after every item that is not greater, so equal items keep their order.
  template <class Less>
  RESTRIDE_PER_ISA constexpr void insert_sorted(const T& item, Less less) {
    RESTRIDE_ASSERT(!full());
    int i = count++;
    for (; i > 0 && less(item, items[i - 1]); --i) items[i] = items[i - 1];
    items[i] = item;
  }
};

}  // namespace restride::detail
