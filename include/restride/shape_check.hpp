#pragma once

#include "restride/layout.hpp"

namespace restride {

/// What a function expects of a tensor, stated by axis name:
///
///     Status s = ShapeCheck("NCHW").extent('C', 3).same("HW", mask).check(image);
///     // expected NCHW with any N, C=3, H=224, W=224; found f32 NHWC (1, 224, 224, 3)
///
/// The layout must list the format's axes, in its order. An axis that is not mentioned may have any
/// extent.
class ShapeCheck {
 public:
  RESTRIDE_PER_ISA constexpr explicit ShapeCheck(const Format& format) : format_(format) {}

  [[nodiscard]] RESTRIDE_PER_ISA constexpr ShapeCheck extent(char axis, int64_t extent) const {
    ShapeCheck result = *this;
    if (!detail::is_letter(axis) || extent < 0) {
      result.status_ = detail::fail(StatusCode::invalid_argument,
                                    "shape check: axis '{}' cannot have extent {}", {axis, extent});
      return result;
    }
    Wanted& entry = result.wanted_[detail::upper_case(axis) - 'A'];
    if (entry.is_set && entry.extent != extent) {
      result.status_ = detail::fail(StatusCode::mismatch, "expected axis {} to be both {} and {}",
                                    {axis, entry.extent, extent});
    }
    entry = {true, extent};
    return result;
  }

  /// Each of `axes` must have the extent that it has in `other`.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr ShapeCheck same(std::string_view axes,
                                                           const Layout& other) const {
    ShapeCheck result = *this;
    for (const char axis : axes) {
      result = result.extent(axis, other.extent(axis));
      if (detail::find_axis(detail::geometry_of(other), axis) < 0) {
        result.status_ = detail::no_such_axis("shape check", detail::geometry_of(other), axis);
      }
    }
    if (!other.ok()) result.status_ = other.status();
    return result;
  }

  [[nodiscard]] RESTRIDE_PER_ISA constexpr ShapeCheck dtype(DType dtype) const {
    ShapeCheck result = *this;
    result.dtype_ = dtype;
    return result;
  }

  /// The elements must also lie exactly as the format says: no other strides, blocks or offset.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr ShapeCheck dense() const {
    ShapeCheck result = *this;
    result.dense_ = true;
    return result;
  }

  RESTRIDE_PER_ISA constexpr Status check(const Layout& layout) const {
    RESTRIDE_TRY(status_);
    RESTRIDE_TRY(layout.status());
    detail::ResolvedFormat format{};
    RESTRIDE_TRY(detail::resolve_format(spec(), layout.dtype(), layout.rank(), format));
    for (char axis = 'A'; axis <= 'Z'; ++axis) {
      if (wanted(axis).is_set && detail::find_term(format.terms, axis) < 0) {
        return detail::fail(StatusCode::invalid_argument, "shape check: {} has no axis {}",
                            {detail::text_of(spec()), axis});
      }
    }

    bool fits = format.axes.size() == layout.rank() && (any_dtype() || dtype_ == layout.dtype());
    for (int i = 0; fits && i < layout.rank(); ++i) {
      const char axis = format.axes[i];
      fits = axis == layout.axis_name(i) &&
             (!wanted(axis).is_set || wanted(axis).extent == layout.extent(axis));
    }
    if (fits && (!dense_ || layout.matches(format_))) return {};
    return detail::fail(StatusCode::mismatch, "expected {}; found {}{}",
                        {expectation(format), detail::text_of(detail::geometry_of(layout)),
                         fits ? " with other strides" : ""});
  }

 private:
  struct Wanted {
    bool is_set;
    int64_t extent;
  };

  constexpr const detail::FormatSpec& spec() const { return detail::Access::spec(format_); }
  constexpr const Wanted& wanted(char axis) const { return wanted_[axis - 'A']; }
  constexpr bool any_dtype() const { return dtype_.bytes == 0; }

  RESTRIDE_PER_ISA constexpr detail::Text expectation(const detail::ResolvedFormat& format) const {
    detail::Text text = detail::text(dense_ ? "dense " : "");
    if (!any_dtype()) detail::append(text, "{} ", {detail::text_of(dtype_)});
    detail::append(text, "{}", {detail::text_of(spec())});
    for (int i = 0; i < format.axes.size(); ++i) {
      const char axis = format.axes[i];
      detail::append(text, wanted(axis).is_set ? "{} {}={}" : "{} any {}",
                     {i == 0 ? " with" : ",", axis, wanted(axis).extent});
    }
    return text;
  }

  Status status_;
  Format format_;
  Wanted wanted_[26] = {};
  DType dtype_ = {};
  bool dense_ = false;
};

}  // namespace restride
