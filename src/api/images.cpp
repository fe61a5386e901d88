// pack() and unpack().
#include "restride/detail/api/image.hpp"
