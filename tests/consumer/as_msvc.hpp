// Makes GCC take the branches that restride has for MSVC, which is not at hand on Linux. This
// shows that those branches compile and work. It cannot show that MSVC accepts the rest.
#pragma once

// The headers that belong to others must still see the real compiler.
#include <intrin.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <vector>
#include <xsimd/xsimd.hpp>

#undef __GNUC__
#undef __F16C__
#undef __has_builtin
#undef __forceinline  // MinGW's headers define it for C.
#define __forceinline __attribute__((always_inline)) inline
#define _MSC_VER 1930
