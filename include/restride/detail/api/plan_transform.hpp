// The definitions for restride/plan.hpp that take a transform.
#pragma once

#include "restride/detail/api/transform_checks.hpp"
#include "restride/plan.hpp"

namespace restride {

RESTRIDE_API Plan::Plan(const Layout& from, const Layout& to, Transform transform,
                        const Options& options) {
  const Status checks = detail::check_transformed(from, to, transform, options,
                                                  detail::Lifetime::plan, state_.checked);
  detail::finish_plan(checks, from, to, state_);
}

RESTRIDE_API Plan make_plan(const Layout& from, const Layout& to, Transform transform,
                            const Options& options) {
  return {from, to, transform, options};
}

}  // namespace restride
