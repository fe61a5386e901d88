#pragma once

#include <initializer_list>
#include <type_traits>
#include <utility>

#include "restride/detail/base/integers.hpp"

namespace restride {

/// The most axes that a layout can have.
inline constexpr int max_rank = 12;

/// The most axes that permute() takes, if neighbours merge to max_rank. NumPy has the same limit.
inline constexpr int max_permuted_rank = 64;

/// One integer for each axis: extents, strides or a permutation. It is made from a braced list, an
/// array or any container of integers, and keeps a copy of them. Use the alias IntList.
template <int Capacity>
class BasicIntList {
  // Lets a braced list mix int, size_t and int64_t without narrowing errors.
  struct AnyInt {
    template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
    constexpr AnyInt(T integer) : value(static_cast<int64_t>(integer)) {}
    int64_t value;
  };

 public:
  RESTRIDE_PER_ISA constexpr BasicIntList() : values_() {}

  RESTRIDE_PER_ISA constexpr BasicIntList(std::initializer_list<AnyInt> integers) : values_() {
    for (const AnyInt integer : integers) push_back(integer.value);
  }

  template <int Other>
  RESTRIDE_PER_ISA constexpr BasicIntList(const BasicIntList<Other>& other) : values_() {
    for (const int64_t value : other) push_back(value);
    size_ = other.size();
  }

  // In two steps, since nvcc 12.0 crashes on a test that calls AnyInt's constructor directly.
  template <class Container, class Item = decltype(*std::declval<const Container&>().begin()),
            std::enable_if_t<std::is_constructible_v<AnyInt, Item>, int> = 0>
  RESTRIDE_PER_ISA constexpr BasicIntList(const Container& integers) : values_() {
    for (const AnyInt integer : integers) push_back(integer.value);
  }

  // Not char, or a format in the wrong place would pass for a list.
  template <
      class Array, class T = std::remove_extent_t<Array>,
      std::enable_if_t<std::is_array_v<Array> && std::is_integral_v<T> && !std::is_same_v<T, char>,
                       int> = 0>
  RESTRIDE_PER_ISA constexpr BasicIntList(const Array& integers)
      : BasicIntList(integers, std::extent_v<Array>) {}

  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  RESTRIDE_PER_ISA constexpr BasicIntList(const T* integers, int count) : values_() {
    for (int i = 0; i < count; ++i) push_back(static_cast<int64_t>(integers[i]));
  }

  /// Values past the capacity are counted and dropped, so that the list's receiver can report them.
  constexpr void push_back(int64_t value) {
    if (size_ < Capacity) values_[kept_++] = value;
    ++size_;
  }

  constexpr int size() const { return size_; }
  constexpr int64_t operator[](int index) const { return values_[index]; }
  constexpr const int64_t* begin() const { return values_; }
  constexpr const int64_t* end() const { return values_ + kept_; }

  friend constexpr bool operator==(const BasicIntList& a, const BasicIntList& b) {
    for (int i = 0; i < Capacity; ++i) {
      if (a[i] != b[i]) return false;
    }
    return a.size_ == b.size_;
  }
  friend constexpr bool operator!=(const BasicIntList& a, const BasicIntList& b) {
    return !(a == b);
  }

 private:
  int64_t values_[static_cast<unsigned>(Capacity)];
  int kept_ = 0;
  int size_ = 0;
};

using IntList = BasicIntList<max_rank>;
using LongIntList = BasicIntList<max_permuted_rank>;

}  // namespace restride
