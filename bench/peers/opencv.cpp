// OpenCV's best calls: transpose, split and merge, copyTo and convertTo, and transposeND for the
// rest. They are serial, so the batch or the longer side is shared among the threads here.
#include "peers/transposes.hpp"

#ifdef RESTRIDE_BENCH_OPENCV

#include <opencv2/core.hpp>

namespace restride::bench {
namespace {

using detail::divide_up;

int depth_of(int64_t bytes) {
  return bytes == 1 ? CV_8U : bytes == 2 ? CV_16U : bytes == 4 ? CV_32F : CV_64F;
}

std::vector<cv::Mat> planes(int count, int length, int depth, std::uint8_t* data,
                            std::size_t pitch) {
  std::vector<cv::Mat> result;
  result.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i, data += pitch) result.emplace_back(1, length, depth, data);
  return result;
}

Routes transpose_routes(const Job& job, const BatchedTranspose& t) {
  constexpr int most_channels = 32;
  const auto unit = static_cast<std::size_t>(t.run * job.workload.to.dtype().bytes);
  const int depth = depth_of(job.workload.to.dtype().bytes);
  Routes result;
  if (unit <= 32) {
    result.push_back(for_each_piece(job, t, [=](const Piece& p) {
      const int type = CV_MAKETYPE(depth, t.run);
      cv::transpose(cv::Mat(p.rows, p.cols, type, p.src, p.src_pitch),
                    cv::Mat(p.cols, p.rows, type, p.dst, p.dst_pitch));
    }));
  }
  if (t.run == 1 && t.rows <= most_channels && t.rows <= t.cols) {
    result.push_back(for_each_piece(job, t, [=](const Piece& p) {
      cv::merge(planes(p.rows, p.cols, depth, p.src, p.src_pitch),
                cv::Mat(1, p.cols, CV_MAKETYPE(depth, p.rows), p.dst));
    }));
  }
  if (t.run == 1 && t.cols <= most_channels && t.cols < t.rows) {
    result.push_back(for_each_piece(job, t, [=](const Piece& p) {
      cv::split(cv::Mat(1, p.rows, CV_MAKETYPE(depth, p.cols), p.src),
                planes(p.cols, p.rows, depth, p.dst, p.dst_pitch).data());
    }));
  }
  if (t.run > 1) {
    result.push_back(for_each_piece(job, t, [=](const Piece& p) {
      for (std::size_t col = 0; col < static_cast<std::size_t>(p.cols); ++col) {
        cv::Mat(p.rows, t.run, depth, p.src + col * unit, p.src_pitch)
            .copyTo(cv::Mat(p.rows, t.run, depth, p.dst + col * p.dst_pitch));
      }
    }));
  }
  return result;
}

// Reversing three axes is two of OpenCV's fast transposes, through a buffer.
Route reversal_route(const Job& job, const Permutation& permutation, int depth) {
  const std::vector<int> shape(permutation.shape.begin(), permutation.shape.end());
  const cv::Mat buffer(shape[1] * shape[2], shape[0], depth);
  const Job first{job.workload, job.src, buffer.data, job.threads};
  const Job second{job.workload, buffer.data, job.dst, job.threads};
  return [buffer, a = transpose_routes(first, {1, shape[0], shape[1] * shape[2], 1}).front(),
          b = transpose_routes(second, {1, shape[1], shape[2], shape[0]}).back()] {
    a();
    b();
  };
}

// transposeND takes only dense arrays. So threads can share it only along an axis that is outermost
// on both sides.
Route general_route(const Job& job, const Permutation& permutation, int depth) {
  const int threads = permutation.axes[0] == 0 ? job.threads : 1;
  const int64_t step_bytes = job.workload.to.size_bytes() / permutation.shape[0];
  return [=] {
    parallel_ranges(threads, permutation.shape[0], [&](int64_t first, int64_t last) {
      if (first == last) return;
      std::vector<int> from_shape(permutation.shape.begin(), permutation.shape.end());
      from_shape[0] = static_cast<int>(last - first);
      std::vector<int> to_shape;
      for (const int axis : permutation.axes) to_shape.push_back(from_shape.begin()[axis]);
      cv::transposeND(
          cv::Mat(from_shape, depth, const_cast<std::uint8_t*>(job.src) + first * step_bytes),
          permutation.axes, cv::Mat(to_shape, depth, job.dst + first * step_bytes));
    });
  };
}

int depth_of(DType type) {
  return type == dtype::f16 ? CV_16F : type == dtype::i8 ? CV_8S : depth_of(type.bytes);
}

// One image, or one block of channels, as `pixels` x `channels` on the interleaved side.
struct Converting {
  const Workload& workload;
  bool to_planes;
  int channels;
  int pixels;

