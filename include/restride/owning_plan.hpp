#pragma once

#include <memory>
#include <new>
#include <utility>

#include "restride/plan.hpp"

namespace restride {

/// A Plan with its own copy of the transform's constants, however long their lists. It can be
/// returned from the function whose local vectors they were:
///
///     return OwningPlan(make_plan(from, to, Transform::quantise(scales, 0, 'O')));
///
/// The lists must be named, as make_plan() takes no temporary. Making one allocates, and running it
/// does not. It can be moved, but not copied.
class OwningPlan : private Plan {
 public:
  /// A plan whose runs fail, until another is assigned to it.
  RESTRIDE_PER_ISA OwningPlan() = default;

  RESTRIDE_PER_ISA explicit OwningPlan(const Plan& plan) : Plan(plan) {
    std::size_t count = 0;
    for_each_long_list([&](const Values& list) { count += detail::to_size(list.size()); });
    if (count == 0) return;
    constants_.reset(new (std::nothrow) double[count]);
    if (constants_ == nullptr) {
      state().status = Status(StatusCode::out_of_memory, "no memory for the constants");
      return;
    }
    double* next = constants_.get();
    for_each_long_list([&](Values& list) {
      detail::Access::read(list, 0, list.size(), next);
      list = Values(next, list.size());
      next += list.size();
    });
  }

  RESTRIDE_PER_ISA OwningPlan(OwningPlan&& other) noexcept { *this = std::move(other); }

  /// Afterwards the runs of `other` fail.
  RESTRIDE_PER_ISA OwningPlan& operator=(OwningPlan&& other) noexcept {
    if (this == &other) return *this;
    state() = other.state();
    constants_ = std::move(other.constants_);
    other.state().status = Status(StatusCode::invalid_argument, "the plan has been moved from");
    return *this;
  }

  using Plan::describe;
  using Plan::device_workspace_bytes;
  using Plan::host_workspace_bytes;
  using Plan::max_parts;
  using Plan::ok;
  using Plan::run;
  using Plan::run_many;
  using Plan::run_part;
  using Plan::status;
  using Plan::strategy;
  using Plan::tier;

 private:
  detail::PlanState& state() { return detail::Access::state(static_cast<Plan&>(*this)); }

  template <class Visit>
  RESTRIDE_PER_ISA void for_each_long_list(Visit visit) {
    detail::Recipe* recipe = state().checked.recipe.get();
    if (!ok() || recipe == nullptr) return;
    for (detail::Action& action : recipe->spec.actions) {
      for (Values* list : {&action.shift, &action.factor}) {
        if (list->size() > Values::max_copied) visit(*list);
      }
    }
  }

  std::unique_ptr<double[]> constants_;
};

}  // namespace restride
