// Views of an mdspan. Nothing is copied.
//
// It includes no mdspan of its own, so it serves C++23's, Kokkos's and CUDA's alike.
#pragma once

#include <type_traits>

#include "restride/view.hpp"

namespace restride {
inline namespace RESTRIDE_ISA {

/// `axes` names the indices in the order you would write them, whatever the layout policy.
template <class Span, class = typename Span::mapping_type>
detail::ViewOf<typename Span::element_type> view(const Span& span, const Format& axes) {
  static_assert(Span::is_always_strided(), "the mdspan's layout must have strides");
  static_assert(std::is_same_v<typename Span::reference, typename Span::element_type&>,
                "the mdspan's accessor must give plain references");
  IntList extents;
  IntList strides;
  if constexpr (Span::rank() > 0) {
    for (typename Span::rank_type axis = 0; axis < Span::rank(); ++axis) {
      extents.push_back(static_cast<int64_t>(span.extent(axis)));
      strides.push_back(static_cast<int64_t>(span.stride(axis)));
    }
  }
  return view(span.data_handle(), axes, extents).with_strides(strides);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride
