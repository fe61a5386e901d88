// Scratch memory. A conversion takes all of it from one buffer on the stack, so that one number
// bounds it.
#pragma once

#include <new>

#include "restride/detail/base/assertion.hpp"
#include "restride/detail/base/integers.hpp"

namespace restride::detail {

// A stage is where elements wait in L1 between two kernels. This is half of a usual L1, which
// leaves the rest to the lines on their way in or out.
inline constexpr int64_t max_stage_bytes = int64_t{16} * 1024;

// Nothing is ever given back. An arena is passed by value, so whatever a callee takes from its copy
// is free again when it returns.
class Arena {
 public:
  static constexpr int64_t alignment = 64;
  // Beside the stages, a staged step has up to 5 KiB of constants, and its moves 10 KiB of offset
  // tables and padding. Two passes have 10 KiB of steps and 5 KiB of tables.
  static constexpr int64_t max_bytes = max_stage_bytes + int64_t{16} * 1024;

  RESTRIDE_PER_ISA Arena(Byte* begin, int64_t bytes) : next_(begin), end_(begin + bytes) {}

  // The first address from `memory` on where an arena can begin.
  RESTRIDE_PER_ISA static Byte* aligned(Byte* memory) {
    return memory + (0 - reinterpret_cast<std::uintptr_t>(memory)) % alignment;
  }

  RESTRIDE_PER_ISA int64_t free_bytes() const { return end_ - next_; }

  template <class T>
  RESTRIDE_PER_ISA static constexpr int64_t room_for(int64_t count) {
    return (count * int64_t{sizeof(T)} + alignment - 1) & -alignment;
  }

  // For what an earlier arena in the same memory took, and that is still in use.
  RESTRIDE_PER_ISA void skip(int64_t bytes) { next_ += bytes; }

  // Members without a default value are left uninitialised.
  template <class T>
  RESTRIDE_PER_ISA T* take(int64_t count) {
    RESTRIDE_ASSERT(room_for<T>(count) <= free_bytes());
    T* const items = reinterpret_cast<T*>(next_);
    for (int64_t i = 0; i < count; ++i) new (items + i) T;
    next_ += room_for<T>(count);
    return items;
  }

 private:
  Byte* next_;
  Byte* end_;
};

inline namespace RESTRIDE_ISA {

#if defined(__wasm__)

// Emscripten's default stack has only 64 KiB, and nothing faults when it overflows. So there the
// arenas have a stack of their own, as large as all that a call may take on other platforms.
struct ArenaStack {
  alignas(Arena::alignment) Byte memory[64 * 1024];
  int64_t taken_bytes;
};
inline thread_local ArenaStack arena_stack;

template <int64_t Bytes, class Use>
RESTRIDE_NOINLINE void with_arena_of(const Use& use) {
  Byte* const begin = arena_stack.memory + arena_stack.taken_bytes;
  arena_stack.taken_bytes += Bytes;
  RESTRIDE_ASSERT(arena_stack.taken_bytes <= int64_t{sizeof arena_stack.memory});
  use(Arena(begin, Bytes));
  arena_stack.taken_bytes -= Bytes;
}

#else

template <int64_t Bytes, class Use>
RESTRIDE_NOINLINE void with_arena_of(const Use& use) {
  // Aligned by hand. For alignas, GCC moves the stack pointer first, and its first probe can then
  // land past the guard page.
  Byte buffer[to_size(Bytes + Arena::alignment)];
  use(Arena(Arena::aligned(buffer), Bytes));
}

#endif

// Calls `use` with an arena of at least `bytes`. A frame of many pages is probed page by page, so
// that it cannot jump over a thread's guard page. Tiny tensors would feel that, and get a small
// one.
template <class Use>
RESTRIDE_INLINE void with_arena(int64_t bytes, const Use& use) {
  constexpr int64_t small_bytes = 3072;
  RESTRIDE_ASSERT(bytes <= Arena::max_bytes);
  if (bytes == 0) return use(Arena(nullptr, 0));
  bytes <= small_bytes ? with_arena_of<small_bytes>(use) : with_arena_of<Arena::max_bytes>(use);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
