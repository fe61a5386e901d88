// Intel IPP's transposes, its copies between pixels and planes, and its scaling casts.
#include "peers/transposes.hpp"

#ifdef RESTRIDE_BENCH_IPP

#include <ipp.h>

namespace restride::bench {
namespace {

template <class T>
using Transpose = IppStatus (*)(const T* src, int src_pitch, T* dst, int dst_pitch, IppiSize size);

// One element size's functions. Those for pixels take 3 or 4 channels.
template <class T>
struct Functions {
  Transpose<T> transpose[5];  // By the elements in a unit.
  IppStatus (*split[2])(const T* src, int src_pitch, T* const* planes, int pitch, IppiSize size);
  IppStatus (*merge[2])(const T* const* planes, int pitch, T* dst, int dst_pitch, IppiSize size);
};

constexpr Functions<Ipp8u> for_bytes{
    {nullptr, ippiTranspose_8u_C1R, nullptr, ippiTranspose_8u_C3R, ippiTranspose_8u_C4R},
    {ippiCopy_8u_C3P3R, ippiCopy_8u_C4P4R},
    {ippiCopy_8u_P3C3R, ippiCopy_8u_P4C4R}};
constexpr Functions<Ipp16u> for_halves{
    {nullptr, ippiTranspose_16u_C1R, nullptr, ippiTranspose_16u_C3R, ippiTranspose_16u_C4R},
    {ippiCopy_16u_C3P3R, ippiCopy_16u_C4P4R},
    {ippiCopy_16u_P3C3R, ippiCopy_16u_P4C4R}};
constexpr Functions<Ipp32f> for_words{
    {nullptr, ippiTranspose_32f_C1R, nullptr, ippiTranspose_32f_C3R, ippiTranspose_32f_C4R},
    {ippiCopy_32f_C3P3R, ippiCopy_32f_C4P4R},
    {ippiCopy_32f_P3C3R, ippiCopy_32f_P4C4R}};

template <class T>
std::array<T*, 4> planes_at(std::uint8_t* first, std::size_t pitch) {
  return {reinterpret_cast<T*>(first), reinterpret_cast<T*>(first + pitch),
          reinterpret_cast<T*>(first + 2 * pitch), reinterpret_cast<T*>(first + 3 * pitch)};
}

template <class T>
void add_routes(const Job& job, const BatchedTranspose& t, const Functions<T>& ipp,
                Routes& routes) {
  constexpr int bytes = sizeof(T);
  const auto unit_bytes = static_cast<int>(t.run * job.workload.to.dtype().bytes);
  if (unit_bytes % bytes == 0 && unit_bytes / bytes <= 4 && ipp.transpose[unit_bytes / bytes]) {
    routes.push_back(for_each_piece(job, t, [=](const Piece& p) {
      ipp.transpose[unit_bytes / bytes](reinterpret_cast<T*>(p.src), static_cast<int>(p.src_pitch),
                                        reinterpret_cast<T*>(p.dst), static_cast<int>(p.dst_pitch),
                                        {p.cols, p.rows});
    }));
  }
  if (unit_bytes == bytes && (t.cols == 3 || t.cols == 4) && t.rows > t.cols) {
    routes.push_back(for_each_piece(job, t, [=](const Piece& p) {
      ipp.split[p.cols - 3](reinterpret_cast<T*>(p.src), p.rows * p.cols * bytes,
                            planes_at<T>(p.dst, p.dst_pitch).data(), p.rows * bytes, {p.rows, 1});
    }));
  }
  if (unit_bytes == bytes && (t.rows == 3 || t.rows == 4) && t.cols > t.rows) {
    routes.push_back(for_each_piece(job, t, [=](const Piece& p) {
      ipp.merge[p.rows - 3](planes_at<const T>(p.src, p.src_pitch).data(), p.cols * bytes,
                            reinterpret_cast<T*>(p.dst), p.rows * p.cols * bytes, {p.cols, 1});
    }));
  }
}

Route long_unit_route(const Job& job, const BatchedTranspose& t) {
  const auto unit_bytes = static_cast<int>(t.run * job.workload.to.dtype().bytes);
  return for_each_piece(job, t, [=](const Piece& p) {
    for (int64_t col = 0; col < p.cols; ++col) {
      ippiCopy_8u_C1R(p.src + col * unit_bytes, static_cast<int>(p.src_pitch),
                      p.dst + static_cast<std::size_t>(col) * p.dst_pitch, unit_bytes,
                      {unit_bytes, p.rows});
    }
  });
}

// Between `count` pixels of bytes and planes of floats, through planes of bytes.
void convert_strip(const Job& job, int64_t image, int64_t first, int count, Ipp8u* buffer) {
  const Workload& w = job.workload;
  const bool to_planes = w.from.dtype() == dtype::u8;
  const int64_t pixels = w.from.extent('H') * w.from.extent('W');
  const int64_t start = image * 3 * pixels;
  const auto planes = planes_at<Ipp8u>(buffer, static_cast<std::size_t>(count));
  if (to_planes)
    ippiCopy_8u_C3P3R(job.src + start + 3 * first, 3 * count, planes.data(), count, {count, 1});
  for (std::size_t c = 0; c < 3; ++c) {
    const int64_t at = start + static_cast<int64_t>(c) * pixels + first;
    const double scale = w.scales[c];
    const double addend = -w.offsets[c] * scale;
    Ipp8u* bytes = planes[w.swaps_channels ? 2 - c : c];
    to_planes
        ? ippiScaleC_8u32f_C1R(bytes, count, scale, addend, reinterpret_cast<Ipp32f*>(job.dst) + at,
                               4 * count, {count, 1}, ippAlgHintFast)
        : ippiScaleC_32f8u_C1R(reinterpret_cast<const Ipp32f*>(job.src) + at, 4 * count, scale,
                               addend, bytes, count, {count, 1}, ippAlgHintFast);
  }
  if (!to_planes)
    ippiCopy_8u_P3C3R(planes.data(), count, job.dst + start + 3 * first, 3 * count, {count, 1});
}

// Whole images at a time, as is usual, or strips that stay in cache.
Routes ipp_converting_routes(const Job& job) {
  const Workload& w = job.workload;
  const auto is = [](const Layout& layout, DType type, const std::string& format) {
    return layout.dtype() == type && layout.format() == format;
  };
  if (w.from.extent('C') != 3 ||
      !((is(w.from, dtype::u8, "NHWC") && is(w.to, dtype::f32, "NCHW")) ||
        (is(w.from, dtype::f32, "NCHW") && is(w.to, dtype::u8, "NHWC"))))
    return {};
  const int64_t pixels = w.from.extent('H') * w.from.extent('W');
  Routes result;
  for (const int64_t strip : {pixels, int64_t{32768}, int64_t{4096}}) {
    const int64_t strips = (pixels + strip - 1) / strip;
    result.emplace_back([=] {
      parallel_ranges(
          job.threads, job.workload.from.extent('N') * strips, [=](int64_t begin, int64_t end) {
            thread_local std::vector<Ipp8u> buffer;
            buffer.resize(std::max(buffer.size(), static_cast<std::size_t>(4 * strip)));
            for (int64_t i = begin; i < end; ++i) {
              const int64_t first = i % strips * strip;
              convert_strip(job, i / strips, first,
                            static_cast<int>(std::min(strip, pixels - first)), buffer.data());
            }
          });
    });
  }
  return result;
}

Routes ipp_routes(const Job& job) {
  if (job.workload.converts()) return ipp_converting_routes(job);
  const auto transpose = as_batched_transpose(job.workload);
  if (!transpose) return {};
  Routes result;
  add_routes(job, *transpose, for_bytes, result);
  add_routes(job, *transpose, for_halves, result);
  add_routes(job, *transpose, for_words, result);
  if (transpose->run > 1) result.push_back(long_unit_route(job, *transpose));
  return result;
}

}  // namespace

Contender ipp_contender() {
  ippInit();
  return {"IPP", std::string(ippiGetLibVersion()->Version) + ", " + ippiGetLibVersion()->Name,
          ipp_routes};
}

}  // namespace restride::bench

#else

restride::bench::Contender restride::bench::ipp_contender() { return {"IPP", "", nullptr}; }

#endif
