// checks.hpp's counterpart for the entry points that take a transform.
#pragma once

#include "restride/detail/api/checks.hpp"
#include "restride/detail/cpu/transforming_backend.hpp"
#include "restride/detail/lower/nests/check_transform.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// A transform that changes nothing leaves no recipe, so it costs what a plain move does.
inline Status check_transformed(const Layout& from, const Layout& to, const Transform& transform,
                                const Options& options, Lifetime lifetime, Checked& checked) {
  const TransformSpec& spec = Access::state(transform);
  const bool only_casts = spec.action_count == 1 && spec.actions[0].kind == Action::Kind::cast &&
                          !spec.map.is_set && spec.flaw == nullptr;
  if (only_casts && from.dtype() == to.dtype()) return check_move(from, to, options, checked);

  RESTRIDE_TRY(check_layouts(from, to));
  const bool has_nests = needs_nests(geometry_of(from), geometry_of(to), &spec);
  RESTRIDE_TRY(has_nests ? check_nested_transform(spec, geometry_of(from), geometry_of(to),
                                                  to.device(), lifetime)
                         : check_transform(spec, geometry_of(from), geometry_of(to), lifetime));
  RESTRIDE_TRY(apply_options(to, &spec, options, checked));
  checked.settings.from = from.device();
  checked.settings.cpu = &transforming_cpu;
  Recipe& recipe = checked.recipe.emplace(spec, from.dtype(), to.dtype());
  if (has_nests) return check_nests(from, to, options, nest_casting_cpu, checked);
  finish_recipe(recipe, from.extent(spec.axis), to.extent(spec.axis));
  if (only_moves(recipe)) checked.recipe.reset();
  look_up_tuning(geometry_of(from), geometry_of(to), options, checked.recipe.get() != nullptr,
                 checked.settings);
  return {};
}

inline Status convert_once(const Layout& from, const Layout& to, const Transform& transform,
                           const Options& options, const Call& call) {
  Checked checked;
  RESTRIDE_TRY(check_transformed(from, to, transform, options, Lifetime::this_call, checked));
  return run_once(from, to, checked, call);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
