// The library, apart from what is opt-in: tuning.hpp, cuda.hpp, and the adapters in interop/.
// The other folders are its internals, as is namespace detail.
#pragma once

#include "restride/convert.hpp"
#include "restride/image.hpp"
#include "restride/rearrange.hpp"
#include "restride/shape_check.hpp"
#include "restride/version.h"
