// The one file of single-file mode.
#include <restride/implementation.hpp>
