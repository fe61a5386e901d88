// The entry points that take a transform.
#include "restride/detail/api/convert_transform.hpp"
#include "restride/detail/api/plan_transform.hpp"
#include "restride/detail/api/rearrange_transform.hpp"
