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
/// array or any container of integers, and keeps a copy of them.
class IntList {
  // Lets a braced list mix int, size_t and int64_t without narrowing errors.
  struct AnyInt {
    template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
    constexpr AnyInt(T integer) : value(static_cast<int64_t>(integer)) {}
    int64_t value;
  };

 public:
  RESTRIDE_PER_ISA constexpr IntList() : values_() {}

  RESTRIDE_PER_ISA constexpr IntList(std::initializer_list<AnyInt> integers) : values_() {
    for (const AnyInt integer : integers) push_back(integer.value);
  }

  // In two steps, since nvcc 12.0 crashes on a test that calls AnyInt's constructor directly.
  template <class Container, class Item = decltype(*std::declval<const Container&>().begin()),
            std::enable_if_t<std::is_constructible_v<AnyInt, Item>, int> = 0>
  RESTRIDE_PER_ISA constexpr IntList(const Container& integers) : values_() {
    for (const AnyInt integer : integers) push_back(integer.value);
  }

  // Not char, or a format in the wrong place would pass for a list.
  template <
      class Array, class T = std::remove_extent_t<Array>,
      std::enable_if_t<std::is_array_v<Array> && std::is_integral_v<T> && !std::is_same_v<T, char>,
                       int> = 0>
  RESTRIDE_PER_ISA constexpr IntList(const Array& integers)
      : IntList(integers, std::extent_v<Array>) {}

  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  RESTRIDE_PER_ISA constexpr IntList(const T* integers, int count) : values_() {
    for (int i = 0; i < count; ++i) push_back(static_cast<int64_t>(integers[i]));
  }

  /// Values past max_rank are counted, so that the list's receiver can report them. begin() and
  /// end() leave them out. operator[] has them up to max_permuted_rank, except in a constant
  /// expression.
  constexpr void push_back(int64_t value) {
    if (size_ < max_rank) values_[size_] = value;
    if (size_ >= max_rank && size_ < max_permuted_rank && !RESTRIDE_IS_CONSTANT_EVALUATED())
      further_.values[size_ - max_rank] = value;
    ++size_;
  }

  constexpr int size() const { return size_; }
  constexpr int64_t operator[](int index) const {
    return index < max_rank ? values_[index] : further_.values[index - max_rank];
  }
  constexpr const int64_t* begin() const { return values_; }
  constexpr const int64_t* end() const { return values_ + (size_ < max_rank ? size_ : max_rank); }

  friend constexpr bool operator==(const IntList& a, const IntList& b) {
    for (int i = 0; i < max_rank; ++i) {
      if (a[i] != b[i]) return false;
    }
    return a.size_ == b.size_;
  }
  friend constexpr bool operator!=(const IntList& a, const IntList& b) { return !(a == b); }

 private:
  int64_t values_[max_rank];
  int size_ = 0;
  // A union, so that the usual short list does not pay for clearing it.
  union Further {
    constexpr Further() : none() {}
    char none;
    int64_t values[max_permuted_rank - max_rank];
  } further_;
};

}  // namespace restride
