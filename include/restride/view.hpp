#pragma once

#include <type_traits>

#include "restride/layout.hpp"

namespace restride {

/// A pointer and a Layout. It owns nothing. Use the aliases View and ConstView.
///
/// Each reshape does what Layout's function of the same name does, and keeps the pointer.
template <class Void>
class BasicView {
 public:
  /// A view that every conversion refuses, until another is assigned to it.
  RESTRIDE_PER_ISA constexpr BasicView()
      : data_(nullptr),
        layout_(Status(StatusCode::invalid_argument, "the view is empty; assign it from view()")) {}

  RESTRIDE_PER_ISA constexpr BasicView(Void* data, const Layout& layout)
      : data_(data), layout_(layout) {}

  RESTRIDE_PER_ISA constexpr BasicView(Void* data, DType dtype, const Format& format,
                                       const IntList& extents)
      : data_(data), layout_(dtype, format, extents) {}

  /// Any view can be read.
  template <class Other, std::enable_if_t<std::is_same_v<const Other, Void>, int> = 0>
  RESTRIDE_PER_ISA constexpr BasicView(const BasicView<Other>& writable)
      : BasicView(writable.data(), writable.layout()) {}

  constexpr Void* data() const { return data_; }
  constexpr const Layout& layout() const { return layout_; }
  constexpr Device device() const { return layout_.device(); }
  constexpr bool ok() const { return layout_.ok(); }
  constexpr const Status& status() const { return layout_.status(); }

  [[nodiscard]] RESTRIDE_PER_ISA constexpr BasicView on(Device device) const {
    return {data_, layout_.on(device)};
  }
  [[nodiscard]] RESTRIDE_PER_ISA constexpr BasicView with_strides(const IntList& strides) const {
    return {data_, layout_.with_strides(strides)};
  }
  [[nodiscard]] RESTRIDE_PER_ISA constexpr BasicView with_byte_strides(
      const IntList& strides) const {
    return {data_, layout_.with_byte_strides(strides)};
  }
  [[nodiscard]] RESTRIDE_PER_ISA constexpr BasicView crop(char axis, int64_t begin,
                                                          int64_t end) const {
    return {data_, layout_.crop(axis, begin, end)};
  }
  [[nodiscard]] RESTRIDE_PER_ISA constexpr BasicView step(char axis, int64_t step) const {
    return {data_, layout_.step(axis, step)};
  }
  [[nodiscard]] RESTRIDE_PER_ISA constexpr BasicView flip(char axis) const {
    return {data_, layout_.flip(axis)};
  }
  [[nodiscard]] RESTRIDE_PER_ISA constexpr BasicView broadcast(char axis, int64_t extent) const {
    return {data_, layout_.broadcast(axis, extent)};
  }
  [[nodiscard]] RESTRIDE_PER_ISA constexpr BasicView split(char axis, std::string_view into,
                                                           const IntList& extents) const {
    return {data_, layout_.split(axis, into, extents)};
  }
  [[nodiscard]] RESTRIDE_PER_ISA constexpr BasicView merge(std::string_view axes, char into) const {
    return {data_, layout_.merge(axes, into)};
  }

 private:
  Void* data_;
  Layout layout_;
};

using View = BasicView<void>;
using ConstView = BasicView<const void>;

namespace detail {

template <class T>
using ViewOf = std::conditional_t<std::is_const_v<T>, ConstView, View>;

}  // namespace detail

inline namespace RESTRIDE_ISA {

/// A view whose dtype comes from the pointer. Extents are in the order the format names its axes.
template <class T>
constexpr detail::ViewOf<T> view(T* data, const Format& format, const IntList& extents) {
  static_assert(!std::is_void_v<T>,
                "a void pointer needs a dtype: view(data, dtype, format, extents)");
  return {data, dtype_of<T>, format, extents};
}

/// A view with a dtype that is known at run time, or that differs from the pointer's.
template <class T>
constexpr detail::ViewOf<T> view(T* data, DType dtype, const Format& format,
                                 const IntList& extents) {
  return {data, dtype, format, extents};
}

/// A view with the layout's dtype, whatever the pointer's.
template <class T>
constexpr detail::ViewOf<T> view(T* data, const Layout& layout) {
  return {data, layout};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride
