// Frames, and packing them into a batch.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <mutex>
#include <optional>

#include "array.hpp"
#include "bindings.hpp"
#include "restride/pack_plan.hpp"
#include "running.hpp"

namespace restride::python {
namespace {

// Packs frames into batches of one layout. It keeps its plan and workspace between calls, and so
// the weights of its filter.
class Packer {
 public:
  Packer(const Layout& batch, PixelFormat channels, HeldTransform transform,
         std::vector<double> fill, const Resize& resize)
      : batch_(batch), transform_(std::move(transform)), fill_(std::move(fill)) {
    packing_.pixel_format = channels;
    packing_.transform = transform_.transform;
    packing_.fill = fill_;
    packing_.resize = resize;
  }

  std::vector<Mapping> run(const std::vector<Frame>& frames, const Array& batch, int threads,
                           std::uintptr_t stream) {
    std::vector<Mapping> mappings(frames.size());
    run_on(batch.gpu, threads, stream, [&](const Executor& executor) {
      // It never waits for the lock, which a child of fork() may find held for ever.
      const std::unique_lock has_kept(kept_lock_, std::try_to_lock);
      LentPlan fresh;
      LentPlan& lent = has_kept ? kept_ : fresh;
      if (const Status ready = make_room(frames, executor.threads(), lent); !ready.ok()) {
        // The plan's message does not say which frame is at fault, and a one-shot call's does.
        return pack(frames, View(batch.data, batch_), packing_, executor, mappings.data());
      }
      return lent.plan->run(frames.data(), static_cast<int64_t>(frames.size()), batch.data,
                            executor, mappings.data());
    });
    return mappings;
  }

 private:
  struct LentPlan {
    std::optional<PackPlan> plan;
    int threads = 0;
    std::unique_ptr<char[]> workspace;
  };

  // Afterwards the plan's workspace is large enough for each of the frames.
  Status make_room(const std::vector<Frame>& frames, int threads, LentPlan& lent) const {
    if (frames.empty()) return {StatusCode::invalid_argument, "there are no frames"};
    for (const Frame& frame : frames) {
      PackPlan plan(frame, batch_, packing_, threads);
      if (!plan.ok()) return plan.status();
      const int64_t bytes = plan.workspace_bytes();
      if (lent.threads == threads && bytes <= lent.plan->workspace_bytes()) continue;
      std::unique_ptr<char[]> workspace(new char[static_cast<std::size_t>(bytes)]);
      if (const Status taken = plan.lend(workspace.get(), bytes); !taken.ok()) return taken;
      lent = {plan, threads, std::move(workspace)};
    }
    return {};
  }

  Layout batch_;
  HeldTransform transform_;
  std::vector<double> fill_;
  Packing packing_;
  std::mutex kept_lock_;
  LentPlan kept_;
};

void bind_frames(nb::module_& module) {
  nb::enum_<YuvMatrix>(module, "YuvMatrix")
      .value("bt601", YuvMatrix::bt601)
      .value("bt709", YuvMatrix::bt709)
      .value("bt2020", YuvMatrix::bt2020);

  nb::class_<Plane>(module, "Plane")
      .def(nb::new_([](const Array& array, int64_t row_stride_bytes, int64_t pixel_stride_bytes) {
        return Plane{array.data, array.reach_bytes(), row_stride_bytes, pixel_stride_bytes};
      }));

  using OfTwoPlanes = Frame (*)(int64_t, int64_t, Plane, Plane);
  using OfOnePlane = Frame (*)(int64_t, int64_t, Plane);
  nb::class_<Frame>(module, "Frame")
      .def_static("of_pixels",
                  [](const Array& array, int64_t offset_bytes, PixelFormat format,
                     int64_t pitch_bytes, DType type) {
                    const int64_t* shape = array.arrangement.shape;
                    return Frame(ConstImage{array.data + offset_bytes, shape[0], shape[1], format,
                                            pitch_bytes, type});
                  })
      .def_static("nv12", OfTwoPlanes{Frame::nv12})
      .def_static("nv12", OfOnePlane{Frame::nv12})
      .def_static("nv21", OfTwoPlanes{Frame::nv21})
      .def_static("nv21", OfOnePlane{Frame::nv21})
      .def_static("p010", OfTwoPlanes{Frame::p010})
      .def_static("p010", OfOnePlane{Frame::p010})
      .def_static("yuv420", &Frame::yuv420)
      .def_static("yuv420p10", &Frame::yuv420p10)
      .def_static("i420", &Frame::i420)
      .def_static("yuyv", &Frame::yuyv)
      .def_static("uyvy", &Frame::uyvy)
      .def("colours",
           [](const Frame& frame, YuvMatrix matrix, bool is_full_range) {
             return frame.colours(matrix, is_full_range ? YuvRange::full : YuvRange::limited);
           })
      .def("box", &Frame::box)
      .def("mirrored", &Frame::mirrored)
      .def("turned", &Frame::turned)
      .def("on", [](const Frame& frame, int gpu) { return frame.on(device_of(gpu)); })
      .def_prop_ro("size", [](const Frame& frame) {
        return std::pair(frame.size().height, frame.size().width);
      });
}

void bind_resizes(nb::module_& module) {
  nb::enum_<Filter>(module, "Filter")
      .value("pillow_bilinear", Filter::pillow_bilinear)
      .value("pillow_bicubic", Filter::pillow_bicubic)
      .value("pillow_lanczos", Filter::pillow_lanczos)
      .value("pillow_box", Filter::pillow_box)
      .value("pillow_nearest", Filter::pillow_nearest)
      .value("opencv_linear", Filter::opencv_linear)
      .value("opencv_nearest", Filter::opencv_nearest)
      .value("opencv_cubic", Filter::opencv_cubic);

  nb::class_<Resize>(module, "Resize")
      .def(nb::init<>())
      .def_static("stretch", [](Filter filter) { return Resize::stretch(filter); })
      .def_static("letterbox", [](Filter filter) { return Resize::letterbox(filter); })
      .def_static("cover", &Resize::cover)
      .def_static("short_side", &Resize::short_side)
      .def("in_order_of_pillow_13",
           [](const Resize& resize) { return resize.with(PassOrder::pillow_13); });
}

}  // namespace

void bind_images(nb::module_& module) {
  bind_frames(module);
  bind_resizes(module);

  nb::class_<Mapping>(module, "Mapping").def_prop_ro("fields", [](const Mapping& it) {
    return nb::make_tuple(nb::make_tuple(it.scaled.height, it.scaled.width),
                          nb::make_tuple(it.top, it.left), it.x_scale, it.x_offset, it.y_scale,
                          it.y_offset, it.swaps_axes);
  });

  nb::class_<Packer>(module, "Packer")
      .def(
          nb::init<const Layout&, PixelFormat, HeldTransform, std::vector<double>, const Resize&>())
      .def("run", &Packer::run);
}

}  // namespace restride::python
