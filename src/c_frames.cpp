// image.h, in terms of the C++ API.
#include <memory>
#include <new>

#include "c_arguments.hpp"
#include "restride/detail/api/frame_request.hpp"
#include "restride/image.h"
#include "restride/pack_plan.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): C's name.
struct restride_pack_plan {
  restride::PackPlan plan;
  std::unique_ptr<char[]> workspace;
};

namespace restride::detail {
namespace {

static_assert(RESTRIDE_BT2020 == static_cast<int>(YuvMatrix::bt2020) &&
              RESTRIDE_OPENCV_CUBIC == static_cast<int>(Filter::opencv_cubic) + 1 &&
              RESTRIDE_ALPHA_INDEPENDENT == static_cast<int>(Alpha::independent));

constexpr PixelFormat pixel_formats[] = {PixelFormat::rgb,  PixelFormat::bgr,  PixelFormat::rgba,
                                         PixelFormat::bgra, PixelFormat::argb, PixelFormat::grey};

Status check_choice(const char* what, int value, int first, int last) {
  return value >= first && value <= last ? Status() : unknown(what, value);
}

Frame whole_frame(const restride_frame& given, DType type) {
  const auto plane = [&](int i) {
    const restride_plane& it = given.planes[i];
    return Plane{it.data, it.size_bytes, it.row_stride_bytes, it.pixel_stride_bytes};
  };
  const int64_t height = given.height;
  const int64_t width = given.width;
  const bool has_two = given.planes[1].data != nullptr || given.planes[1].size_bytes != 0;
  switch (given.format) {
    case RESTRIDE_PIXELS_NV12:
      return has_two ? Frame::nv12(height, width, plane(0), plane(1))
                     : Frame::nv12(height, width, plane(0));
    case RESTRIDE_PIXELS_NV21:
      return has_two ? Frame::nv21(height, width, plane(0), plane(1))
                     : Frame::nv21(height, width, plane(0));
    case RESTRIDE_PIXELS_P010:
      return has_two ? Frame::p010(height, width, plane(0), plane(1))
                     : Frame::p010(height, width, plane(0));
    case RESTRIDE_PIXELS_YUV420: return Frame::yuv420(height, width, plane(0), plane(1), plane(2));
    case RESTRIDE_PIXELS_YUV420P10:
      return Frame::yuv420p10(height, width, plane(0), plane(1), plane(2));
    case RESTRIDE_PIXELS_I420: return Frame::i420(height, width, plane(0));
    case RESTRIDE_PIXELS_YV12: return Frame::yv12(height, width, plane(0));
    case RESTRIDE_PIXELS_YUYV: return Frame::yuyv(height, width, plane(0));
    case RESTRIDE_PIXELS_UYVY: return Frame::uyvy(height, width, plane(0));
    default:
      return Frame({plane(0).data, height, width, pixel_formats[given.format],
                    plane(0).row_stride_bytes, type});
  }
}

Status read_frame(const restride_frame& given, Frame& frame) {
  RESTRIDE_TRY(check_reserved(given.reserved));
  RESTRIDE_TRY(check_choice("format of pixels", given.format, 0, RESTRIDE_PIXELS_UYVY));
  RESTRIDE_TRY(check_choice("YUV matrix", given.matrix, 0, RESTRIDE_BT2020));
  DType type = dtype::u8;
  if (given.dtype != 0) RESTRIDE_TRY(read_dtype(given.dtype, type));
  Device device = Device::cpu();
  RESTRIDE_TRY(read_device(given.device, device));
  frame = whole_frame(given, type)
              .colours(static_cast<YuvMatrix>(given.matrix),
                       given.is_full_range ? YuvRange::full : YuvRange::limited)
              .turned(given.quarter_turns)
              .on(device);
  if (given.is_mirrored) frame = frame.mirrored();
  if (given.has_box)
    frame = frame.box(given.box_top, given.box_left, given.box_height, given.box_width);
  return {};
}

constexpr Frame no_frame(ConstImage{nullptr, 0, 0, PixelFormat::rgb});

// The list makes each Frame when it is needed, so that there is no array to allocate.
Status read_frames(const restride_frame* given, int64_t count, FrameList& frames) {
  for (int64_t i = 0; given != nullptr && i < count; ++i) {
    Frame frame = no_frame;
    if (const Status read = read_frame(given[i], frame); !read.ok())
      return count == 1 ? read : fail(read.code(), "frame {}: {}", {i, read.message()});
  }
  frames = {
      given, count, [](const void* items, int64_t index) {
        Frame frame = no_frame;
        static_cast<void>(read_frame(static_cast<const restride_frame*>(items)[index], frame));
        return frame;
      }};
  return {};
}

Status read_resize(const restride_packing& given, Resize& resize) {
  RESTRIDE_TRY(check_choice("fit", given.fit, 0, RESTRIDE_FIT_COVER));
  if (given.fit == RESTRIDE_FIT_NONE) return {};
  RESTRIDE_TRY(check_choice("filter", given.filter, 1, RESTRIDE_OPENCV_CUBIC));
  RESTRIDE_TRY(check_choice("use of alpha", given.alpha, 0, RESTRIDE_ALPHA_INDEPENDENT));
  const auto filter = static_cast<Filter>(given.filter - 1);
  const ImageSize size{given.height, given.width};
  const bool has_size = size.height != 0 || size.width != 0;
  if (given.fit == RESTRIDE_FIT_STRETCH) {
    resize = has_size ? Resize::stretch(size, filter) : Resize::stretch(filter);
  } else if (given.fit == RESTRIDE_FIT_LETTERBOX) {
    resize = has_size ? Resize::letterbox(size, filter) : Resize::letterbox(filter);
  } else {
    resize = given.fit == RESTRIDE_FIT_COVER ? Resize::cover(filter)
                                             : Resize::short_side(size.height, filter);
  }
  resize = resize.with(static_cast<Alpha>(given.alpha))
               .with(given.has_pillow_13_order ? PassOrder::pillow_13 : PassOrder::horizontal_first)
               .with(given.rounds_crop_down ? CropRounding::down : CropRounding::to_even);
  if (given.never_enlarges) resize = resize.never_enlarging();
  return {};
}

Status read_packing(const restride_packing* optional, const Layout& batch, Packing& packing) {
  const restride_packing given = optional != nullptr ? *optional : restride_packing{};
  RESTRIDE_TRY(check_reserved(given.reserved));
  RESTRIDE_TRY(check_choice("order of channels", given.pixel_format, 0, RESTRIDE_PIXELS_GREY));
  RESTRIDE_TRY(check_choice("border", given.border, 0, RESTRIDE_BORDER_WRAP));
  packing.pixel_format = pixel_formats[given.pixel_format];
  packing.placement = given.has_corner ? Placement::at(given.top, given.left) : Placement::centre();
  RESTRIDE_TRY(read_values("fill's values", given.fill, given.fill_count, packing.fill));
  switch (given.border) {
    case RESTRIDE_BORDER_VALUE: packing.border = Border::value(packing.fill); break;
    case RESTRIDE_BORDER_EDGE: packing.border = Border::edge(); break;
    case RESTRIDE_BORDER_REFLECT: packing.border = Border::reflect(); break;
    case RESTRIDE_BORDER_WRAP: packing.border = Border::wrap(); break;
    default: break;
  }
  if (given.options.transform != nullptr)
    RESTRIDE_TRY(read_transform(*given.options.transform, packing.transform));
  RESTRIDE_TRY(read_options(given.options, batch, packing.options));
  return read_resize(given, packing.resize);
}

class CallersThreads final : public Executor {
 public:
  explicit CallersThreads(const restride_executor& given) : given_(given) {}

