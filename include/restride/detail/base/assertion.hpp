// Checks of the library's own invariants. They never test a user's input, which gets a Status.
//
// Defining RESTRIDE_ASSERTIONS turns them on, as the sanitizers' build does.
#pragma once

#include "restride/detail/base/isa.hpp"

#if defined(RESTRIDE_ASSERTIONS) && !defined(__CUDA_ARCH__)

#include <cstdio>
#include <cstdlib>

namespace restride::detail {
inline namespace RESTRIDE_ISA {

[[noreturn]] RESTRIDE_COLD inline void assertion_failed(const char* condition, const char* file,
                                                        int line) {
  std::fprintf(stderr, "%s:%d: restride's invariant does not hold: %s\n", file, line, condition);
  std::abort();
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail

#define RESTRIDE_ASSERT(condition) \
  ((condition) ? void() : ::restride::detail::assertion_failed(#condition, __FILE__, __LINE__))

#else

// The condition is compiled but not evaluated, so that it cannot go stale unseen.
#define RESTRIDE_ASSERT(condition) static_cast<void>(sizeof(!(condition)))

#endif
