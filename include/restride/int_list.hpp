#pragma once

#include <initializer_list>
#include <type_traits>
#include <utility>

#include "restride/detail/base/integers.hpp"

namespace restride {

/// The most axes that a layout can have.
inline constexpr int max_rank = 12;

/// One integer for each axis: extents, strides or a permutation. It is made from a braced list or
/// any container of integers, and keeps a copy of them.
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

  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  RESTRIDE_PER_ISA constexpr IntList(const T* integers, int count) : values_() {
    for (int i = 0; i < count; ++i) push_back(static_cast<int64_t>(integers[i]));
  }

  /// Values past max_rank are counted and dropped, so that the list's receiver can report them.
  constexpr void push_back(int64_t value) {
    if (size_ < max_rank) values_[size_] = value;
    ++size_;
  }

  constexpr int size() const { return size_; }
  constexpr int64_t operator[](int index) const { return values_[index]; }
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
};

}  // namespace restride
