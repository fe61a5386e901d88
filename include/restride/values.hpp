#pragma once

#include <initializer_list>
#include <type_traits>
#include <utility>

#include "restride/detail/base/access.hpp"
#include "restride/detail/base/integers.hpp"

namespace restride {

/// One number for all channels, or one for each: a number, a braced list, or a contiguous
/// container.
///
/// Up to 16 numbers are copied. A longer list is referred to, so it must be a named container that
/// outlives whatever is made from it, plans included. A long temporary is reported as an error.
class Values {
  // Not char, or an axis in the wrong place would pass for a number.
  template <class T>
  using IfNumber = std::enable_if_t<std::is_arithmetic_v<T> && !std::is_same_v<T, char>, int>;

  // Lets a braced list mix types without narrowing errors.
  struct AnyNumber {
    template <class T, IfNumber<T> = 0>
    RESTRIDE_PER_ISA constexpr AnyNumber(T number) : value(static_cast<double>(number)) {}
    double value;
  };

 public:
  static constexpr int max_copied = 16;

  template <class T, IfNumber<T> = 0>
  RESTRIDE_PER_ISA constexpr Values(T number) : copied_{static_cast<double>(number)}, size_(1) {}

  RESTRIDE_PER_ISA constexpr Values(std::initializer_list<AnyNumber> numbers) {
    for (const AnyNumber number : numbers) {
      if (size_++ < max_copied) copied_[size_ - 1] = number.value;
    }
  }

  template <class T, IfNumber<T> = 0>
  RESTRIDE_PER_ISA constexpr Values(const T* numbers, int64_t count)
      : size_(count), list_(numbers), read_(read<T>) {
    for (int i = 0; i < count && count <= max_copied; ++i)
      copied_[i] = static_cast<double>(numbers[i]);
  }

  template <class Container, class = std::enable_if_t<std::is_arithmetic_v<std::remove_pointer_t<
                                 decltype(std::declval<Container&>().data())>>>>
  RESTRIDE_PER_ISA constexpr Values(Container&& numbers)
      : Values(numbers.data(), static_cast<int64_t>(numbers.size())) {
    if (!std::is_lvalue_reference_v<Container>) list_ = nullptr;
  }

  constexpr int64_t size() const { return size_; }

  /// A single number serves every channel.
  RESTRIDE_PER_ISA constexpr double operator[](int64_t channel) const {
    return size_ > max_copied ? read_(list_, channel) : copied_[size_ == 1 ? 0 : channel];
  }

 private:
  friend struct detail::Access;

  // False for a long list that was a temporary.
  constexpr bool is_readable() const { return size_ <= max_copied || list_ != nullptr; }

  template <class T>
  RESTRIDE_PER_ISA static double read(const void* list, int64_t index) {
    return static_cast<double>(static_cast<const T*>(list)[index]);
  }

  double copied_[max_copied] = {};
  int64_t size_ = 0;
  const void* list_ = nullptr;
  double (*read_)(const void*, int64_t) = nullptr;
};

}  // namespace restride
