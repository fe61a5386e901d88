// A pattern only renames: both layouts are split or merged until they have the same axes, and what
// remains is an ordinary conversion.
#pragma once

#include "restride/axis_sizes.hpp"
#include "restride/detail/layout/pattern_parser.hpp"
#include "restride/detail/lower/overlap.hpp"
#include "restride/layout.hpp"
#include "restride/options.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// A pattern, and the sizes of its axes.
class Rearrangement {
 public:
  // `to` is null when only the source is known.
  Status solve(std::string_view text, const AxisSizes& given, const Layout& from,
               const Layout* to) {
    RESTRIDE_TRY(check_side(from, "source"));
    if (to != nullptr) RESTRIDE_TRY(check_side(*to, "destination"));
    RESTRIDE_TRY(PatternParser(pattern_).parse(text, from.rank()));
    RESTRIDE_TRY(take_sizes(given));
    // Each pass settles at least one size, or none ever will.
    for (int pass = 0; pass <= pattern_.axes.size(); ++pass) {
      RESTRIDE_TRY(deduce(pattern_.left, from, "source"));
      if (to != nullptr) RESTRIDE_TRY(deduce(pattern_.right, *to, "destination"));
    }
    for (int i = 0; i < pattern_.axes.size(); ++i) {
      if (sizes_[i] != unknown) continue;
      return pattern_error(pattern_, pattern_.axes[i].position, StatusCode::invalid_argument,
                           "the size of {} does not follow from the extents; give it",
                           {pattern_.axes[i].name});
    }
    return {};
  }

  IntList result_extents() const {
    IntList extents;
    for (const PatternGroup& group : pattern_.right) extents.push_back(known_product(group));
    return extents;
  }

  // Gives both layouts the same axes. Blocks can forbid a split, and a merge can need too many
  // strides, so there are three ways to try.
  Status align(Layout& from, Layout& to, const Options& options) const {
    RESTRIDE_TRY(check_distinct(geometry_of(to)));  // While its axes have the user's names.
    const int64_t dst_bytes = payload_bytes(geometry_of(to));
    const auto accept = [&](const Layout& source, const Layout& destination) {
      if (!source.ok() || !destination.ok()) return false;
      const bool loses_padding = payload_bytes(geometry_of(destination)) != dst_bytes;
      if (loses_padding && Access::state(options.padding).is_written) return false;
      from = source;
      to = destination;
      return true;
    };
    const Layout from_groups = by_group(from, pattern_.left);
    const Layout to_groups = by_group(to, pattern_.right);
    const Layout from_axes = split(from_groups, pattern_.left);
    if (accept(merge(from_axes, pattern_.right), to_groups)) return {};
    const Layout to_axes = split(to_groups, pattern_.right);
    if (accept(from_axes, to_axes) || accept(from_groups, merge(to_axes, pattern_.left))) return {};
    return fail(StatusCode::unsupported,
                "this pattern cannot be done in one pass: its groups straddle the {}; go through a "
                "plain layout",
                {from_axes.ok() ? "destination's blocks or padding" : "source's blocks"});
  }

 private:
  static constexpr int64_t unknown = -1;

  // The pattern's axes take the first twelve letters, and a side's groups the next twelve.
  static char axis_letter(int axis) { return static_cast<char>('A' + axis); }
  static char group_letter(int group) { return axis_letter(max_rank + group); }

  static Text letters_of(const PatternGroup& group) {
    Text names{};
    for (const int axis : group.axes) append_char(names, axis_letter(axis));
    return names;
  }

  Status take_sizes(const AxisSizes& given) {
    for (int64_t& size : sizes_) size = unknown;
    for (const AxisSize& size : given) {
      int axis = 0;
      while (axis < pattern_.axes.size() && pattern_.axes[axis].name != size.name) ++axis;
      const char* problem = axis == pattern_.axes.size() ? "the pattern has no such axis"
                            : sizes_[axis] != unknown    ? "it is given twice"
                            : size.size < 0 || size.size > max_bytes ? "it is out of range"
                                                                     : nullptr;
      if (problem != nullptr) {
        return fail(StatusCode::invalid_argument, "size {}={}: {}",
                    {size.name.substr(0, 64), size.size, problem});
      }
      sizes_[axis] = size.size;
    }
    return {};
  }

  int64_t known_product(const PatternGroup& group) const {
    int64_t product = 1;
    for (const int axis : group.axes) {
      if (sizes_[axis] != unknown) product = saturating_product(product, sizes_[axis]);
    }
    return product;
  }

  // Settles each group with one unknown size, and checks those with none.
  Status deduce(const PatternSide& side, const Layout& layout, const char* side_name) {
    const IntList extents = layout.extents();
    if (side.size() != extents.size()) {
      return fail(StatusCode::mismatch, "the pattern has {} axes for the {}, which is {}",
                  {side.size(), side_name, text_of(extents)});
    }
    for (int i = 0; i < side.size(); ++i) {
      FixedVector<int, max_rank> open;
      for (const int axis : side[i].axes) {
        if (sizes_[axis] == unknown) open.push_back(axis);
      }
      const int64_t known = known_product(side[i]);
      const bool exact = open.empty() || known == 0;
      if (exact ? extents[i] != known : extents[i] % known != 0) {
        return pattern_error(pattern_, side[i].position, StatusCode::mismatch,
                             "the {} has extent {} here, which is not {}{}",
                             {side_name, extents[i], exact ? "" : "a multiple of ", known});
      }
      if (open.size() == 1 && known != 0) sizes_[open[0]] = extents[i] / known;
    }
    return {};
  }

  static Layout by_group(Layout layout, const PatternSide& side) {
    Geometry& geometry = Access::state(layout).geometry;
    for (int i = 0; i < side.size(); ++i) geometry.axes[i].name = group_letter(i);
    return layout;
  }

  // A group with no axes has extent 1. It is dropped first, to leave room for the others.
  Layout split(Layout layout, const PatternSide& side) const {
    Geometry& geometry = Access::state(layout).geometry;
    for (int i = side.size() - 1; i >= 0; --i) {
      if (!side[i].axes.empty()) continue;
      const Axis dropped = geometry.axes.remove(i);
      geometry.offset_bytes += slot_offset_bytes(dropped, dropped.first);
    }
    for (int i = 0; i < side.size(); ++i) {
      IntList extents;
      for (const int axis : side[i].axes) extents.push_back(sizes_[axis]);
      if (extents.size() != 0)
        layout = layout.split(group_letter(i), view_of(letters_of(side[i])), extents);
    }
    return layout;
  }

  static Layout merge(Layout layout, const PatternSide& side) {
    for (int i = 0; i < side.size(); ++i) {
      if (!side[i].axes.empty())
        layout = layout.merge(view_of(letters_of(side[i])), group_letter(i));
    }
    return layout;
  }

  Pattern pattern_;
  int64_t sizes_[max_rank];
};

// Afterwards a plain conversion between the two does what the pattern says.
inline Status align_by_pattern(Layout& from, Layout& to, std::string_view pattern,
                               const AxisSizes& sizes, const Options& options) {
  Rearrangement rearrangement;
  RESTRIDE_TRY(rearrangement.solve(pattern, sizes, from, &to));
  return rearrangement.align(from, to, options);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
