// Linking with -ffast-math, or an engine's own choice, makes the CPU flush subnormal numbers to
// zero. Transforms run with that off and with rounding to nearest, and put the caller's modes back.
#pragma once

#include <cstdint>

#include "restride/detail/isa.hpp"

#if defined(__SSE2__) || defined(_M_X64)
#include <xmmintrin.h>
#elif !defined(__aarch64__)
#include <cfenv>
#endif

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() { write(standard); }
  ~DefaultFloatEnvironment() { write(saved_); }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

 private:
#if defined(__SSE2__) || defined(_M_X64)
  using Modes = unsigned;
  static constexpr Modes standard = 0x1F80;
  static Modes read() { return _mm_getcsr(); }
  static void write(Modes modes) { _mm_setcsr(modes); }
#elif defined(__aarch64__)
  using Modes = std::uint64_t;
  static constexpr Modes standard = 0;
  static Modes read() {
    Modes modes = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(modes));
    return modes;
  }
  static void write(Modes modes) { __asm__ volatile("msr fpcr, %0" : : "r"(modes) : "memory"); }
#else
  using Modes = int;
  static constexpr Modes standard = FE_TONEAREST;
  static Modes read() { return std::fegetround(); }
  static void write(Modes modes) { std::fesetround(modes); }
#endif

  Modes saved_ = read();
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
