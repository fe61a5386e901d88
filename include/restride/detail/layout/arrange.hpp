// Builds a Geometry, from a format or from strides.
#pragma once

#include "restride/detail/layout/format_resolver.hpp"

namespace restride::detail {

#ifdef RESTRIDE_COMPILED
RESTRIDE_EXPORT Status arrange_in_library(DType dtype, const FormatSpec& spec,
                                          const IntList& extents, Geometry& geometry);
#endif

inline namespace RESTRIDE_ISA {

constexpr Status check_element_size(DType dtype) {
  if (dtype.bytes >= 1 && dtype.bytes <= max_bytes) return {};
  return fail(StatusCode::invalid_argument, "element size is {} bytes; it must be from 1 to {}",
              {dtype.bytes, max_bytes});
}

constexpr Status check_rank(int rank) {
  if (rank <= max_rank) return {};
  return fail(StatusCode::unsupported, "rank {} is over the limit of {}", {rank, max_rank});
}

RESTRIDE_COLD constexpr Status negative_extent(char axis, int64_t extent) {
  return fail(StatusCode::invalid_argument, "axis {}: extent {} is negative", {axis, extent});
}

// Adds the axes with their padding, and no digits yet.
constexpr Status add_axes(const ResolvedFormat& format, const IntList& extents,
                          Geometry& geometry) {
  for (int i = 0; i < extents.size(); ++i) {
    const char name = format.axes[i];
    const int64_t extent = extents[i];
    if (extent < 0) return negative_extent(name, extent);
    const int64_t block = block_product(format.terms, name);
    if (extent > max_bytes || block > max_bytes) return too_large(extents, geometry.dtype);
    const bool unpadded = format.quirk == Quirk::grey_unpadded && extent == 1;
    const int64_t multiple =
        unpadded ? 1 : format.terms[find_term(format.terms, name)].pad_multiple;
    const bool plain = block == 1 && multiple == 1;
    const int64_t slots = plain ? extent : round_up(round_up(extent, multiple), block);
    geometry.axes.push_back({name, extent, 0, 0, slots - extent, {}});
  }
  return {};
}

// Gives each term its digit, innermost first, each starting where the previous one ends.
constexpr Status add_digits(const Terms& terms, Geometry& geometry) {
  int64_t stride = geometry.dtype.bytes;
  const int64_t per_byte = units_per_byte(geometry.dtype);
  bool empty = false;
  for (int i = terms.size() - 1; i >= 0; --i) {
    const Term& term = terms[i];
    Axis& axis = geometry.axes[find_axis(geometry, term.axis)];
    if (term.pitch_bytes != 0 && term.pitch_bytes * per_byte < stride) {
      return fail(StatusCode::invalid_argument, "axis {}: pitch is {} bytes, but one step holds {}",
                  {term.axis, term.pitch_bytes, divide_up(stride, per_byte)});
    }
    if (term.pitch_bytes != 0) {
      stride = term.pitch_bytes * per_byte;
    } else if (term.align_bytes != 1) {
      stride = round_up(stride, term.align_bytes * per_byte);
    }
    int64_t size = term.block != 0 ? term.block : padded_extent(axis);
    if (term.block == 0 && !axis.digits.empty()) size /= place_of(axis, axis.digits.size());
    axis.digits.push_back({size, stride});
    empty = empty || size == 0;
    stride = saturating_product(stride, greater(size, 1));
    if (stride > max_bytes) return too_large(extents_of(geometry), geometry.dtype);
  }
  geometry.size_bytes = empty ? 0 : stride;
  return {};
}

// A short cut for the usual format, a letter for each extent, which one-shot calls make on every
// call. It returns false for anything else, mistakes included, and then leaves no axes.
constexpr bool arrange_plainly(const FormatSpec& spec, const IntList& extents, Geometry& geometry) {
  const int rank = extents.size();
  if (spec.length != rank || spec.block != 0 || !spec.rules.empty()) return false;
  std::uint32_t letters_seen = 0;
  int64_t stride = geometry.dtype.bytes;
  for (int i = rank - 1; i >= 0; --i) {
    const char name = upper_case(spec.text[i]);
    if (!is_letter(name) || (letters_seen >> (name - 'A') & 1) != 0 || extents[i] < 1) return false;
    letters_seen |= 1U << (name - 'A');
    set_plain_axis(geometry.axes.items[i], name, extents[i], stride);
    stride = saturating_product(stride, extents[i]);
  }
  if (stride > max_bytes || (rank != 0 && may_be_name_of_letters(spec.text[0]))) return false;
  geometry.axes.count = rank;
  geometry.size_bytes = stride;
  return true;
}

constexpr Status arrange_here(DType dtype, const FormatSpec& spec, const IntList& extents,
                              Geometry& geometry) {
  geometry.dtype = dtype;
  RESTRIDE_TRY(check_element_size(dtype));
  RESTRIDE_TRY(check_rank(extents.size()));
  if (arrange_plainly(spec, extents, geometry)) return {};
  ResolvedFormat format{};
  RESTRIDE_TRY(resolve_format(spec, dtype, extents.size(), format));
  if (format.axes.size() != extents.size()) {
    return with_suggestions(
        fail(StatusCode::mismatch, "format \"{}\" has {} axes, but {} has {} extents",
             {text_of(spec), format.axes.size(), text_of(extents), extents.size()}),
        text_of(spec));
  }
  RESTRIDE_TRY(add_axes(format, extents, geometry));
  return add_digits(format.terms, geometry);
}

// With the compiled library a caller's file has only this call, unless it needs a constant. That
// saves most of the time that the file would take to compile.
constexpr Status arrange(DType dtype, const FormatSpec& spec, const IntList& extents,
                         Geometry& geometry) {
#ifdef RESTRIDE_COMPILED
  if (!RESTRIDE_IS_CONSTANT_EVALUATED()) return arrange_in_library(dtype, spec, extents, geometry);
#endif
  return arrange_here(dtype, spec, extents, geometry);
}

// The same axes and extents, laid out afresh. Axes that only one side has must have extent 1.
constexpr Status arrange_like(const Geometry& old, DType dtype, const FormatSpec& spec,
                              Geometry& geometry) {
  RESTRIDE_TRY(check_element_size(dtype));
  ResolvedFormat format{};
  RESTRIDE_TRY(resolve_format(spec, dtype, old.axes.size(), format));
  for (const Axis& axis : old.axes) {
    if (axis.extent != 1 && find_term(format.terms, axis.name) < 0) {
      return with_suggestions(
          fail(StatusCode::mismatch, "axis {} has extent {}, but format \"{}\" has no such axis",
               {axis.name, axis.extent, text_of(spec)}),
          text_of(spec));
    }
  }
  IntList extents;
  for (const char name : format.axes) {
    const int index = find_axis(old, name);
    extents.push_back(index < 0 ? 1 : old.axes[index].extent);
  }
  return arrange(dtype, spec, extents, geometry);
}

// Replaces the strides, given in units of `unit_bytes`. The first element stays where it is.
constexpr Status set_strides(Geometry& geometry, const IntList& strides, int64_t unit_bytes) {
  if (strides.size() != geometry.axes.size()) {
    return fail(StatusCode::mismatch, "{} has {} axes, but {} has {} strides",
                {axis_names(geometry), geometry.axes.size(), text_of(strides), strides.size()});
  }
  const bool empty = element_count(geometry) == 0;
  for (int i = 0; i < strides.size(); ++i) {
    Axis& axis = geometry.axes[i];
    if (axis.digits.size() > 1 || padded_extent(axis) != axis.extent) {
      return fail(StatusCode::unsupported,
                  "axis {} is blocked or padded, so one stride cannot describe it", {axis.name});
    }
    // The stride of an axis that is never stepped along means nothing, and may be any value.
    const int64_t stride = axis.extent == 1 || empty ? 0 : strides[i];
    if (stride < -max_bytes / unit_bytes || stride > max_bytes / unit_bytes) {
      return fail(StatusCode::overflow, "size overflow: axis {} has stride {}",
                  {axis.name, stride});
    }
    geometry.offset_bytes += slot_offset_bytes(axis, axis.first);
    axis = plain_axis(axis.name, axis.extent, stride * unit_bytes);
  }
  geometry.size_bytes = greater(span_of(geometry).end, 0);
  return check_size(geometry);
}

constexpr Status set_byte_strides(Geometry& geometry, const IntList& strides) {
  if (!has_4_bits(geometry.dtype)) return set_strides(geometry, strides, 1);
  return fail(StatusCode::unsupported, "strides of {} count elements; use with_strides()",
              {text_of(geometry.dtype)});
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
