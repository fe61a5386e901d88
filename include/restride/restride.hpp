// The library, apart from what is opt-in: tuning.hpp, format_info.hpp, cuda.hpp, and the adapters
// in interop/. The folder detail/ has its internals, as namespace detail does.
#pragma once

#include "restride/convert.hpp"
#include "restride/dtype_info.hpp"
#include "restride/image.hpp"
#include "restride/owning_plan.hpp"
#include "restride/pack_plan.hpp"
#include "restride/rearrange.hpp"
#include "restride/shape_check.hpp"
#include "restride/version.h"
