// The whole library, apart from the opt-in adapters in restride/interop/.
#pragma once

#include "restride/convert.hpp"
#include "restride/image.hpp"
#include "restride/rearrange.hpp"
#include "restride/shape_check.hpp"
#include "restride/version.h"
