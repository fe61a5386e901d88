// The limit that everything is measured against: the fastest of four plain copies. memcpy alone
// would flatter, since for large buffers it is often not the fastest.
#include <cstring>
#include <restride/detail/cpu/move/short_copies.hpp>
#include <set>

#include "contenders.hpp"

namespace restride::bench {
namespace {

using detail::Byte;
using detail::line_bytes;

void by_memcpy(Byte* dst, const Byte* src, int64_t bytes) {
  std::memcpy(dst, src, static_cast<std::size_t>(bytes));
}

void by_vectors(Byte* dst, const Byte* src, int64_t bytes) { detail::move_bytes(dst, src, bytes); }

void by_streaming(Byte* dst, const Byte* src, int64_t bytes) {
  detail::stream_bytes(dst, src, bytes);
  detail::simd::stream_fence();
}

// Four regions at once keep more of the memory's banks busy.
void by_four_streams(Byte* dst, const Byte* src, int64_t bytes) {
  namespace simd = detail::simd;
  const int64_t head =
      detail::lesser(bytes, (line_bytes - detail::bytes_past_line(dst)) % line_bytes);
  const int64_t quarter = (bytes - head) / 4 / line_bytes * line_bytes;
  detail::move_bytes(dst, src, head);
  for (int64_t line = head; line < head + quarter; line += line_bytes) {
    for (int64_t at = line; at < line + 4 * quarter; at += quarter) {
      for (int i = 0; i < line_bytes; i += simd::vector_bytes)
        simd::stream(dst + at + i, simd::load(src + at + i));
    }
  }
  by_streaming(dst + head + 4 * quarter, src + head + 4 * quarter, bytes - head - 4 * quarter);
}

// Where padding makes the sides unequal, the copy reads and writes the same total.
Routes routes(const Job& job) {
  if (job.workload.converts()) return cast_loop_routes(job);
  const int64_t bytes = (job.workload.from.size_bytes() + job.workload.to.size_bytes()) / 2;
  Routes result;
  // For a few bytes, the fastest copy leaves the other threads alone.
  for (const int threads : std::set{1, job.threads}) {
    for (const auto copy : {by_memcpy, by_vectors, by_streaming, by_four_streams}) {
      result.emplace_back([=] {
        parallel_ranges(threads, detail::divide_up(bytes, line_bytes),
                        [=](int64_t first, int64_t last) {
                          const int64_t begin = first * line_bytes;
                          copy(job.dst + begin, job.src + begin,
                               detail::lesser(last * line_bytes, bytes) - begin);
                        });
      });
    }
  }
  return result;
}

}  // namespace

Contender copy_contender() { return {"copy", "", routes}; }

}  // namespace restride::bench
