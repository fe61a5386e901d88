// Apart from api.cpp, so that a program which links statically and measures nothing has none of it.
#include "restride/detail/api/tuning.hpp"
