// The entry points that take no transform.
#include "restride/detail/api/convert.hpp"
#include "restride/detail/api/cpu.hpp"
#include "restride/detail/api/permute.hpp"
#include "restride/detail/api/plan.hpp"
#include "restride/detail/api/rearrange.hpp"
