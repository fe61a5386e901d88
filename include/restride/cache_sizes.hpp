#pragma once

#include "restride/detail/base/integers.hpp"

namespace restride {

/// Data cache sizes. Where the system does not report one, a typical size stands in.
struct CacheSizes {
  int64_t l1_bytes;
  int64_t l2_bytes;
  int64_t last_level_bytes;
};

}  // namespace restride
