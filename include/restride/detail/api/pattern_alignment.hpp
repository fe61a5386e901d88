// A pattern only renames: both layouts are split or merged until they have the same axes, and what
// remains is an ordinary conversion.
#pragma once

#include "restride/axis_sizes.hpp"
#include "restride/detail/layout/pattern_parser.hpp"
#include "restride/detail/lower/overlap.hpp"
#include "restride/layout.hpp"
#include "restride/options.hpp"
#include "restride/transform.hpp"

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
    // A size that one pass settles may let the next settle another, and must be checked by it.
    for (int before = -1; before != settled_;) {
      before = settled_;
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
  // strides, so there are three ways to try. Only splitting both keeps every axis of the pattern.
  Status align(Layout& from, Layout& to, const Options& options, bool keeps_axes) const {
    RESTRIDE_TRY(check_distinct(geometry_of(to)));  // While its axes have the user's names.
    const int64_t dst_bytes = payload_bytes(geometry_of(to));
    Geometry& source = Access::state(from).geometry;
    Geometry& destination = Access::state(to).geometry;
    name_groups(source, pattern_.left);
    name_groups(destination, pattern_.right);
    Geometry from_axes = source;
    const bool can_split_source = split_groups(from_axes, pattern_.left);
    if (Geometry merged = from_axes;
        !keeps_axes && can_split_source && merge_groups(merged, pattern_.right))
      return source = merged, Status();

    const auto keeps_padding = [&](const Geometry& changed) {
      return payload_bytes(changed) == dst_bytes || !Access::state(options.padding).is_written;
    };
    if (split_groups(destination, pattern_.right)) {
      if (can_split_source && keeps_padding(destination)) return source = from_axes, Status();
      if (!keeps_axes && merge_groups(destination, pattern_.left) && keeps_padding(destination))
        return {};
    }
    return fail(StatusCode::unsupported,
                "this pattern cannot be done in one pass: its groups straddle the {}; go through a "
                "plain layout",
                {can_split_source ? "destination's blocks or padding" : "source's blocks"});
  }

  // Has the pattern's axis of this name keep it as its letter, for a transform to run along.
  Status keep_letter(char letter) {
    for (int i = 0; i < pattern_.axes.size(); ++i) {
      const std::string_view name = pattern_.axes[i].name;
      if (name.size() != 1 || !is_letter(letter) || upper_case(name[0]) != letter) continue;
      std::swap(letters_[i], letters_[position_of(letter, letters_)]);
      return {};
    }
    return fail(StatusCode::unsupported,
                "the transform is along axis {}, but the pattern has no axis called {}",
                {letter, lower_case(letter)});
  }

 private:
  static constexpr int64_t unknown = -1;

  // The pattern's axes take the first twelve letters, and a side's groups the next twelve.
  char axis_letter(int axis) const { return letters_[axis]; }
  char group_letter(int group) const { return axis_letter(max_rank + group); }

  Text letters_of(const PatternGroup& group) const {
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
      if (exact ? extents[i] != known : known != 1 && extents[i] % known != 0) {
        return pattern_error(pattern_, side[i].position, StatusCode::mismatch,
                             "the {} has extent {} here, which is not {}{}",
                             {side_name, extents[i], exact ? "" : "a multiple of ", known});
      }
      if (open.size() == 1 && known != 0) {
        sizes_[open[0]] = divide_down(extents[i], known);
        ++settled_;
      }
    }
    return {};
  }

  void name_groups(Geometry& geometry, const PatternSide& side) const {
    for (int i = 0; i < side.size(); ++i) geometry.axes[i].name = group_letter(i);
  }

  // A group with no axes has extent 1. It is dropped first, to leave room for the others.
  bool split_groups(Geometry& geometry, const PatternSide& side) const {
    for (int i = side.size() - 1; i >= 0; --i) {
      if (side[i].axes.size() == 1) geometry.axes[i].name = axis_letter(side[i].axes[0]);
      if (!side[i].axes.empty()) continue;
      const Axis dropped = geometry.axes.remove(i);
      geometry.offset_bytes += slot_offset_bytes(dropped, dropped.first);
    }
    for (int i = 0; i < side.size(); ++i) {
      if (side[i].axes.size() <= 1) continue;
      IntList extents;
      for (const int axis : side[i].axes) extents.push_back(sizes_[axis]);
      if (!split(geometry, group_letter(i), view_of(letters_of(side[i])), extents).ok())
        return false;
    }
    return true;
  }

  bool merge_groups(Geometry& geometry, const PatternSide& side) const {
    for (int i = 0; i < side.size(); ++i) {
      const auto& axes = side[i].axes;
      const int only = axes.size() == 1 ? find_axis(geometry, axis_letter(axes[0])) : -1;
      if (only >= 0) {
        geometry.axes[only].name = group_letter(i);
      } else if (!axes.empty() &&
                 !merge(geometry, view_of(letters_of(side[i])), group_letter(i)).ok()) {
        return false;
      }
    }
    return true;
  }

  Pattern pattern_;
  int64_t sizes_[max_rank];
  int settled_ = 0;  // By deduce().
  char letters_[27] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
};

// Afterwards a plain conversion between the two does what the pattern says.
RESTRIDE_NOINLINE inline Status align_by_pattern(Layout& from, Layout& to, std::string_view pattern,
                                                 const AxisSizes& sizes, const Options& options,
                                                 const TransformSpec* transform = nullptr) {
  Rearrangement rearrangement;
  RESTRIDE_TRY(rearrangement.solve(pattern, sizes, from, &to));
  if (transform != nullptr && has_block_scales(*transform)) {
    return fail(StatusCode::unsupported,
                "block scales are matched by name, so they need convert() and not a pattern");
  }
  const bool has_channels = transform != nullptr && has_channel_axis(*transform);
  if (has_channels) RESTRIDE_TRY(rearrangement.keep_letter(transform->axis));
  return rearrangement.align(from, to, options, has_channels);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
