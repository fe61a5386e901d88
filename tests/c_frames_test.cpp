// restride/image.h, against the C++ API.
#include <restride/image.h>

#include "support/c_api.hpp"
#include "support/check.hpp"

namespace restride::test {
namespace {

class CFrames : public testing::Test {
 protected:
  CFrames() {
    frame_.height = 200;
    frame_.width = 300;
    frame_.planes[0] = {memory_.data(), bytes, 0, 0};
    packing_.fit = RESTRIDE_FIT_LETTERBOX;
    packing_.filter = RESTRIDE_OPENCV_LINEAR;
    twin_.resize = Resize::letterbox();
  }

  // Through both restride_pack() and a plan.
  void expect_same_as(const Frame& frame) {
    std::vector<float> expected(std::size_t{3} * 150 * 140);
    Mapping mapping{};
    ASSERT_TRUE(
        succeeds(pack(frame, view(expected.data(), "CHW", {3, 150, 140}), twin_, &mapping)));

    std::vector<float> result(expected.size());
    restride_mapping to{};
    ASSERT_EQ(restride_pack(&frame_, 1, result.data(), &layout_, &packing_, nullptr, &to, &error_),
              RESTRIDE_OK)
        << error_.message;
    EXPECT_EQ(result, expected);
    EXPECT_EQ(std::tie(to.scaled_height, to.scaled_width, to.top, to.left, to.x_scale, to.x_offset,
                       to.y_scale, to.y_offset, to.swaps_axes),
              std::tie(mapping.scaled.height, mapping.scaled.width, mapping.top, mapping.left,
                       mapping.x_scale, mapping.x_offset, mapping.y_scale, mapping.y_offset,
                       mapping.swaps_axes));

    int parts_run = 0;
    const restride_executor threads{
        2,
        [](void* pool, int32_t parts, void (*task)(const void*, int32_t), const void* context) {
          for (int32_t part = 0; part < parts; ++part, ++*static_cast<int*>(pool))
            task(context, part);
        },
        &parts_run, nullptr};
    restride_pack_plan* plan = nullptr;
    result.assign(result.size(), -1);
    ASSERT_EQ(restride_pack_plan_create(&frame_, &layout_, &packing_, 2, &plan, nullptr),
              RESTRIDE_OK);
    EXPECT_EQ(restride_pack_plan_run(plan, &frame_, 1, result.data(), &threads, nullptr, nullptr),
              RESTRIDE_OK);
    restride_pack_plan_destroy(plan);
    EXPECT_EQ(result, expected);
    EXPECT_EQ(parts_run, 2);
  }

