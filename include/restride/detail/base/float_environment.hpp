// Linking with -ffast-math, or an engine's own choice, makes the CPU flush subnormal numbers to
// zero. Transforms run with that off and with rounding to nearest, and put the caller's modes back.
#pragma once

#include <cfenv>
#include <cstdint>

#include "restride/detail/base/isa.hpp"

#if RESTRIDE_TARGET_HAS_SSE2
#include <xmmintrin.h>
#endif

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class DefaultFloatEnvironment {
 public:
  // Changing the modes takes as long as a tiny conversion, and they are nearly always right.
  DefaultFloatEnvironment() {
    if (differs()) write(standard);
  }
  ~DefaultFloatEnvironment() {
    if (differs()) write(saved_);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

 private:
#if RESTRIDE_TARGET_HAS_SSE2
  using Modes = unsigned;
  static constexpr Modes standard = 0x1F80;
  static constexpr Modes status_flags = 0x3F;
#if defined(__MINGW32__) || defined(__i386__)
  // Here the C library rounds with the x87, which has a mode of its own. That goes in the top half.
  static Modes read() { return _mm_getcsr() | static_cast<Modes>(std::fegetround()) << 16; }
  static void write(Modes modes) {
    std::fesetround(static_cast<int>(modes >> 16));
    _mm_setcsr(modes & 0xFFFF);
  }
#else
  static Modes read() { return _mm_getcsr(); }
  static void write(Modes modes) { _mm_setcsr(modes); }
#endif
#elif defined(RESTRIDE_READ_FP_CONTROL)
  using Modes = std::uintptr_t;
  static constexpr Modes standard = 0;
  static constexpr Modes status_flags = sizeof(Modes) == 4 ? 0xF800'009F : 0;  // Only 32-bit Arm's.
  static Modes read() {
    Modes modes = 0;
    RESTRIDE_READ_FP_CONTROL(modes);
    return modes;
  }
  static void write(Modes modes) { RESTRIDE_WRITE_FP_CONTROL(modes); }
#else
  using Modes = int;
  static constexpr Modes standard = FE_TONEAREST;
  static constexpr Modes status_flags = 0;
  static Modes read() { return std::fegetround(); }
  static void write(Modes modes) { std::fesetround(modes); }
#endif

  bool differs() const { return (saved_ & ~status_flags) != standard; }

  Modes saved_ = read();
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
