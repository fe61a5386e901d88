// Conversions written in einops' notation:
//
//     rearrange(src, dst, "n c (h y) (w x) -> n (y x c) h w", {{"y", 2}, {"x", 2}});
//
// A pattern takes each layout's axes by position, in the order that it lists them, so either side
// may have any format and strides. It runs as one pass with no temporary.
#pragma once

#include <string_view>

#include "restride/convert.hpp"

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

/// A dense layout for the pattern's result, with axes A, B, C and so on.
RESTRIDE_API Layout rearranged(const Layout& from, std::string_view pattern,
                               const AxisSizes& sizes = {});

/// Plans what rearrange() does.
RESTRIDE_API Plan make_plan(const Layout& from, const Layout& to, std::string_view pattern,
                            const AxisSizes& sizes = {}, const Options& options = {});

/// The same, with a transform that treats all channels alike.
RESTRIDE_API Plan make_plan(const Layout& from, const Layout& to, std::string_view pattern,
                            const AxisSizes& sizes, const Transform& transform,
                            const Options& options = {});

inline namespace RESTRIDE_ISA {

/// Sizes that follow from either side's extents may be left out. On failure nothing has been
/// written.
inline Status rearrange(const ConstView& src, const View& dst, std::string_view pattern,
                        const AxisSizes& sizes = {}, const Options& options = {}) {
  return make_plan(src.layout(), dst.layout(), pattern, sizes, options).run(src.data(), dst.data());
}

inline Status rearrange(const ConstView& src, const View& dst, std::string_view pattern,
                        const AxisSizes& sizes, const Executor& executor,
                        const Options& options = {}) {
  return make_plan(src.layout(), dst.layout(), pattern, sizes, options)
      .run(src.data(), dst.data(), executor);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride

#ifndef RESTRIDE_COMPILED
#include "restride/impl/rearrange.hpp"
#endif