  static constexpr int64_t bytes = int64_t{200} * 300 * 4;
  const Bytes memory_ = random_values(bytes);
  const Plane all_{memory_.data(), bytes};
  const restride_layout layout_ = c_layout(RESTRIDE_F32, "CHW", {3, 150, 140});
  restride_frame frame_{};
  restride_packing packing_{};
  Packing twin_;
  restride_error error_{};
};

TEST_F(CFrames, EveryFormat) {
  const auto of = [&](PixelFormat format) {
    return Frame(image(memory_.data(), 200, 300, format));
  };
  const Frame frames[] = {of(PixelFormat::rgb),
                          of(PixelFormat::bgr),
                          of(PixelFormat::rgba),
                          of(PixelFormat::bgra),
                          of(PixelFormat::argb),
                          of(PixelFormat::grey),
                          Frame::nv12(200, 300, all_),
                          Frame::nv21(200, 300, all_),
                          Frame::p010(200, 300, all_),
                          Frame::yuv420(200, 300, all_, all_, all_),
                          Frame::yuv420p10(200, 300, all_, all_, all_),
                          Frame::i420(200, 300, all_),
                          Frame::yv12(200, 300, all_),
                          Frame::yuyv(200, 300, all_),
                          Frame::uyvy(200, 300, all_)};
  for (frame_.format = 0; frame_.format <= RESTRIDE_PIXELS_UYVY; ++frame_.format) {
    SCOPED_TRACE(frame_.format);
    const bool has_three =
        frame_.format == RESTRIDE_PIXELS_YUV420 || frame_.format == RESTRIDE_PIXELS_YUV420P10;
    frame_.planes[1] = frame_.planes[2] = has_three ? frame_.planes[0] : restride_plane{};
    expect_same_as(frames[frame_.format]);
  }
}

TEST_F(CFrames, EveryChoice) {
  frame_ = {RESTRIDE_PIXELS_NV12,
            0,
            200,
            300,
            {frame_.planes[0], frame_.planes[0]},
            RESTRIDE_BT709,
            true,
            true,
            5,
            7,
            91,
            180,
            1,
            true,
            {},
            nullptr};
  const Frame frame = Frame::nv12(200, 300, all_, all_)
                          .colours(YuvMatrix::bt709, YuvRange::full)
                          .box(5, 7, 91, 180)
                          .turned(1)
                          .mirrored();
  const double fill = 114;
  const double scale = 0.5;
  restride_transform halving{};
  halving.kind = RESTRIDE_AFFINE;
  halving.scales = &scale;
  halving.scale_count = 1;
  packing_.options.transform = &halving;
  packing_.pixel_format = RESTRIDE_PIXELS_BGR;
  packing_.fill = &fill;
  packing_.fill_count = 1;
  twin_ = {PixelFormat::bgr, Transform::affine(0, scale), Placement::centre(), fill, {},
           twin_.resize};
  for (const Border& border :
       {Border(), Border::value(fill), Border::edge(), Border::reflect(), Border::wrap()}) {
    twin_.border = border;
    expect_same_as(frame);
    packing_.border = std::min<int>(packing_.border + 1, RESTRIDE_BORDER_WRAP);
  }

  packing_.filter = RESTRIDE_PILLOW_BICUBIC;
  packing_.height = 60;
  packing_.width = 80;
  packing_.has_pillow_13_order = packing_.rounds_crop_down = true;
  const Filter bicubic = Filter::pillow_bicubic;
  packing_.fit = RESTRIDE_FIT_STRETCH;
  for (const Resize& resize :
       {Resize::stretch({60, 80}, bicubic), Resize::letterbox({60, 80}, bicubic),
        Resize::short_side(60, bicubic), Resize::cover(bicubic)}) {
    twin_.resize = resize.with(PassOrder::pillow_13).with(CropRounding::down);
    expect_same_as(frame);
    packing_.fit = std::min<int>(packing_.fit + 1, RESTRIDE_FIT_COVER);
  }
  packing_.never_enlarges = packing_.has_corner = true;
  packing_.top = -3;
  packing_.left = 11;
  twin_.resize = twin_.resize.never_enlarging();
  twin_.placement = Placement::at(-3, 11);
  expect_same_as(frame);
}

TEST_F(CFrames, BadArgumentsAreNamed) {
  std::vector<float> result(std::size_t{3} * 150 * 140);
  const auto message_of = [&](const restride_frame* frames) {
    EXPECT_NE(
        restride_pack(frames, 1, result.data(), &layout_, &packing_, nullptr, nullptr, &error_),
        RESTRIDE_OK);
    return std::string(error_.message);
  };
  EXPECT_EQ(message_of(nullptr), "axis N: there are 0 frames, destination has 1");
  frame_.has_box = true;
  EXPECT_EQ(message_of(&frame_), "the box is empty: 0 x 0");
  frame_.format = 99;
  EXPECT_EQ(message_of(&frame_), "there is no format of pixels with the number 99");
  packing_.filter = 0;
  EXPECT_EQ(message_of(&frame_), "there is no filter with the number 0");
  EXPECT_EQ(restride_pack_plan_run(nullptr, &frame_, 1, result.data(), nullptr, nullptr, nullptr),
            RESTRIDE_INVALID_ARGUMENT);
  EXPECT_EQ(result, std::vector<float>(result.size()));
}

TEST_F(CFrames, BoxesOfOneFrameShareItsCopyOnAGpu) {
  frame_.format = RESTRIDE_PIXELS_NV12;
  const restride_frame twice[] = {frame_, frame_};
  const int64_t needed = restride_frames_device_workspace_bytes(twice, 2);
  EXPECT_GE(needed, 200 * 300 * 3 / 2);
  EXPECT_LT(needed, 200 * 300 * 2);
}

}  // namespace
}  // namespace restride::test
