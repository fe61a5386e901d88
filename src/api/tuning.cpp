// Measured planning.
#include "restride/detail/api/tuning.hpp"
