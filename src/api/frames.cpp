// pack() of frames, resizing and PackPlan.
#include "restride/detail/api/frames.hpp"

#include "restride/detail/api/pack_plan.hpp"
