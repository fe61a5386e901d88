// What a back end sees of a Transform: a few passes, and each channel's constants and source.
//
// The actions of a chain are each (x - offset) * scale, so they fold into a single pass of that
// form. Exact mode promises the roundings of separate calls, so there each action stays a pass.
// Either way the tensor is read and written once.
#pragma once

#include "restride/detail/base/fixed_vector.hpp"
#include "restride/detail/element/formula.hpp"
#include "restride/transform.hpp"

namespace restride::detail {

// One evaluation of the formula: all of it that is the same for every channel.
struct Pass {
  DType from;
  DType to;
  Way way;
  Scaling scaling;
  double divisor;
  int first_action;
  int end_action;
};

struct Recipe {
  RESTRIDE_PER_ISA Recipe(const TransformSpec& given, DType source, DType destination)
      : spec(given), from(source), to(destination) {}

  TransformSpec spec;  // Without a channel map that changes nothing.
  DType from;
  DType to;
  // Between two of them, an element is an f32. There are none for nests, which read `spec`.
  FixedVector<Pass, max_actions> passes;
};

inline namespace RESTRIDE_ISA {

// The dtype that an action reads. For one past the last action, it is the destination's.
inline DType dtype_before(const Recipe& recipe, int action) {
  return action == 0 ? recipe.from : action == recipe.spec.action_count ? recipe.to : dtype::f32;
}

// The source channel of a destination channel, or Transform::constant_channel.
inline int64_t source_channel(const TransformSpec& spec, int64_t channel) {
  return spec.map.is_set ? spec.map.sources[static_cast<int>(channel)] : channel;
}

inline int64_t source_channel(const Recipe& recipe, int64_t channel) {
  return source_channel(recipe.spec, channel);
}

// Whether it leaves every bit as it is, so that a plain move will do.
inline bool only_moves(const Recipe& recipe) {
  return recipe.passes.size() == 1 && recipe.passes[0].way == Way::copy && !recipe.spec.map.is_set;
}

// The pixel value that an action's mean and deviation call 1.
inline double unit_of(const Recipe& recipe, int action) {
  const Action& given = recipe.spec.actions[action];
  if (given.units == Units::pixels) return 1;
  return full_scale(
      dtype_before(recipe, given.kind == Action::Kind::normalise ? action : action + 1));
}

inline Pass pass_of(const Recipe& recipe, int first_action, int end_action) {
  using Kind = Action::Kind;
  bool only_casts = true;
  for (int i = first_action; i < end_action; ++i)
    only_casts = only_casts && recipe.spec.actions[i].kind == Kind::cast;
  const Action& last = recipe.spec.actions[end_action - 1];
  const bool divides = last.exact && (last.kind == Kind::normalise || last.kind == Kind::quantise);
  const DType from = dtype_before(recipe, first_action);
  const DType to = dtype_before(recipe, end_action);
  return {from,
          to,
          way_of(from, to, only_casts, last.kind == Kind::quantise),
          only_casts ? Scaling::none
          : divides  ? Scaling::divide
                     : Scaling::multiply,
          divides ? unit_of(recipe, first_action) : 1,
          first_action,
          end_action};
}

// From the two numbers that a user gave an action for one channel.
RESTRIDE_INLINE Constants action_constants(const Action& action, double unit, double shift,
                                           double factor) {
  switch (action.kind) {
    case Action::Kind::normalise:
      if (action.exact) return {shift, factor, 0};
      return {product(shift, unit), quotient(1, product(factor, unit)), 0};
    case Action::Kind::denormalise:
      return {quotient(difference(0, shift), factor), product(factor, unit), 0};
    case Action::Kind::quantise:
      return {0, action.exact ? factor : quotient(1, factor), static_cast<int64_t>(shift)};
    default: return {shift, factor, 0};
  }
}

// ((x - a.offset) * a.scale - b.offset) * b.scale, in the same form.
inline Constants folded(const Constants& a, const Constants& b) {
  return {sum(a.offset, quotient(b.offset, a.scale)), product(a.scale, b.scale), b.zero_point};
}

// For a channel of the destination.
inline Constants constants_of(const Recipe& recipe, const Pass& pass, int64_t channel) {
  Constants result{};
  for (int i = pass.first_action; i < pass.end_action; ++i) {
    const Action& action = recipe.spec.actions[i];
    const int64_t index = action.describes_source ? source_channel(recipe, channel) : channel;
    const Constants own =
        action_constants(action, unit_of(recipe, i), action.shift[index], action.factor[index]);
    result = i == pass.first_action ? own : folded(result, own);
  }
  return result;
}

// Calls `visit(i, constants)` for those of the channels first + i that have a source. It is several
// times faster than constants_of() on long lists, which it reads in bulk.
template <class Visit>
void for_each_channel(const Recipe& recipe, const Pass& pass, int64_t first, int64_t count,
                      Visit visit) {
  if (recipe.spec.map.is_set || pass.end_action - pass.first_action > 1) {
    for (int64_t i = 0; i < count; ++i) {
      if (source_channel(recipe, first + i) != Transform::constant_channel)
        visit(i, constants_of(recipe, pass, first + i));
    }
    return;
  }
  constexpr int64_t at_once = 64;
  const Action& action = recipe.spec.actions[pass.first_action];
  const double unit = unit_of(recipe, pass.first_action);
  for (int64_t done = 0; done < count; done += at_once) {
    const int64_t now = lesser(at_once, count - done);
    double shifts[at_once];
    double factors[at_once];
    Access::read(action.shift, first + done, now, shifts);
    Access::read(action.factor, first + done, now, factors);
    for (int64_t i = 0; i < now; ++i)
      visit(done + i, action_constants(action, unit, shifts[i], factors[i]));
  }
}

// A scale of 0 cannot be folded, and extreme constants could leave f32's range.
inline bool can_fold(const Recipe& recipe, int64_t channels) {
  const TransformSpec& spec = recipe.spec;
  for (int i = 0; i < spec.action_count; ++i) {
    if (spec.actions[i].exact) return false;
  }
  const auto is_moderate = [](double value) {
    return is_finite(value) && magnitude_bits(value) < magnitude_bits(0x1p100) &&
           (is_zero(value) || magnitude_bits(value) > magnitude_bits(0x1p-100));
  };
  const Pass whole = pass_of(recipe, 0, spec.action_count);
  for (int64_t channel = 0; channel < channels; ++channel) {
    if (source_channel(recipe, channel) == Transform::constant_channel) continue;
    const Constants constants = constants_of(recipe, whole, channel);
    if (!is_moderate(constants.offset) || !is_moderate(constants.scale)) return false;
    if (!is_per_channel(spec)) break;
  }
  return true;
}

// Works out the passes, for a transform that has been checked against these numbers of channels.
inline void finish_recipe(Recipe& recipe, int64_t src_channels, int64_t dst_channels) {
  ChannelMap& map = recipe.spec.map;
  bool keeps_order = src_channels == dst_channels;
  for (int i = 0; map.is_set && i < map.sources.size(); ++i)
    keeps_order = keeps_order && map.sources[i] == i;
  map.is_set = map.is_set && !keeps_order;

  const int actions = recipe.spec.action_count;
  if (actions == 1 || can_fold(recipe, dst_channels))
    return recipe.passes.push_back(pass_of(recipe, 0, actions));
  for (int i = 0; i < actions; ++i) recipe.passes.push_back(pass_of(recipe, i, i + 1));
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
