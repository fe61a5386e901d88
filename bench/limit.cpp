// The limit that everything is measured against: the fastest of several plain copies or, for a case
// that changes the dtype, of several bare casts with no change of layout. memcpy alone would
// flatter, since for large buffers it is often not the fastest. Nothing here is the library's code.
#include <cstring>
#include <set>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "contenders.hpp"
#include "plain_casts.hpp"

namespace restride::bench {
namespace {

constexpr int64_t line_bytes = 64;

// The widest vectors that this machine has.
#if defined(__AVX512F__)
using Vector = __m512i;
void stream(Vector* dst, Vector vector) { _mm512_stream_si512(dst, vector); }
#elif defined(__AVX__)
using Vector = __m256i;
void stream(Vector* dst, Vector vector) { _mm256_stream_si256(dst, vector); }
#elif defined(__SSE2__)
using Vector = __m128i;
void stream(Vector* dst, Vector vector) { _mm_stream_si128(dst, vector); }
#else
using Vector = std::uint8_t __attribute__((vector_size(16)));
void stream(Vector* dst, Vector vector) { *dst = vector; }
#endif

void fence_streams() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

template <class From, class To>
void convert(const From* __restrict src, To* __restrict dst, int64_t count) {
  if constexpr (std::is_same_v<From, To>) {
    std::memcpy(dst, src, static_cast<std::size_t>(count) * sizeof(To));
  } else {
    cast_barely(src, dst, count);
  }
}

template <bool Streams, bool Prefetches, class From, class To>
[[gnu::always_inline]] inline void convert_line(const From* src, To* dst) {
  constexpr int64_t count = line_bytes / int64_t{sizeof(To)};
  constexpr int64_t ahead_bytes = 2048;
  if constexpr (Prefetches) {
    for (int64_t i = 0; i < count * int64_t{sizeof(From)}; i += line_bytes)
      __builtin_prefetch(reinterpret_cast<const char*>(src) + ahead_bytes + i, 0, 2);
    if (!Streams) __builtin_prefetch(reinterpret_cast<const char*>(dst) + ahead_bytes, 0, 3);
  }
  alignas(line_bytes) To cast[count];
  const void* line = src;
  if constexpr (!std::is_same_v<From, To>) {
    cast_barely(src, cast, count);
    line = cast;
  }
  for (std::size_t i = 0; i < line_bytes / sizeof(Vector); ++i) {
    Vector vector;
    std::memcpy(&vector, static_cast<const char*>(line) + i * sizeof vector, sizeof vector);
    Vector* into = reinterpret_cast<Vector*>(dst) + i;
    Streams ? stream(into, vector) : void(*into = vector);
    asm volatile("" ::: "memory");  // Or the compiler turns the loop into a call of memcpy.
  }
}

// Several regions at once keep more of the prefetcher's streams and of the memory's banks busy.
template <class From, class To, bool Streams, bool Prefetches, int Regions>
void by_lines(const From* src, To* dst, int64_t count) {
  constexpr int64_t line = line_bytes / int64_t{sizeof(To)};
  const auto to_line = -reinterpret_cast<std::uintptr_t>(dst) % line_bytes;
  const int64_t head = to_line % sizeof(To) != 0
                           ? count
                           : std::min(count, static_cast<int64_t>(to_line / sizeof(To)));
  const int64_t region = (count - head) / Regions / line * line;
  if (head != 0) convert(src, dst, head);
  for (int64_t first = head; first < head + region; first += line) {
    for (int64_t r = 0, i = first; r < Regions; ++r, i += region)
      convert_line<Streams, Prefetches>(src + i, dst + i);
  }
  const int64_t done = head + Regions * region;
  if (done != count) convert(src + done, dst + done, count - done);
  if (Streams) fence_streams();
}

template <class From, class To>
Routes routes_over(const Job& job, int64_t count) {
  constexpr int64_t line = line_bytes / int64_t{sizeof(To)};
  Routes result;
  // For a few bytes, the fastest copy leaves the other threads alone.
  for (const int threads : std::set{1, job.threads}) {
    for (const auto way : {convert<From, To>, by_lines<From, To, false, false, 1>,
                           by_lines<From, To, false, true, 1>, by_lines<From, To, false, true, 4>,
                           by_lines<From, To, true, false, 1>, by_lines<From, To, true, true, 1>,
                           by_lines<From, To, true, false, 4>, by_lines<From, To, true, true, 4>,
                           by_lines<From, To, true, false, 8>}) {
      result.emplace_back([=] {
        parallel_ranges(threads, (count + line - 1) / line, [=](int64_t first, int64_t last) {
          way(reinterpret_cast<const From*>(job.src) + first * line,
              reinterpret_cast<To*>(job.dst) + first * line,
              std::min(last * line, count) - std::min(first * line, count));
        });
      });
    }
  }
  return result;
}

// Where padding makes the sides unequal, the copy reads and writes the same total.
Routes routes(const Job& job) {
  const Workload& workload = job.workload;
  if (!workload.converts()) {
    const int64_t bytes = (workload.from.size_bytes() + workload.to.size_bytes()) / 2;
    return routes_over<std::uint8_t, std::uint8_t>(job, bytes);
  }
  return with_types(workload, [&](auto from, auto to) {
    return routes_over<decltype(from), decltype(to)>(job, workload.to.element_count());
  });
}

}  // namespace

Contender copy_contender() { return {"copy", "", routes}; }

}  // namespace restride::bench
