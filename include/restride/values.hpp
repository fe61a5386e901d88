#pragma once

#include <initializer_list>
#include <type_traits>
#include <utility>

#include "restride/detail/base/access.hpp"
#include "restride/detail/base/integers.hpp"
#include "restride/detail/base/temporary.hpp"

namespace restride {

/// One number for all channels, or one for each: a number, a braced list, an array, or a contiguous
/// container.
///
/// Up to 16 numbers are copied. A longer list is referred to, so it must outlive whatever is made
/// from it, plans included; an OwningPlan takes a copy. A one-shot call accepts a long container
/// that is a temporary of its own statement. Any other long temporary is reported as an error.
class Values {
  // Not char, or an axis in the wrong place would pass for a number.
  template <class T>
  using IfNumber = std::enable_if_t<std::is_arithmetic_v<T> && !std::is_same_v<T, char>, int>;

  template <class Container>
  using IfNumbers = std::enable_if_t<
      std::is_arithmetic_v<std::remove_pointer_t<decltype(std::declval<Container&>().data())>>,
      int>;

  // As a std::vector does, and a std::array or a span does not.
  template <class Container>
  static constexpr bool has_heap =
      !std::is_trivially_destructible_v<std::remove_reference_t<Container>>;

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
      : size_(count), list_(numbers), read_(read_list<T>) {
    for (int i = 0; i < count && count <= max_copied; ++i)
      copied_[i] = static_cast<double>(numbers[i]);
  }

  template <class Array, std::enable_if_t<std::rank_v<Array> == 1, int> = 0,
            IfNumber<std::remove_cv_t<std::remove_extent_t<Array>>> = 0>
  RESTRIDE_PER_ISA constexpr Values(Array& numbers) : Values(numbers, std::extent_v<Array>) {}

  template <class Container, IfNumbers<Container> = 0,
            std::enable_if_t<!has_heap<Container>, int> = 0>
  RESTRIDE_PER_ISA constexpr Values(Container&& numbers)
      : Values(numbers.data(), static_cast<int64_t>(numbers.size())) {
    if (!std::is_lvalue_reference_v<Container>) list_ = nullptr;
  }

  template <class Container, IfNumbers<Container> = 0,
            std::enable_if_t<has_heap<Container> && std::is_reference_v<Container>, int> = 0>
  RESTRIDE_PER_ISA constexpr Values(Container&& numbers RESTRIDE_LIFETIME_BOUND)
      : Values(numbers.data(), static_cast<int64_t>(numbers.size())) {}

  template <class Container, IfNumbers<Container> = 0,
            std::enable_if_t<has_heap<Container> && !std::is_reference_v<Container>, int> = 0>
  RESTRIDE_PER_ISA Values(Container&& temporary, const detail::Witness& witness = {})
      : Values(temporary.data(), static_cast<int64_t>(temporary.size())) {
    ticket_ = witness.ticket();
    is_valid_ = detail::Witness::is_valid;
  }

  constexpr int64_t size() const { return size_; }

  /// A single number serves every channel.
  RESTRIDE_PER_ISA constexpr double operator[](int64_t channel) const {
    double value = 0;
    read(channel, 1, &value);
    return value;
  }

 private:
  friend struct detail::Access;

  RESTRIDE_PER_ISA constexpr void read(int64_t first, int64_t count, double* values) const {
    if (size_ > max_copied) return read_(list_, first, count, values);
    for (int64_t i = 0; i < count; ++i) values[i] = copied_[size_ == 1 ? 0 : first + i];
  }

  // False for a long list that is a temporary, unless that is allowed and it is still there.
  RESTRIDE_PER_ISA bool is_readable(bool allows_temporary) const {
    if (size_ <= max_copied) return true;
    return is_valid_ != nullptr ? allows_temporary && is_valid_(ticket_) : list_ != nullptr;
  }

  template <class T>
  RESTRIDE_PER_ISA static void read_list(const void* list, int64_t first, int64_t count,
                                         double* values) {
    for (int64_t i = 0; i < count; ++i)
      values[i] = static_cast<double>(static_cast<const T*>(list)[first + i]);
  }

  double copied_[max_copied] = {};
  int64_t size_ = 0;
  const void* list_ = nullptr;
  void (*read_)(const void*, int64_t, int64_t, double*) = nullptr;
  // For a temporary. The pointer leads to the code that made the ticket, even from another library.
  detail::Witness::Ticket ticket_ = 0;
  bool (*is_valid_)(detail::Witness::Ticket) = nullptr;
};

}  // namespace restride
