#include "cli/npy_layout.hpp"

#include <algorithm>
#include <cctype>

#include "cli/errors.hpp"

namespace restride::cli {
namespace {

std::string quoted(const Format& format) { return '"' + std::string(format.text()) + '"'; }

// The same with the logical extents that the user gave.
Layout with_sizes(const Layout& slots, const Format& format, const Sizes& sizes) {
  const std::string axes = axis_names(slots);
  Shape extents = shape_of(slots);
  for (const auto& [name, size] : sizes) {
    const auto axis = static_cast<char>(std::toupper(static_cast<unsigned char>(name[0])));
    if (name.size() != 1 || axes.find(axis) == std::string::npos)
      throw UsageError("--size " + name + ": format " + quoted(format) + " has no such axis");
    if (name[0] != axis && sizes.count({axis}) != 0)
      throw UsageError("--size " + name + ": that axis already has a size");
    extents[axes.find(axis)] = size;
  }
  return {slots.dtype(), format, extents};
}

}  // namespace

std::string positional_axes(std::size_t rank) {
  std::string axes;
  while (axes.size() < std::min<std::size_t>(rank, 26))
    axes += static_cast<char>('A' + axes.size());
  return axes;
}

std::string axis_names(const Layout& layout) {
  std::string names;
  for (int i = 0; i < layout.rank(); ++i) names += layout.axis_name(i);
  return names;
}

Shape shape_of(const Layout& layout) {
  const IntList extents = layout.extents();
  return {extents.begin(), extents.end()};
}

Layout positional_layout(const NpyHeader& header) {
  return layout_of_file(header, positional_axes(header.shape.size()), {});
}

Layout layout_of_file(const NpyHeader& header, const Format& format, const Sizes& sizes) {
  const Layout slots = layout_of_physical_shape(header.dtype, format, header.shape);
  require(slots.status());
  const Layout layout = with_sizes(slots, format, sizes);
  require(layout.status());
  const Shape needed = physical_shape(layout, format);
  if (needed != header.shape) {
    throw Failure("in format " + quoted(format) + ", extents " + shape_text(shape_of(layout)) +
                  " have shape " + shape_text(needed) + ", but the file's is " +
                  shape_text(header.shape));
  }
  return header.fortran_order ? column_major(layout, format) : layout;
}

int64_t slot_count(const Layout& layout, const Format& format) {
  int64_t slots = 1;
  for (const PhysicalAxis& axis : physical_axes(layout, format)) slots *= axis.size;
  return slots;
}

Shape physical_shape(const Layout& layout, const Format& format) {
  if (layout.size_bytes() !=
      npy_header(layout.dtype(), {slot_count(layout, format)}).data_bytes()) {
    throw Failure(
        "format " + quoted(format) +
        " leaves gaps between rows or planes at this size, which only a raw dump can hold");
  }
  Shape shape;
  for (const PhysicalAxis& axis : physical_axes(layout, format)) shape.push_back(axis.size);
  return shape;
}

}  // namespace restride::cli
