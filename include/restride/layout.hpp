#pragma once

#include <string>

#include "restride/detail/layout/recognise.hpp"
#include "restride/detail/layout/reshape.hpp"
#include "restride/device.hpp"
#include "restride/format.hpp"

namespace restride {

/// Where each element of a tensor lies, relative to a pointer: a dtype, and named axes with their
/// extents and strides, on a device. It is a plain value with no heap, usable in constexpr.
///
/// A Layout that could not be made holds the error instead, and passes it on to every layout, plan
/// and conversion that comes from it. So a chain of calls needs one check, at its end.
class Layout {
  // First, since clang cannot evaluate a member template that is defined after its use.
  template <class Edit, class... Arguments>
  RESTRIDE_PER_ISA constexpr Layout edited(Edit edit, const Arguments&... arguments) const {
    Layout result = *this;
    if (ok()) result.keep(edit(result.state_.geometry, arguments...));
    return result;
  }

  RESTRIDE_PER_ISA constexpr int64_t stride_in(int64_t unit, char axis) const {
    const int index = ok() ? detail::find_axis(geometry(), axis) : -1;
    if (index < 0) return 0;
    detail::Axis found = geometry().axes[index];
    detail::coalesce(found);
    const int64_t stride = found.digits[0].stride_bytes;
    return found.digits.size() == 1 && stride % unit == 0 ? stride / unit : 0;
  }

 public:
  /// A single byte, with no axes.
  RESTRIDE_PER_ISA constexpr Layout() : state_{{}, {dtype::u8, 0, 1, {}}, Device::cpu()} {}

  /// Extents are listed in the order the format names its axes. For a blocked or padded format they
  /// are the logical ones: Layout(dtype::f32, "NCHW8c", {1, 20, 56, 56}).
  RESTRIDE_PER_ISA constexpr Layout(DType dtype, const Format& format, const IntList& extents)
      : state_(RESTRIDE_IS_CONSTANT_EVALUATED() ? State{{}, {}, Device::cpu()} : without_axes()) {
    keep(detail::arrange(dtype, detail::Access::spec(format), extents, state_.geometry));
  }

  /// A layout that stands for a failure, for adapters that build layouts from other descriptions.
  RESTRIDE_PER_ISA constexpr explicit Layout(const Status& failure) : Layout() { keep(failure); }

  constexpr bool ok() const { return state_.status.ok(); }
  constexpr const Status& status() const { return state_.status; }

  constexpr DType dtype() const { return geometry().dtype; }
  constexpr Device device() const { return state_.device; }
  constexpr int rank() const { return geometry().axes.size(); }

  /// The upper-case letter of the axis at `index`, or 0 if there is none.
  constexpr char axis_name(int index) const {
    return index >= 0 && index < rank() ? geometry().axes[index].name : '\0';
  }

  /// An axis that the layout lacks has extent 1.
  RESTRIDE_PER_ISA constexpr int64_t extent(char axis) const {
    const int index = detail::find_axis(geometry(), axis);
    return index < 0 ? 1 : geometry().axes[index].extent;
  }

  /// By position, it is extents()[index].
  int64_t extent(int index) const = delete;

  /// The elements from one index of an axis to the next, as with_strides() takes them. It is 0
  /// where no one number says that: for an axis that is absent or blocked, or whose stride in bytes
  /// is not a whole number of elements.
  RESTRIDE_PER_ISA constexpr int64_t stride(char axis) const {
    return stride_in(dtype().bytes, axis);
  }

  /// The same in bytes. It is 0 for the axis along which 4-bit elements share them.
  RESTRIDE_PER_ISA constexpr int64_t byte_stride(char axis) const {
    return stride_in(detail::units_per_byte(dtype()), axis);
  }

  /// Axes are named by their letters.
  int64_t stride(int index) const = delete;
  int64_t byte_stride(int index) const = delete;

  RESTRIDE_PER_ISA constexpr IntList extents() const { return detail::extents_of(geometry()); }

  /// Without padding. 0 for a failed layout.
  RESTRIDE_PER_ISA constexpr int64_t element_count() const {
    return ok() ? detail::element_count(geometry()) : 0;
  }

  /// The bytes to allocate behind the pointer, with padding and pitch. Crops and other reshapes
  /// keep the size of the buffer that they look into. Negative strides also reach bytes before the
  /// pointer, which are not counted. 0 for a failed layout.
  RESTRIDE_PER_ISA constexpr int64_t size_bytes() const {
    return ok() ? detail::in_whole_bytes({0, geometry().size_bytes}, dtype()).end : 0;
  }

