#pragma once

#include <initializer_list>
#include <string_view>

#include "restride/detail/base/fixed_vector.hpp"
#include "restride/int_list.hpp"

namespace restride {

struct AxisSize {
  std::string_view name;
  int64_t size;
};

/// The sizes of a pattern's axes that the extents do not settle. It refers to the names' text.
class AxisSizes {
 public:
  RESTRIDE_PER_ISA constexpr AxisSizes() : sizes_{} {}

  RESTRIDE_PER_ISA constexpr AxisSizes(std::initializer_list<AxisSize> sizes) : sizes_{} {
    for (const AxisSize& size : sizes) push_back(size);
  }

  /// One more than a pattern can use is kept, which is enough to report the mistake.
  RESTRIDE_PER_ISA constexpr void push_back(const AxisSize& size) {
    if (!sizes_.full()) sizes_.push_back(size);
  }

  constexpr const AxisSize* begin() const { return sizes_.begin(); }
  constexpr const AxisSize* end() const { return sizes_.end(); }

 private:
  detail::FixedVector<AxisSize, max_rank + 1> sizes_;
};

}  // namespace restride