  int threads() const override { return given_.parallel_for != nullptr ? given_.threads : 1; }

  void parallel_for(int parts, Task task) const override {
    const auto run = [](const void* context, int32_t part) {
      (*static_cast<const Task*>(context))(part);
    };
    given_.parallel_for(given_.pool, parts, run, &task);
  }

 private:
  restride_executor given_;
};

// What differs from one run to the next.
struct Run {
  const restride_frame* frames;
  int64_t count;
  void* dst;
  const restride_executor* executor;
  restride_mapping* mappings;
};

Status run_packing(const Run& run, const Layout& batch, const Packing& packing,
                   const LentMemory& memory) {
  FrameList frames{};
  RESTRIDE_TRY(read_frames(run.frames, run.count, frames));
  const restride_executor given = run.executor != nullptr ? *run.executor : restride_executor{};
  const CallersThreads threads(given);
  const Stream stream = stream_of(given.stream != nullptr ? *given.stream : restride_stream{});
  const Executor& executor =
      given.stream != nullptr ? static_cast<const Executor&>(stream) : threads;
  RESTRIDE_TRY(pack_request({frames, View(run.dst, batch), packing, &executor, nullptr, memory}));

  const DefaultFloatEnvironment environment;
  for (int64_t i = 0; run.mappings != nullptr && i < run.count; ++i) {
    const Mapping to = mapping_of(frames[i], {geometry_of(batch), zero_padding, packing});
    run.mappings[i] = {to.scaled.height, to.scaled.width, to.top,      to.left,      to.x_scale,
                       to.x_offset,      to.y_scale,      to.y_offset, to.swaps_axes};
  }
  return {};
}

Status pack_once(const Run& run, const restride_layout* given_batch,
                 const restride_packing* given) {
  const Layout batch = layout_of(given_batch);
  Packing packing;
  RESTRIDE_TRY(read_packing(given, batch, packing));
  return run_packing(run, batch, packing, {});
}

Status create_pack_plan(const restride_frame* given_frame, const restride_layout* given_batch,
                        const restride_packing* given, int threads, restride_pack_plan** plan) {
  if (plan == nullptr) return is_null("place for the plan");
  *plan = nullptr;
  if (given_frame == nullptr) return is_null("frame");
  Frame largest = no_frame;
  RESTRIDE_TRY(read_frame(*given_frame, largest));
  const Layout batch = layout_of(given_batch);
  Packing packing;
  RESTRIDE_TRY(read_packing(given, batch, packing));
  std::unique_ptr<restride_pack_plan> made(
      new (std::nothrow) restride_pack_plan{PackPlan(largest, batch, packing, threads), nullptr});
  if (made) made->workspace.reset(new (std::nothrow) char[to_size(made->plan.workspace_bytes())]);
  if (!made || !made->workspace) return fail(StatusCode::out_of_memory, "no memory for the plan");
  RESTRIDE_TRY(made->plan.lend(made->workspace.get(), made->plan.workspace_bytes()));
  *plan = made.release();
  return {};
}

Status run_plan(const restride_pack_plan* plan, const Run& run) {
  if (plan == nullptr) return is_null("plan");
  const auto& state = Access::state(plan->plan);
  return run_packing(run, state.batch, state.packing,
                     share_out(state.workspace, state.workspace_bytes, state.threads));
}

}  // namespace
}  // namespace restride::detail

