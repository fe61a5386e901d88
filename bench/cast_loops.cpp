// Hand-written loops for the workloads that convert, compiled with -O3 for this machine.
#include <algorithm>
#include <cmath>
#include <restride/detail/cpu/staged/cast_kernels.hpp>
#include <stdexcept>

#include "contenders.hpp"

namespace restride::bench {
namespace {

// C++17 has no f16, so without the instruction those go through the library's cast.
template <class To>
To from_float(float value) {
  if constexpr (std::is_same_v<To, Float16>) {
    Float16 half{};
#ifdef __F16C__
    half.bits = _cvtss_sh(value, _MM_FROUND_TO_NEAREST_INT);
#else
    half.bits = static_cast<std::uint16_t>(detail::SoftwareHalves::to_half(value));
#endif
    return half;
  } else if constexpr (std::is_integral_v<To>) {
    return static_cast<To>(std::nearbyint(std::min(std::max(value, 0.0F), 255.0F)));
  } else {
    return value;
  }
}

template <class Visit>
Routes with_types(const Workload& workload, Visit visit) {
  const auto is = [&](DType from, DType to) {
    return workload.from.dtype() == from && workload.to.dtype() == to;
  };
  if (is(dtype::u8, dtype::f32)) return visit(std::uint8_t{}, float{});
  if (is(dtype::i8, dtype::f32)) return visit(std::int8_t{}, float{});
  if (is(dtype::u8, dtype::f16)) return visit(std::uint8_t{}, Float16{});
  if (is(dtype::f32, dtype::u8)) return visit(float{}, std::uint8_t{});
  if (is(dtype::f32, dtype::f16)) return visit(float{}, Float16{});
  throw std::runtime_error(workload.name +
                           ": the benchmark has no plain loop for this pair of dtypes");
}

// A bare cast: no arithmetic, no rounding and no saturation.
template <class From, class To>
void cast_plainly(const From* __restrict src, To* __restrict dst, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    dst[i] =
        static_cast<To>(static_cast<std::conditional_t<std::is_integral_v<To>, int, To>>(src[i]));
}

template <class From, class To>
Route naive_route(const Job& job) {
  return [job] {
    const Workload& w = job.workload;
    const int64_t channels = w.from.extent('C');
    const int64_t pixels = w.from.extent('H') * w.from.extent('W');
    // The element at the start of a plane, and the step from pixel to pixel.
    const auto locate = [](const Layout& layout, int64_t n, int64_t c) {
      const Layout plane = layout.crop('N', n, n + 1).crop('C', c, c + 1).merge("NCHW", 'P');
      const int64_t start = plane.offset_bytes({0});
      return std::pair(start / layout.dtype().bytes,
                       (plane.offset_bytes({1}) - start) / layout.dtype().bytes);
    };
    parallel_ranges(job.threads, w.from.extent('N') * channels, [&](int64_t first, int64_t last) {
      for (int64_t plane = first; plane < last; ++plane) {
        const int64_t c = plane % channels;
        const auto [src_start, src_step] =
            locate(w.from, plane / channels, w.swaps_channels ? 2 - c : c);
        const auto [dst_start, dst_step] = locate(w.to, plane / channels, c);
        const From* __restrict src = reinterpret_cast<const From*>(job.src) + src_start;
        To* __restrict dst = reinterpret_cast<To*>(job.dst) + dst_start;
        const float offset = w.offsets.begin()[w.offsets.size() == 1 ? 0 : c];
        const float scale = w.scales.begin()[w.scales.size() == 1 ? 0 : c];
        for (int64_t i = 0; i < pixels; ++i)
          dst[i * dst_step] =
              from_float<To>((static_cast<float>(src[i * src_step]) - offset) * scale);
      }
    });
  };
}

}  // namespace

// The compiler's own vectors, and the library's cast of one long run; the faster is the limit.
Routes cast_loop_routes(const Job& job) {
  return with_types(job.workload, [&](auto from, auto to) {
    using From = decltype(from);
    using To = decltype(to);
    const auto over_all = [job](auto cast) -> Route {
      return [=] {
        parallel_ranges(job.threads, job.workload.to.element_count(),
                        [=](int64_t first, int64_t last) {
                          cast(reinterpret_cast<const From*>(job.src) + first,
                               reinterpret_cast<To*>(job.dst) + first, last - first);
                        });
      };
    };
    Routes routes{over_all([](const From* src, To* dst, int64_t count) {
      detail::casts::in_f32<From, To>(
          {reinterpret_cast<const std::uint8_t*>(src), reinterpret_cast<std::uint8_t*>(dst), count},
          detail::plain_cast, {0, 1, 0});
    })};
    if constexpr (std::is_arithmetic_v<To>) routes.push_back(over_all(cast_plainly<From, To>));
    return routes;
  });
}

Routes naive_converting_routes(const Job& job) {
  return with_types(job.workload, [&](auto from, auto to) {
    return Routes{naive_route<decltype(from), decltype(to)>(job)};
  });
}

bool is_close(const Workload& workload, const std::uint8_t* expected, const std::uint8_t* actual) {
  const Layout flat(workload.to.dtype(), "X", {workload.to.element_count()});
  const auto widen = [&](const std::uint8_t* data) {
    std::vector<float> values(static_cast<std::size_t>(flat.element_count()));
    const Status status =
        convert(view(data, flat), view(values.data(), "X", {values.size()}), Transform::cast());
    return status.ok() ? values : throw std::runtime_error(status.message());
  };
  const float tolerance = flat.dtype() == dtype::u8    ? 1
                          : flat.dtype() == dtype::f16 ? 2e-3F
                                                       : 1e-5F;
  const std::vector<float> wanted = widen(expected);
  return std::equal(wanted.begin(), wanted.end(), widen(actual).begin(),
                    [=](float a, float b) { return std::abs(a - b) <= tolerance; });
}

}  // namespace restride::bench
