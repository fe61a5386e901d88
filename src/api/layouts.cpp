// Formats to layouts, which every program needs.
#include "restride/detail/api/layout.hpp"
