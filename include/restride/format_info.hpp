// Questions about formats, for programs that list them, or that exchange blocked tensors with
// something which knows only plain arrays. It is opt-in: restride.hpp does not include this.
//
// Such an array has the tensor's physical shape, with one dimension for each term of the format:
// NCHW8c with C = 20 is (N, 3, H, W, 8).
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "restride/layout.hpp"

namespace restride {

/// A name that a vendor gives a format.
struct NamedFormat {
  std::string_view name;
  std::string_view owner;
  std::string meaning;  ///< For people: its spelling for each rank, and any padding or alignment.
};

/// One dimension of a physical shape.
struct PhysicalAxis {
  char axis;  ///< The axis that it is, or is a block of.
  int64_t size;
  int64_t place;  ///< How far along that axis one step of it goes.
};

namespace detail {
inline namespace RESTRIDE_ISA {

inline std::string meaning_of(const FormatName& known) {
  if (known.quirk == Quirk::ambiguous) return "refused: " + std::string(known.spellings);
  std::string meaning(known.spellings);
  for (const FormatRule& rule : known.rules) {
    if (rule.axis == 0) continue;
    const bool pads = rule.kind == FormatRule::Kind::pad;
    meaning += text(pads ? "; {} padded to a multiple of {}" : "; each {} aligned to {} bytes",
                    {rule.axis, rule.value})
                   .chars;
  }
  if (known.quirk == Quirk::grey_unpadded) meaning += "; C=1 is not padded";
  if (known.quirk == Quirk::cube_block) meaning += "; # defaults to 32 for i8, 16 for f16";
  return meaning;
}

// Calls `visit(axis, digit)` for each term of the format that a geometry was made with.
template <class Visit>
Status for_each_term(Geometry& geometry, const Format& format, Visit visit) {
  ResolvedFormat resolved{};
  RESTRIDE_TRY(
      resolve_format(Access::spec(format), geometry.dtype, geometry.axes.size(), resolved));
  int digits_done[max_rank] = {};
  int digits = 0;
  for (const Axis& axis : geometry.axes) digits += axis.digits.size();
  for (const Term& term : resolved.terms) {
    const int index = find_axis(geometry, term.axis);
    if (index < 0 || digits != resolved.terms.size() ||
        digits_done[index] == geometry.axes[index].digits.size()) {
      return fail(StatusCode::mismatch, "{} was not made with format \"{}\"",
                  {text_of(geometry), format.text()});
    }
    Axis& axis = geometry.axes[index];
    visit(axis, axis.digits.size() - ++digits_done[index]);
  }
  return {};
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

inline namespace RESTRIDE_ISA {

inline std::vector<NamedFormat> named_formats() {
  std::vector<NamedFormat> formats;
  for (const detail::FormatName& known : detail::format_names)
    formats.push_back({known.name, known.owner, detail::meaning_of(known)});
  return formats;
}

/// The physical shape, outermost first, of a layout that was made with `format`. It is empty if the
/// layout has failed, or has other terms than the format.
inline std::vector<PhysicalAxis> physical_axes(const Layout& layout, const Format& format) {
  std::vector<PhysicalAxis> axes;
  detail::Geometry geometry = detail::geometry_of(layout);
  const auto add = [&](const detail::Axis& axis, int digit) {
    axes.push_back({axis.name, axis.digits[digit].size, detail::place_of(axis, digit)});
  };
  if (!layout.ok() || !detail::for_each_term(geometry, format, add).ok()) axes.clear();
  return axes;
}

/// The way back: the layout whose physical shape this is, taking every slot to be an element.
inline Layout layout_of_physical_shape(DType dtype, const Format& format, const IntList& shape) {
  // A vendor's name can have a spelling for each rank, and the shape shows only the number of
  // terms.
  detail::ResolvedFormat resolved{};
  int likeliest_terms = 0;
  for (int rank = shape.size(); rank >= 0; --rank) {
    const Status status =
        detail::resolve_format(detail::Access::spec(format), dtype, rank, resolved);
    if (!status.ok()) return Layout(status);
    if (rank == shape.size()) likeliest_terms = resolved.terms.size();
    if (resolved.terms.size() != shape.size()) continue;
    IntList extents;
    for (const char axis : resolved.axes) {
      int64_t extent = 1;
      for (int i = 0; i < shape.size(); ++i) {
        if (shape[i] < 0) return Layout(detail::negative_extent(resolved.terms[i].axis, shape[i]));
        if (resolved.terms[i].axis == axis) extent = detail::saturating_product(extent, shape[i]);
      }
      extents.push_back(extent);
    }
    return {dtype, format, extents};
  }
  return Layout(detail::with_suggestions(
      detail::fail(StatusCode::mismatch,
                   "format \"{}\" has {} dimensions, but the array's shape is {}",
                   {format.text(), likeliest_terms, detail::text_of(shape)}),
      format.text()));
}

/// A layout that was made with `format`, with these strides in bytes for its physical shape, as a
/// slice of a NumPy array has them. Unlike Layout::with_byte_strides(), it keeps blocks and
/// padding. For 4-bit elements the strides count those.
inline Layout with_physical_strides(Layout layout, const Format& format,
                                    const std::vector<int64_t>& byte_strides) {
  if (!layout.ok()) return layout;
  if (!layout.matches(format) || layout.size_bytes() != layout.as(format).size_bytes()) {
    return Layout(detail::fail(StatusCode::mismatch, "{} is not laid out as format \"{}\" says",
                               {detail::text_of(detail::geometry_of(layout)), format.text()}));
  }
  detail::Geometry& geometry = detail::Access::state(layout).geometry;
  const bool is_empty = layout.element_count() == 0;
  const auto given = static_cast<int64_t>(byte_strides.size());
  int64_t terms = 0;
  const Status status = detail::for_each_term(geometry, format, [&](detail::Axis& axis, int digit) {
    // The stride of a dimension that is never stepped along means nothing, and may be any value.
    if (terms < given && axis.digits[digit].size > 1 && !is_empty) {
      axis.digits[digit].stride_bytes = detail::clamp(byte_strides[detail::to_size(terms)],
                                                      -detail::max_bytes, detail::max_bytes);
    }
    ++terms;
  });
  if (!status.ok()) return Layout(status);
  if (terms != given) {
    return Layout(detail::fail(StatusCode::mismatch,
                               "format \"{}\" has {} dimensions, but there are {} strides",
                               {format.text(), terms, given}));
  }
  geometry.size_bytes = detail::greater(detail::span_of(geometry).end, 0);
  const Status sized = detail::check_size(geometry);
  return sized.ok() ? layout : Layout(sized);
}

/// The same with its physical shape stored as Fortran does: the first dimension is the innermost,
/// and there are no gaps.
inline Layout column_major(const Layout& layout, const Format& format) {
  std::vector<int64_t> byte_strides;
  int64_t stride_bytes = layout.dtype().bytes;
  for (const PhysicalAxis& dimension : physical_axes(layout, format)) {
    byte_strides.push_back(stride_bytes);
    stride_bytes *= dimension.size;
  }
  return with_physical_strides(layout, format, byte_strides);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride
