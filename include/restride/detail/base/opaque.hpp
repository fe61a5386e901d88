#pragma once

#include <cstddef>
#include <new>
#include <type_traits>

#include "restride/detail/base/isa.hpp"

namespace restride::detail {

// Room for one plain value whose type only its maker knows. The struct that holds it can be copied
// without that knowledge, and without including the maker's headers.
template <std::size_t Bytes>
class Opaque {
 public:
  // Members without a default value are left uninitialised.
  template <class T>
  RESTRIDE_PER_ISA T& make() {
    static_assert(sizeof(T) <= Bytes && alignof(T) <= alignment);
    static_assert(std::is_trivially_copyable_v<T>);
    return *new (bytes_) T;
  }

  // T is the type that was last made.
  template <class T>
  RESTRIDE_PER_ISA const T& as() const {
    return *std::launder(reinterpret_cast<const T*>(bytes_));
  }

 private:
  static constexpr std::size_t alignment = 8;

  alignas(alignment) unsigned char bytes_[Bytes];
};

}  // namespace restride::detail
