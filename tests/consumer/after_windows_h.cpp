// <windows.h> makes macros of ordinary words, such as min, max, near and far. MinGW's C++ library
// turns the first two off, so they are put back here as MSVC would have them.
#include <windows.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#define small char        // Microsoft's SDK has this too, and MinGW's does not.
#ifdef RESTRIDE_COMPILED  // xsimd, which the header-only library includes, needs NOMINMAX.
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#endif

#include <restride/image.h>

#include <restride/restride.hpp>
#include <restride/tuning.hpp>
