// The loops that people write by hand, compiled with -O3 for this machine.
#include <cstring>

#include "index_map.hpp"
#include "plain_casts.hpp"

namespace restride::bench {
namespace {

// Nested loops in the destination's order.
template <class T>
class StridedLoops {
 public:
  explicit StridedLoops(const Permutation& permutation) {
    std::vector<int64_t> strides(permutation.shape.size(), 1);
    for (std::size_t i = strides.size(); i-- > 1;)
      strides[i - 1] = strides[i] * permutation.shape[i];
    for (const int axis : permutation.axes) {
      loops_.push_back({static_cast<Index>(permutation.shape.begin()[axis]),
                        static_cast<Index>(strides.begin()[axis])});
    }
    while (loops_.size() < 2) loops_.push_back({1, 1});
    for (std::size_t i = 1; i < loops_.size(); ++i) slice_elements_ *= loops_[i].count;
  }

  void run(const Job& job) const {
    parallel_ranges(job.threads, loops_[0].count, [&](int64_t first, int64_t last) {
      walk(0, last - first, reinterpret_cast<const T*>(job.src) + first * loops_[0].stride,
           reinterpret_cast<T*>(job.dst) + first * slice_elements_);
    });
  }

 private:
  using Index = std::ptrdiff_t;  // A wider one would slow the loops of a 32-bit machine.

  struct Loop {
    Index count;
    Index stride;
  };

  T* walk(std::size_t level, Index count, const T* __restrict src, T* __restrict dst) const {
    const Index stride = loops_[level].stride;
    const Loop inner = loops_[level + 1];
    if (level + 2 < loops_.size()) {
      for (Index i = 0; i < count; ++i) dst = walk(level + 1, inner.count, src + i * stride, dst);
      return dst;
    }
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < inner.count; ++j) *dst++ = src[i * stride + j * inner.stride];
    }
    return dst;
  }

  std::vector<Loop> loops_;
  int64_t slice_elements_ = 1;
};

Route index_map_route(const Job& job) {
  const Layout& to = job.workload.to;
  const auto bytes = static_cast<std::size_t>(to.dtype().bytes);
  return [job, bytes, map = IndexMap(job.workload.from, to),
          padded_bytes = static_cast<std::size_t>(to.size_bytes()),
          is_padded = to.size_bytes() != to.element_count() * to.dtype().bytes] {
    if (is_padded) std::memset(job.dst, 0, padded_bytes);
    if (bytes > 8 || (bytes & (bytes - 1)) != 0)
      return map.run(job, [=](const void* src, void* dst) { std::memcpy(dst, src, bytes); });
    with_word_type(static_cast<int64_t>(bytes), [&](auto word) {
      map.run(job, [](const void* src, void* dst) { std::memcpy(dst, src, sizeof word); });
    });
  };
}

// One channel of a workload that converts.
struct Channel {
  Channel(const Workload& w, int64_t c)
      : from(w.from.crop('C', w.swaps_channels ? 2 - c : c, (w.swaps_channels ? 2 - c : c) + 1)),
        to(w.to.crop('C', c, c + 1)),
        offset(w.offsets.begin()[w.offsets.size() == 1 ? 0 : c]),
        scale(w.scales.begin()[w.scales.size() == 1 ? 0 : c]) {}

  Layout from;
  Layout to;
  float offset;
  float scale;
};

template <class From, class To>
Route converting_map_route(const Job& job) {
  return [job] {
    for (int64_t c = 0; c < job.workload.to.extent('C'); ++c) {
      const Channel channel(job.workload, c);
      IndexMap(channel.from, channel.to).run(job, [&](const void* src, void* dst) {
        const auto value = static_cast<float>(*static_cast<const From*>(src));
        *static_cast<To*>(dst) = from_float<To>((value - channel.offset) * channel.scale);
      });
    }
  };
}

// For a batch of images: one plane after another.
template <class From, class To>
Route converting_loop_route(const Job& job) {
  return [job] {
    const Workload& w = job.workload;
    const int64_t channels = w.from.extent('C');
    const int64_t pixels = w.from.extent('H') * w.from.extent('W');
    // The element at the start of a plane, and the step from pixel to pixel.
    const auto locate = [](const Layout& layout, int64_t n) {
      const Layout plane = layout.crop('N', n, n + 1).merge("NCHW", 'P');
      const int64_t start = plane.offset_bytes({0});
      return std::pair(start / layout.dtype().bytes,
                       (plane.offset_bytes({1}) - start) / layout.dtype().bytes);
    };
    parallel_ranges(job.threads, w.from.extent('N') * channels, [&](int64_t first, int64_t last) {
      for (int64_t plane = first; plane < last; ++plane) {
        const Channel channel(w, plane % channels);
        const auto [src_start, src_step] = locate(channel.from, plane / channels);
        const auto [dst_start, dst_step] = locate(channel.to, plane / channels);
        const From* __restrict src = reinterpret_cast<const From*>(job.src) + src_start;
        To* __restrict dst = reinterpret_cast<To*>(job.dst) + dst_start;
        const float offset = channel.offset;
        const float scale = channel.scale;
        for (int64_t i = 0; i < pixels; ++i)
          dst[i * dst_step] =
              from_float<To>((static_cast<float>(src[i * src_step]) - offset) * scale);
      }
    });
  };
}

Route converting_route(const Job& job) {
  return with_types(job.workload, [&](auto from, auto to) {
    const bool is_plain = job.workload.to_format == "NCHW" || job.workload.to_format == "NHWC";
    return is_plain ? converting_loop_route<decltype(from), decltype(to)>(job)
                    : converting_map_route<decltype(from), decltype(to)>(job);
  });
}

Routes routes(const Job& job) {
  if (job.workload.converts()) return {converting_route(job)};
  Routes result;
  if (const auto permutation = as_permutation(job.workload)) {
    with_word_type(job.workload.to.dtype().bytes, [&](auto word) {
      result.emplace_back(
          [job, loops = StridedLoops<decltype(word)>(*permutation)] { loops.run(job); });
    });
  }
  if (result.empty()) result.push_back(index_map_route(job));
  return result;
}

}  // namespace

Contender naive_contender() { return {"naive", "", routes}; }

void convert_by_index_map(const Job& job) {
  (job.workload.converts() ? converting_route(job) : index_map_route(job))();
}

}  // namespace restride::bench