  /// From the pointer to the first byte of the element at `coordinates`, which must be within the
  /// extents.
  RESTRIDE_PER_ISA constexpr int64_t offset_bytes(const IntList& coordinates) const {
    int64_t offset = geometry().offset_bytes;
    for (int i = 0; ok() && i < rank(); ++i) {
      const detail::Axis& axis = geometry().axes[i];
      offset += detail::slot_offset_bytes(axis, axis.first + coordinates[i]);
    }
    return detail::in_whole_bytes({offset, offset}, dtype()).begin;
  }

  /// A fresh layout with the same dtype, extents and device in another format.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Layout as(const Format& format) const {
    return as(format, dtype());
  }

  /// The same, with another dtype.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Layout as(const Format& format, DType dtype) const {
    if (!ok()) return *this;
    Layout result;
    result.state_.device = device();
    result.keep(detail::arrange_like(geometry(), dtype, detail::Access::spec(format),
                                     result.state_.geometry));
    return result;
  }

  /// The same in a device's memory. A layout is on the CPU until it is told otherwise.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Layout on(Device device) const {
    Layout result = *this;
    result.state_.device = device;
    return result;
  }

  /// Whether each element lies where `format` would put it, so that no conversion is needed. Where
  /// an extent is 1, several formats can match.
  RESTRIDE_PER_ISA constexpr bool matches(const Format& format) const {
    const Layout other = as(format);
    return other.ok() && detail::same_offsets(geometry(), other.geometry());
  }

  /// A format that matches, such as "NHWC" for PyTorch's channels-last strides. Empty if there are
  /// gaps, flips or repeats.
  RESTRIDE_PER_ISA std::string format() const {
    const detail::Text spelling = detail::spell_by_stride(geometry());
    std::string result;
    if (matches(spelling.chars)) result.append(spelling.chars);
    return result;
  }

  /// With these strides in elements, as PyTorch, DLPack and Eigen count. They may be negative or 0.
  /// The element whose coordinates are all 0 stays where it is.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Layout with_strides(const IntList& strides) const {
    return edited(detail::set_strides, strides, dtype().bytes);
  }

  /// With these strides in bytes, as NumPy and OpenCV count. It is not for 4-bit elements.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Layout with_byte_strides(const IntList& strides) const {
    return edited(detail::set_byte_strides, strides);
  }

  /// The elements [begin, end) of an axis. It keeps the padding that it touches.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Layout crop(char axis, int64_t begin,
                                                       int64_t end) const {
    return edited(detail::crop, axis, begin, end);
  }

  /// Every `step`th element of an axis, starting with the first. Its padding becomes a gap.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Layout step(char axis, int64_t step) const {
    return edited(detail::step, axis, step);
  }

  /// An axis from its last element to its first.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Layout flip(char axis) const {
    return edited(detail::flip, axis);
  }

  /// Repeats an axis of extent 1, or adds a new one in front. For sources only.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Layout broadcast(char axis, int64_t extent) const {
    return edited(detail::broadcast, axis, extent);
  }

  /// One axis as several, outermost first. One extent may be -1: split('C', "GK", {4, -1}).
  /// Padding that is not a whole number of outermost steps becomes a gap.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Layout split(char axis, std::string_view into,
                                                        const IntList& extents) const {
    return edited(detail::split, axis, into, extents);
  }

  /// Several axes as one, outermost first: merge("HW", 'P'). They need not be neighbours in memory.
  /// Merging a single axis renames it. The padding of all but the outermost becomes a gap.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr Layout merge(std::string_view axes, char into) const {
    return edited(detail::merge, axes, into);
  }

 private:
  friend struct detail::Access;

  constexpr const detail::Geometry& geometry() const { return state_.geometry; }

  RESTRIDE_PER_ISA constexpr void keep(const Status& status) {
    if (!status.ok()) state_.status = status;
  }

  struct State {
    Status status;
    detail::Geometry geometry;
    Device device = Device::cpu();
  } state_;

  // Clearing the room for twelve axes, as constexpr must, takes as long as making a few.
  RESTRIDE_PER_ISA static State without_axes() {
    State state;
    state.geometry.offset_bytes = state.geometry.size_bytes = 0;
    return state;
  }
};

namespace detail {
inline namespace RESTRIDE_ISA {

constexpr const Geometry& geometry_of(const Layout& layout) {
  return Access::state(layout).geometry;
}

inline Status check_side(const Layout& layout, const char* side) {
  if (layout.ok()) return {};
  return fail(layout.status().code(), "{}: {}", {side, layout.status().message()});
}

}  // namespace RESTRIDE_ISA
}  // namespace detail
}  // namespace restride
