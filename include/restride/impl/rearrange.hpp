// The definitions for restride/rearrange.hpp.
//
// A pattern only renames: both layouts are split or merged until they have the same axes, and what
// remains is an ordinary conversion.
#pragma once

#include "restride/detail/pattern_parser.hpp"
#include "restride/impl/plan.hpp"
#include "restride/rearrange.hpp"

namespace restride {
namespace detail {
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

  // Blocks can forbid a split, and a merge can need too many strides, so there are three ways.
  Plan plan(const Layout& from, const Layout& to, const Options& options) const {
    const Layout from_groups = by_group(from, pattern_.left);
    const Layout to_groups = by_group(to, pattern_.right);
    const Layout from_axes = split(from_groups, pattern_.left);
    if (const Layout merged = merge(from_axes, pattern_.right); merged.ok()) {
      return {merged, to_groups, options};
    }
    const Layout to_axes = split(to_groups, pattern_.right);
    const auto can_write = [&](const Layout& reshaped) {
      return reshaped.ok() &&
             (!Access::state(options.padding).is_written ||
              payload_bytes(geometry_of(reshaped)) == payload_bytes(geometry_of(to)));
    };
    if (from_axes.ok() && can_write(to_axes)) return {from_axes, to_axes, options};
    if (const Layout merged = merge(to_axes, pattern_.left); can_write(merged)) {
      return {from_groups, merged, options};
    }
    return failed_plan(
        fail(StatusCode::unsupported,
             "this pattern cannot be done in one pass: its groups straddle the blocks or "
             "padding of both layouts; convert one side to a plain format first"));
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

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Layout rearranged(const Layout& from, std::string_view pattern,
                               const AxisSizes& sizes) {
  detail::Rearrangement rearrangement;
  const Status solved = rearrangement.solve(pattern, sizes, from, nullptr);
  if (!solved.ok()) return Layout(solved);
  const IntList extents = rearrangement.result_extents();
  return {from.dtype(), detail::letters(extents.size()), extents};
}

RESTRIDE_API Plan make_plan(const Layout& from, const Layout& to, std::string_view pattern,
                            const AxisSizes& sizes, const Options& options) {
  detail::Rearrangement rearrangement;
  const Status solved = rearrangement.solve(pattern, sizes, from, &to);
  return solved.ok() ? rearrangement.plan(from, to, options) : detail::failed_plan(solved);
}

}  // namespace restride
