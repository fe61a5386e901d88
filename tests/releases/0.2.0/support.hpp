// The programs in this folder were written against release 0.2.0, and use each public name that it
// added. Every later release must compile and pass them as they are, so they are never edited.
#pragma once

#include <cstddef>
#include <cstdint>
#include <restride/executor.hpp>
#include <vector>

#include "../0.1.0/expect.h"

using Bytes = std::vector<std::uint8_t>;
using Floats = std::vector<float>;

class Backwards final : public restride::Executor {
 public:
  int threads() const override { return 2; }
  void parallel_for(int parts, restride::Task task) const override {
    while (parts > 0) task(--parts);
  }
};

inline const Backwards pool{};

template <class Enum, std::size_t N>
constexpr bool count_from(std::size_t first, const Enum (&values)[N]) {
  for (std::size_t i = 0; i < N; ++i) {
    if (static_cast<std::size_t>(values[i]) != first + i) return false;
  }
  return true;
}

// Whether a call succeeds, and leaves these elements in a buffer that held nines.
template <class T, class Call>
bool gives(const std::vector<T>& expected, Call call) {
  std::vector<T> result(expected.size(), 9);
  return call(result.data()).ok() && result == expected;
}

// The lambda also gives each call's large temporaries a stack frame of their own.
#define EXPECT_GIVES(expected, ...) EXPECT(gives(expected, [&](auto* dst) { return __VA_ARGS__; }))
