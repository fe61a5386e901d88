// One plan over many buffers.
#include "restride/detail/api/run_many.hpp"
