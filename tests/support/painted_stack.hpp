// A thread's stack that shows how much of it a call has used.
#pragma once

#include <algorithm>
#include <functional>

#include "support/check.hpp"

#if RESTRIDE_TEST_HAS_POSIX
#include <pthread.h>
#elif defined(_WIN32)
#include <malloc.h>
#else
#include <alloca.h>
#endif

namespace restride::test {

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define RESTRIDE_TEST_HAS_REDZONES
#endif
#endif

#if defined(RESTRIDE_TEST_HAS_REDZONES) || defined(__SANITIZE_ADDRESS__) || \
    defined(RESTRIDE_TEST_UNOPTIMISED)
inline constexpr bool has_shipped_frames = false;
#else
inline constexpr bool has_shipped_frames = true;
#endif

inline constexpr std::size_t kib = 1024;
inline constexpr std::uint8_t paint = 0xC7;

#if RESTRIDE_TEST_HAS_POSIX

// From the lowest address up: memory that stands for another thread's, one guard page, and the
// stack. It is shared, so that it shows what a child process did to it.
class PaintedStack {
 public:
  PaintedStack()
      : memory_(static_cast<std::uint8_t*>(mmap(nullptr, total_bytes(), PROT_READ | PROT_WRITE,
                                                MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {
    std::fill_n(memory_, total_bytes(), paint);
    protect_pages(memory_ + neighbour_bytes, page_bytes(), Access::none);
  }
  PaintedStack(const PaintedStack&) = delete;
  PaintedStack& operator=(const PaintedStack&) = delete;
  ~PaintedStack() { munmap(memory_, total_bytes()); }

  // Returns the bytes that it used. With `room`, the call has only about so many.
  std::size_t run(const std::function<Status()>& call, std::size_t room = 0) {
    struct Job {
      const std::function<Status()>& call;
      std::uint8_t* floor;
      std::uint8_t* top;
    } job{call, room != 0 ? stack() + room : nullptr, nullptr};
    const auto body = [](void* argument) -> void* {
      Job& own = *static_cast<Job*>(argument);
      own.top = static_cast<std::uint8_t*>(__builtin_frame_address(0));
      void* volatile taken = __builtin_alloca(
          own.floor != nullptr ? static_cast<std::size_t>(own.top - own.floor) : 1);
      static_cast<void>(taken);
      EXPECT_TRUE(succeeds(own.call()));
      return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack(), stack_bytes);
    pthread_t thread{};
    EXPECT_EQ(pthread_create(&thread, &attributes, body, &job), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    return static_cast<std::size_t>(
        job.top - std::find_if(stack(), job.top, [](std::uint8_t byte) { return byte != paint; }));
  }

  bool neighbour_is_untouched() const {
    return std::all_of(memory_, memory_ + neighbour_bytes,
                       [](std::uint8_t byte) { return byte == paint; });
  }

 private:
  static constexpr std::size_t neighbour_bytes = 256 * kib;
  static constexpr std::size_t stack_bytes = 512 * kib;

  static std::size_t total_bytes() { return neighbour_bytes + page_bytes() + stack_bytes; }
  std::uint8_t* stack() const { return memory_ + neighbour_bytes + page_bytes(); }

  std::uint8_t* memory_;
};

#else

// Here a thread cannot be given a stack, so the unused part of the caller's own is painted.
class PaintedStack {
 public:
  // Returns the bytes that it used.
  std::size_t run(const std::function<Status()>& call) {
    paint_below_the_caller();
    const Status status = call();
    std::size_t untouched = 0;
    while (untouched < painted_bytes && painted_[untouched] == paint) ++untouched;
    EXPECT_TRUE(succeeds(status));
    return painted_bytes - untouched;
  }

 private:
  static constexpr std::size_t painted_bytes = 100 * kib;

  RESTRIDE_NOINLINE void paint_below_the_caller() {
    painted_ = static_cast<std::uint8_t*>(alloca(painted_bytes));
    for (std::size_t i = 0; i < painted_bytes; ++i) painted_[i] = paint;
  }

  volatile std::uint8_t* volatile painted_ = nullptr;
};

#endif

}  // namespace restride::test
