// Joins the lowering to a back end: from a plan's layouts to its steps.
#pragma once

#include "restride/detail/lower/fill.hpp"
#include "restride/detail/lower/lower.hpp"
#include "restride/plan.hpp"

namespace restride::detail {

// Below this, handing a part to a spinning thread costs about as much as the part takes.
inline constexpr int64_t min_part_bytes = int64_t{64} * 1024;

inline namespace RESTRIDE_ISA {

inline int parts_worth(int64_t bytes, int64_t work_items = INT32_MAX) {
  return static_cast<int>(clamp(bytes / min_part_bytes, 1, lesser(work_items, INT32_MAX)));
}

// Calls `visit(box)` for each box in the form a back end takes it. `visit` returns false to refuse
// a box with a tail, and is then called with the data and the tail apart.
template <class Visit>
void for_each_box(const PlanState& plan, const bool& go_on, Visit visit) {
  const auto visit_fill = [&](Box fill) {
    fit_to_fill(fill, plan.fill_unit_bytes);
    visit(fill);
  };
  lower(plan.from, plan.to, plan.fills_padding, [&](const Box& box) {
    if (box.fills) {
      visit_fill(box);
    } else if (!visit(box)) {
      Box data = box;
      const Box tail = detach_tail(data);
      visit(data);
      visit_fill(tail);
    }
    return go_on;
  });
}

inline void store_steps(PlanState& plan) {
  plan.steps.clear();
  plan.stores_all_steps = true;
  for_each_box(plan, plan.stores_all_steps, [&](const Box& box) {
    if (plan.steps.full()) {
      plan.stores_all_steps = false;
      return true;
    }
    const bool prepared =
        plan.kernels->prepare(box, plan.conditions, plan.steps[plan.steps.size()]);
    if (prepared) ++plan.steps.count;
    return prepared;
  });
  int64_t most_items = plan.stores_all_steps ? 1 : INT32_MAX;
  for (const Step& step : plan.steps) most_items = greater(most_items, step.work_items);
  plan.max_parts = parts_worth(payload_bytes(plan.to), most_items);
}

// Calls `visit(box, step)` for each step, lowering afresh, until it returns false.
template <class Visit>
void for_each_fresh_step(const PlanState& plan, Visit visit) {
  bool go_on = true;
  for_each_box(plan, go_on, [&](const Box& box) {
    Step step;
    const bool prepared = plan.kernels->prepare(box, plan.conditions, step);
    if (prepared && go_on) go_on = visit(box, step);
    return prepared;
  });
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
