#include "cli/npy_layout.hpp"

#include "cli/errors.hpp"

namespace restride::cli {
namespace {

std::string name_of(const Format& format) {
  return std::string(detail::text_of(detail::Access::spec(format)));
}

detail::ResolvedFormat resolve(const Format& format, DType dtype, int rank) {
  detail::ResolvedFormat resolved{};
  require(detail::resolve_format(detail::Access::spec(format), dtype, rank, resolved));
  return resolved;
}

// A vendor's name can have a spelling for each rank, and the file shows only the number of terms.
detail::ResolvedFormat resolve_for_file(const Format& format, const NpyHeader& header) {
  const auto dimensions = static_cast<int>(header.shape.size());
  for (int rank = dimensions; rank >= 0; --rank) {
    const detail::ResolvedFormat resolved = resolve(format, header.dtype, rank);
    if (resolved.terms.size() == dimensions) return resolved;
  }
  const int terms = resolve(format, header.dtype, dimensions).terms.size();
  const Status mismatch = detail::fail(
      StatusCode::mismatch, "format \"{}\" has {} dimensions, but the file's shape is {}",
      {name_of(format).c_str(), terms, shape_text(header.shape).c_str()});
  throw Failure(detail::with_suggestions(mismatch, name_of(format)).message());
}

// The first term becomes the innermost.
void set_fortran_strides(Layout& layout, const detail::Terms& terms) {
  detail::Geometry& geometry = detail::Access::state(layout).geometry;
  std::map<char, int> digits_done;
  int64_t stride = geometry.dtype.bytes;
  for (const detail::Term& term : terms) {
    auto& digits = geometry.axes[detail::find_axis(geometry, term.axis)].digits;
    detail::Digit& digit = digits[digits.size() - ++digits_done[term.axis]];
    digit.stride_bytes = stride;
    stride *= digit.size;
  }
}

}  // namespace

Layout positional_layout(const NpyHeader& header) {
  return layout_of_file(header, detail::letters(static_cast<int>(header.shape.size())), {});
}

Layout layout_of_file(const NpyHeader& header, const Format& format, const Sizes& sizes) {
  const detail::ResolvedFormat resolved = resolve_for_file(format, header);
  std::map<char, int64_t> extent_of;
  for (const char axis : resolved.axes) extent_of[axis] = 1;
  auto dimension = header.shape.begin();
  for (const detail::Term& term : resolved.terms) {
    extent_of[term.axis] = detail::saturating_product(extent_of[term.axis], *dimension++);
  }
  for (const auto& [name, size] : sizes) {
    if (name.size() != 1 || extent_of.count(detail::upper_case(name[0])) == 0) {
      throw UsageError("--size " + name + ": format \"" + name_of(format) + "\" has no such axis");
    }
    if (name[0] != detail::upper_case(name[0]) && sizes.count({detail::upper_case(name[0])}) != 0) {
      throw UsageError("--size " + name + ": that axis already has a size");
    }
    extent_of[detail::upper_case(name[0])] = size;
  }
  IntList extents;
  for (const char axis : resolved.axes) extents.push_back(extent_of[axis]);

  Layout layout(header.dtype, format, extents);
  require(layout.status());
  const Shape needed = physical_shape(layout, format);
  if (needed != header.shape) {
    throw Failure("in format \"" + name_of(format) + "\", extents " +
                  detail::text_of(extents).chars + " have shape " + shape_text(needed) +
                  ", but the file's is " + shape_text(header.shape));
  }
  if (header.fortran_order) set_fortran_strides(layout, resolved.terms);
  return layout;
}

std::vector<PhysicalAxis> physical_axes(const Layout& layout, const Format& format) {
  const detail::Geometry& geometry = detail::geometry_of(layout);
  std::vector<PhysicalAxis> axes;
  std::map<char, int> digits_done;
  for (const detail::Term& term : resolve(format, layout.dtype(), layout.rank()).terms) {
    const detail::Axis& axis = geometry.axes[detail::find_axis(geometry, term.axis)];
    const int digit = axis.digits.size() - ++digits_done[term.axis];
    axes.push_back({term.axis, axis.digits[digit].size, detail::place_of(axis, digit)});
  }
  return axes;
}

Shape physical_shape(const Layout& layout, const Format& format) {
  if (layout.size_bytes() != detail::payload_bytes(detail::geometry_of(layout))) {
    throw Failure("format \"" + name_of(format) +
                  "\" leaves gaps between rows or planes at this size, which a .npy cannot hold");
  }
  Shape shape;
  for (const PhysicalAxis& axis : physical_axes(layout, format)) shape.push_back(axis.size);
  return shape;
}

}  // namespace restride::cli
