#pragma once

#include <string>

#include "restride/plan.hpp"

namespace restride::detail::gpu {

// Backend::describe.
const char* describe(const PlanState& plan, std::string* out);

}  // namespace restride::detail::gpu
