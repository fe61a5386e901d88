// convert() with a transform.
#include "restride/detail/api/convert_transform.hpp"