  // Between the interleaved pixels [first, first + count) and the planes from `plane` on.
  void run(const Job& job, int64_t plane, int planes_left, int first, int count,
           std::vector<cv::Mat>& buffers) const {
    const DType mixed_type = to_planes ? workload.from.dtype() : workload.to.dtype();
    const DType plane_type = to_planes ? workload.to.dtype() : workload.from.dtype();
    auto* src = const_cast<std::uint8_t*>(job.src);
    const int64_t mixed_start =
        divide_up(plane, channels) * channels * pixels + int64_t{first} * channels;
    std::uint8_t* mixed = (to_planes ? src : job.dst) + mixed_start * mixed_type.bytes;
    const int depth = depth_of(mixed_type);
    // Up to four channels suit split and merge, and more suit transpose.
    const int moved = depth == CV_16F ? CV_16U : depth;
    buffers[0].create(channels, count, moved);
    for (int c = 0; c < channels; ++c) buffers.begin()[c + 1] = buffers[0].row(c);
    const cv::Mat few(1, count, CV_MAKETYPE(moved, channels), mixed);
    const cv::Mat many(count, channels, moved, mixed);
    if (to_planes) channels <= 4 ? cv::split(few, &buffers[1]) : cv::transpose(many, buffers[0]);
    for (int c = 0; c < std::min(channels, planes_left); ++c) {
      const std::size_t constant = workload.scales.size() == 1 ? 0 : static_cast<std::size_t>(c);
      const double scale = workload.scales[constant];
      const cv::Mat outer(
          1, count, depth_of(plane_type),
          (to_planes ? job.dst : src) + ((plane + c) * pixels + first) * plane_type.bytes);
      const cv::Mat inner(1, count, depth, buffers[0].ptr(workload.swaps_channels ? 2 - c : c));
      const cv::Mat& to = to_planes ? outer : inner;
      (to_planes ? inner : outer)
          .convertTo(to, to.depth(), scale, -workload.offsets[constant] * scale);
    }
    if (!to_planes)
      channels <= 4 ? cv::merge(&buffers[1], static_cast<std::size_t>(channels), few)
                    : cv::transpose(buffers[0], many);
  }
};

// The narrower type is the one rearranged, through buffers that are kept: whole images at a time,
// as is usual, or strips that stay in cache.
Routes converting_routes(const Job& job) {
  const Workload& workload = job.workload;
  if (workload.to_format != "NCHW" && workload.to_format != "NHWC") return {};
  const bool to_planes = workload.to_format == "NCHW";
  const auto all_channels = static_cast<int>(workload.from.extent('C'));
  const Converting converting{
      workload, to_planes, workload.from_format == "NCHW16c" ? 16 : all_channels,
      static_cast<int>(workload.from.extent('H') * workload.from.extent('W'))};
  const int64_t blocks = divide_up(all_channels, converting.channels);
  Routes result;
  for (const int strip :
       {converting.pixels, 98304 / converting.channels, 24576 / converting.channels}) {
    const int64_t strips = divide_up(converting.pixels, strip);
    result.emplace_back([=] {
      parallel_ranges(job.threads, job.workload.from.extent('N') * blocks * strips,
                      [=](int64_t begin, int64_t end) {
                        thread_local std::vector<cv::Mat> buffers;
                        buffers.resize(static_cast<std::size_t>(converting.channels) + 1);
                        for (int64_t i = begin; i < end; ++i) {
                          const auto channel =
                              static_cast<int>(i / strips % blocks) * converting.channels;
                          const auto first = static_cast<int>(i % strips) * strip;
                          converting.run(job, i / strips / blocks * all_channels + channel,
                                         all_channels - channel, first,
                                         std::min(strip, converting.pixels - first), buffers);
                        }
                      });
    });
  }
  return result;
}

Routes routes(const Job& job) {
  cv::setNumThreads(1);
  if (job.workload.converts()) return converting_routes(job);
  const auto permutation = as_permutation(job.workload);
  if (!permutation || permutation->axes.size() < 2) return {};
  const int depth = depth_of(job.workload.to.dtype().bytes);
  if (const auto transpose = as_batched_transpose(job.workload))
    return transpose_routes(job, *transpose);

  Routes result{general_route(job, *permutation, depth)};
  if (permutation->axes == std::vector{2, 1, 0})
    result.push_back(reversal_route(job, *permutation, depth));
  return result;
}

}  // namespace

Contender opencv_contender() { return {"OpenCV", cv::getVersionString(), routes}; }

}  // namespace restride::bench

#else

restride::bench::Contender restride::bench::opencv_contender() { return {"OpenCV", "", nullptr}; }

#endif