using restride::detail::report;

restride_code restride_pack(const restride_frame* frames, int64_t count, void* dst,
                            const restride_layout* batch, const restride_packing* packing,
                            const restride_executor* executor, restride_mapping* mappings,
                            restride_error* error) {
  return report(
      restride::detail::pack_once({frames, count, dst, executor, mappings}, batch, packing), error);
}

int64_t restride_frames_device_workspace_bytes(const restride_frame* frames, int64_t count) {
  restride::detail::FrameList list{};
  return restride::detail::read_frames(frames, count, list).ok()
             ? restride::detail::uploaded_bytes_if_valid(list)
             : 0;
}

restride_code restride_pack_plan_create(const restride_frame* largest, const restride_layout* batch,
                                        const restride_packing* packing, int32_t threads,
                                        restride_pack_plan** plan, restride_error* error) {
  return report(restride::detail::create_pack_plan(largest, batch, packing, threads, plan), error);
}

void restride_pack_plan_destroy(restride_pack_plan* plan) { delete plan; }

restride_code restride_pack_plan_run(restride_pack_plan* plan, const restride_frame* frames,
                                     int64_t count, void* dst, const restride_executor* executor,
                                     restride_mapping* mappings, restride_error* error) {
  return report(restride::detail::run_plan(plan, {frames, count, dst, executor, mappings}), error);
}
