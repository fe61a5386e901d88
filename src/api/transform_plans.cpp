// Plans and rearrangements with a transform.
#include "restride/detail/api/plan_transform.hpp"
#include "restride/detail/api/rearrange_transform.hpp"
