// The small cases on which libraries that resize or read YUV disagree, and bad input.
#include <restride/detail/sampling/weights.hpp>

#include "support/check.hpp"

namespace restride::test {
namespace {

Frame grey(const Bytes& pixels, int64_t height = 1) {
  return Frame(image(pixels.data(), height, static_cast<int64_t>(pixels.size()) / height,
                     PixelFormat::grey));
}

Plane plane_of(const Bytes& bytes, int64_t row_stride_bytes = 0, int64_t pixel_stride_bytes = 0) {
  return {bytes.data(), static_cast<int64_t>(bytes.size()), row_stride_bytes, pixel_stride_bytes};
}

Packing packing_for(const Resize& resize, PixelFormat format = PixelFormat::grey) {
  Packing packing{format};
  packing.resize = resize;
  return packing;
}

template <class T = std::uint8_t>
std::vector<T> packed(const Frame& frame, ImageSize size, const Packing& packing,
                      Mapping* mapping = nullptr) {
  const int channels = channel_count(packing.pixel_format);
  std::vector<T> pixels(static_cast<std::size_t>(size.height * size.width * channels));
  EXPECT_TRUE(succeeds(pack(frame, view(pixels.data(), "HWC", {size.height, size.width, channels}),
                            packing, mapping)));
  return pixels;
}

Bytes row_resized(const Bytes& row, int64_t width, Filter filter) {
  return packed(grey(row), {1, width}, packing_for(Resize::stretch(filter)));
}

template <class T = std::uint8_t>
std::vector<T> rgb_of(const Frame& frame) {
  return packed<T>(frame, frame.size(), {});
}

// The scaled size, and the corner.
using Place = std::array<int64_t, 4>;

Place place_of(ImageSize frame, ImageSize tensor, const Resize& resize) {
  const Bytes pixels(static_cast<std::size_t>(frame.height * frame.width));
  Mapping to{};
  packed(grey(pixels, frame.height), tensor, packing_for(resize), &to);
  return {to.scaled.height, to.scaled.width, to.top, to.left};
}

TEST(Resize, SamplesAtTheCentresOfPixels) {
  EXPECT_EQ(row_resized({0, 100}, 4, Filter::pillow_bilinear), (Bytes{0, 25, 75, 100}));
  EXPECT_EQ(row_resized({0, 100}, 4, Filter::opencv_linear), (Bytes{0, 25, 75, 100}));
}

TEST(Resize, OnlyPillowsFiltersWiden) {
  const Bytes spike{0, 0, 0, 255, 0, 0, 0, 0};
  EXPECT_EQ(row_resized(spike, 2, Filter::pillow_bilinear), (Bytes{46, 27}));
  EXPECT_EQ(row_resized(spike, 2, Filter::pillow_box), (Bytes{64, 0}));
  EXPECT_EQ(row_resized(spike, 2, Filter::opencv_linear), (Bytes{0, 0}));
}

TEST(Resize, EachLibraryHasItsOwnCubic) {
  const Bytes step{50, 50, 200, 200};
  EXPECT_EQ(row_resized(step, 8, Filter::pillow_bicubic),
            (Bytes{50, 47, 40, 80, 170, 210, 203, 200}));
  EXPECT_EQ(row_resized(step, 8, Filter::opencv_cubic),
            (Bytes{50, 45, 34, 84, 166, 216, 205, 200}));
}

TEST(Resize, PixelsAreRoundedBetweenThePassesAndBeforeTheTransform) {
  const Bytes corner{0, 1, 0, 0};
  EXPECT_EQ(packed<float>(grey(corner, 2), {1, 1},
                          packing_for(Resize::stretch(Filter::pillow_bilinear)))[0],
            1);
  EXPECT_EQ(packed<float>(grey(corner, 2), {1, 1},
                          packing_for(Resize::stretch(Filter::opencv_linear)))[0],
            0);
}

TEST(Resize, TheOrderOfThePassesShows) {
  const Bytes noise = random_values(int64_t{240} * 108);
  const Resize usual = Resize::stretch(Filter::pillow_bicubic);
  const Bytes lower = packed(grey(noise, 240), {50, 108}, packing_for(usual));
  const Bytes vertical_first = packed(grey(lower, 50), {50, 22}, packing_for(usual));
  EXPECT_EQ(packed(grey(noise, 240), {50, 22}, packing_for(usual.with(PassOrder::pillow_13))),
            vertical_first);
  EXPECT_NE(packed(grey(noise, 240), {50, 22}, packing_for(usual)), vertical_first);
}

TEST(Resize, EachLibraryHasItsOwnNearest) {
  EXPECT_EQ(row_resized({0, 1, 2, 3, 4}, 3, Filter::pillow_nearest), (Bytes{0, 2, 4}));
  EXPECT_EQ(row_resized({0, 1, 2, 3}, 2, Filter::pillow_nearest), (Bytes{1, 3}));
  EXPECT_EQ(row_resized({0, 1, 2, 3}, 2, Filter::opencv_nearest), (Bytes{0, 2}));
  EXPECT_EQ(row_resized({0, 1}, 7, Filter::pillow_nearest), (Bytes{0, 0, 0, 0, 1, 1, 1}));
}

TEST(Resize, RepeatedAdditionsCanBeSkipped) {
  Random random(1);
  for (int round = 0; round < rounds(200); ++round) {
    const double step = detail::quotient(static_cast<double>(random.between(1, 5000)),
                                         static_cast<double>(random.between(1, 5000)));
    double total = step / 2;
    for (int times = 0; times < 5000; ++times, total = detail::sum(total, step)) {
      if (times % 37 != 0) continue;
      ASSERT_EQ(detail::added_repeatedly(step / 2, step, times), total) << step << ", " << times;
    }
  }
}

TEST(Resize, AlphaIsPremultipliedOrIndependent) {
  const Bytes pixels{255, 0, 0, 255, 0, 255, 0, 0};
  const auto blended = [&](const Resize& resize, PixelFormat format = PixelFormat::rgba) {
    return packed(Frame(image(pixels.data(), 1, 2, PixelFormat::rgba)), {1, 1},
                  packing_for(resize, format));
  };
  const Resize pillow = Resize::stretch(Filter::pillow_bilinear);
  const Resize opencv = Resize::stretch(Filter::opencv_linear);
  EXPECT_EQ(blended(pillow), (Bytes{255, 0, 0, 128}));
  EXPECT_EQ(blended(pillow.with(Alpha::independent)), (Bytes{128, 128, 0, 128}));
  EXPECT_EQ(blended(opencv), (Bytes{128, 128, 0, 128}));
  EXPECT_EQ(blended(opencv.with(Alpha::premultiplied)), (Bytes{255, 0, 0, 128}));
  EXPECT_EQ(blended(pillow, PixelFormat::rgb), (Bytes{128, 128, 0}));
  EXPECT_EQ(blended(pillow.with(Alpha::premultiplied), PixelFormat::rgb), (Bytes{255, 0, 0}));

  const std::uint16_t deep[] = {65535, 0, 0, 65535, 0, 65535, 0, 0};
  EXPECT_EQ(packed<std::uint16_t>(Frame(image(deep, 1, 2, PixelFormat::rgba)), {1, 1},
                                  packing_for(pillow, PixelFormat::rgba)),
            (std::vector<std::uint16_t>{65535, 0, 0, 32768}));
}

TEST(Resize, ALetterboxRoundsAsUltralyticsDoes) {
  const ImageSize room{640, 640};
  EXPECT_EQ(place_of({333, 1280}, room, Resize::letterbox()), (Place{166, 640, 237, 0}));
  EXPECT_EQ(place_of({335, 1280}, room, Resize::letterbox()), (Place{168, 640, 236, 0}));
  EXPECT_EQ(place_of({427, 640}, room, Resize::letterbox()), (Place{427, 640, 106, 0}));
  EXPECT_EQ(place_of({1, 3000}, room, Resize::letterbox()), (Place{1, 640, 319, 0}));
  EXPECT_EQ(place_of({30, 50}, room, Resize::letterbox().never_enlarging()),
            (Place{30, 50, 305, 295}));
  const ImageSize least = letterbox_size({1080, 1920}, room, 32);
  EXPECT_EQ(place_of({1080, 1920}, least, Resize::letterbox(room)), (Place{360, 640, 12, 0}));
  EXPECT_EQ(std::pair(least.height, least.width), (std::pair<int64_t, int64_t>(384, 640)));
  EXPECT_EQ(letterbox_size({1080, 1920}, room, 0).height, 0);
}

TEST(Resize, ACropIsPlacedAsItsLibraryDoes) {
  EXPECT_EQ(place_of({13, 10}, {10, 10}, Resize::short_side(10)), (Place{13, 10, -2, 0}));
  EXPECT_EQ(place_of({15, 10}, {10, 10}, Resize::short_side(10)), (Place{15, 10, -2, 0}));
  EXPECT_EQ(place_of({13, 10}, {10, 10}, Resize::short_side(10).with(CropRounding::down)),
            (Place{13, 10, -1, 0}));
  EXPECT_EQ(place_of({832, 1152}, {960, 1280}, Resize::cover(Filter::opencv_nearest)),
            (Place{960, 1329, 0, -24}));
  EXPECT_EQ(place_of({1, 3000}, {224, 224}, Resize::short_side(256)),
            (Place{256, 768'000, -16, -383'888}));
}

TEST(Resize, NothingOutsideABoxShows) {
  const Bytes row{0, 0, 200, 200, 0, 0};
  EXPECT_EQ(packed(grey(row).box(0, 2, 1, 2), {1, 4},
                   packing_for(Resize::stretch(Filter::pillow_bilinear))),
            Bytes(4, 200));
}

TEST(Resize, EachBorder) {
  const Bytes row{1, 2, 3, 4};
  const auto bordered = [&](const Border& border) {
    Packing packing{PixelFormat::grey, Transform::affine(0, 10), Placement::centre(), 9};
    packing.border = border;
    Bytes result(10);
    EXPECT_TRUE(succeeds(
        pack(image(row.data(), 1, 4, PixelFormat::grey), view(result.data(), "W", {10}), packing)));
    return result;
  };
  EXPECT_EQ(bordered({}), (Bytes{90, 90, 90, 10, 20, 30, 40, 90, 90, 90}));
  EXPECT_EQ(bordered(Border::value(7)), (Bytes{7, 7, 7, 10, 20, 30, 40, 7, 7, 7}));
  EXPECT_EQ(bordered(Border::edge()), (Bytes{10, 10, 10, 10, 20, 30, 40, 40, 40, 40}));
  EXPECT_EQ(bordered(Border::reflect()), (Bytes{40, 30, 20, 10, 20, 30, 40, 30, 20, 10}));
  EXPECT_EQ(bordered(Border::wrap()), (Bytes{20, 30, 40, 10, 20, 30, 40, 10, 20, 30}));
}

TEST(Yuv, TheMatrixAndTheRangeMatter) {
  const auto rgb = [](const Bytes& yuv, YuvMatrix matrix, YuvRange range) {
    return rgb_of(Frame::i420(1, 1, plane_of(yuv)).colours(matrix, range));
  };
  EXPECT_EQ(rgb({126, 100, 180}, YuvMatrix::bt601, YuvRange::limited), (Bytes{211, 97, 72}));
  EXPECT_EQ(rgb({126, 100, 180}, YuvMatrix::bt601, YuvRange::full), (Bytes{199, 99, 76}));
  EXPECT_EQ(rgb({126, 100, 180}, YuvMatrix::bt709, YuvRange::limited), (Bytes{221, 106, 69}));
  EXPECT_EQ(rgb({126, 100, 180}, YuvMatrix::bt709, YuvRange::full), (Bytes{208, 107, 74}));
  EXPECT_EQ(rgb({16, 128, 128}, YuvMatrix::bt601, YuvRange::limited), Bytes(3, 0));
  EXPECT_EQ(rgb({235, 128, 128}, YuvMatrix::bt601, YuvRange::limited), Bytes(3, 255));
  EXPECT_EQ(rgb({235, 128, 128}, YuvMatrix::bt601, YuvRange::full), Bytes(3, 235));
  EXPECT_EQ(rgb({0, 128, 240}, YuvMatrix::bt601, YuvRange::limited)[0], 179) << "below black";
}

// With luma 128 and full range, blue is 128 + 1.772 (U - 128).
TEST(Yuv, ChromaIsRepeatedAndCountedFromTheFramesOrigin) {
  const Bytes y(4, 128);
  const Bytes uv{100, 128, 180, 128};
  const Frame frame =
      Frame::nv12(1, 4, plane_of(y), plane_of(uv)).colours(YuvMatrix::bt601, YuvRange::full);
  const auto blues = [](const Bytes& rgb) {
    Bytes result;
    for (std::size_t i = 2; i < rgb.size(); i += 3) result.push_back(rgb[i]);
    return result;
  };
  EXPECT_EQ(blues(rgb_of(frame)), (Bytes{78, 78, 220, 220}));
  EXPECT_EQ(blues(rgb_of(frame.box(0, 1, 1, 2))), (Bytes{78, 220}));
}

TEST(Yuv, BuffersAsDecodersAndPhonesGiveThem) {
  const auto is_grey = [](const Frame& frame) {
    const Bytes rgb = rgb_of(frame.colours(YuvMatrix::bt601, YuvRange::full));
    return rgb == Bytes(rgb.size(), 128);
  };
  EXPECT_TRUE(is_grey(Frame::nv12(241, 321, plane_of(Bytes(241 * 321 + 121 * 322, 128)))));

  Bytes surface(std::size_t{64} * (1088 + 544), 128);
  std::fill_n(surface.begin() + 64 * 1080, 64 * 8, 0);
  EXPECT_TRUE(is_grey(Frame::nv12(1080, 64, plane_of(surface), {&surface[64 * 1088], 64 * 540})));

  const Bytes luma(479 * 896 + 864, 128);
  const Bytes chroma(215'007, 128);
  EXPECT_TRUE(is_grey(Frame::yuv420(480, 864, plane_of(luma, 896), plane_of(chroma, 896, 2),
                                    plane_of(chroma, 896, 2))));

  // V comes first, in rows of 96 of which 88 count.
  Bytes yv12(176 * 4 + 96 * 4, 128);
  std::fill_n(yv12.begin() + 176 * 4 + 88, 8, 0);
  EXPECT_TRUE(is_grey(Frame::yv12(4, 176, plane_of(yv12))));
  yv12[176 * 4] = 240;
  EXPECT_EQ(rgb_of(Frame::yv12(4, 176, plane_of(yv12)))[0], 255);
}

TEST(Yuv, TenBitsLieHighOrLow) {
  const std::uint16_t high[] = {940 << 6, 512 << 6, 512 << 6};
  const std::uint16_t low[] = {940, 512};
  const std::vector<std::uint16_t> white(3, 65535);
  EXPECT_EQ(rgb_of<std::uint16_t>(Frame::p010(1, 1, {high, 6})), white);
  EXPECT_EQ(rgb_of<std::uint16_t>(Frame::yuv420p10(1, 1, {low, 2}, {low + 1, 2}, {low + 1, 2})),
            white);
}

TEST(Turns, ComeBeforeTheLetterbox) {
  const Bytes pixels{1, 2, 3, 4, 5, 6};
  const Packing letterbox = packing_for(Resize::letterbox());
  EXPECT_EQ(packed(grey(pixels, 2).turned(2), {2, 3}, letterbox), (Bytes{6, 5, 4, 3, 2, 1}));
  EXPECT_EQ(packed(grey(pixels, 2).turned(1), {3, 3}, letterbox),
            (Bytes{4, 1, 0, 5, 2, 0, 6, 3, 0}));
  EXPECT_EQ(packed(grey(pixels, 2).mirrored().turned(1), {3, 2}, letterbox),
            (Bytes{6, 3, 5, 2, 4, 1}));
}

class BadFrames : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(batch_, Bytes(batch_.size(), 77)) << "something was written";
  }

  Status pack_rows(const std::vector<Frame>& frames, const Resize& resize = Resize::letterbox()) {
    return pack(frames, view(batch_.data(), "NCHW", {frames.size(), 3, 8, 8}),
                packing_for(resize, PixelFormat::rgb));
  }

  Bytes batch_ = Bytes(std::size_t{2} * 3 * 8 * 8, 77);
  const Bytes memory_ = Bytes(900);
  const Frame frame_ = Frame::nv12(20, 30, plane_of(memory_));
};

TEST_F(BadFrames, Boxes) {
  constexpr StatusCode invalid = StatusCode::invalid_argument;
  EXPECT_TRUE(succeeds(pack_rows({})));
  EXPECT_TRUE(fails_with(pack_rows({frame_, frame_.box(3, 3, 0, 5)}), invalid,
                         "frame 1: the box is empty: 0 x 5"));
  EXPECT_TRUE(
      fails_with(pack_rows({frame_, frame_.box(3, 26, 4, 5)}), invalid,
                 "frame 1: the box of 4 x 5 at (3, 26) is past the edge of an image of 20 x 30"));
  EXPECT_TRUE(fails_with(pack_rows({frame_.box(-1, 0, 4, 5)}), invalid, "past the edge"));
  EXPECT_TRUE(fails_with(pack_rows({frame_.box(INT64_MAX, 0, 4, 5)}), invalid, "past the edge"));
}

TEST_F(BadFrames, Planes) {
  constexpr StatusCode invalid = StatusCode::invalid_argument;
  EXPECT_TRUE(fails_with(pack_rows({Frame::nv12(20, 30, {memory_.data(), 899})}), invalid,
                         "the V plane is too small"));
  EXPECT_TRUE(fails_with(
      pack_rows({Frame::nv12(20, 30, plane_of(memory_, 64))}), invalid,
      "the Y plane is too small: 20 rows at a stride of 64 end at byte 1246, and it has 900"));
  EXPECT_TRUE(fails_with(pack_rows({Frame::yuyv(10, 30, plane_of(memory_, 30))}), invalid,
                         "row stride is 30 bytes"));
  EXPECT_TRUE(fails_with(pack_rows({Frame::i420(20, 30, {nullptr, 900})}), invalid,
                         "source pointer is null"));
  EXPECT_TRUE(fails_with(pack_rows({Frame::i420(-2, 30, plane_of(memory_))}), invalid,
                         "the image is empty"));
  EXPECT_TRUE(
      fails_with(pack_rows({Frame::yv12(INT64_MAX, INT64_MAX, plane_of(memory_, INT64_MAX))}),
                 StatusCode::unsupported, "no side may be over"));
  EXPECT_TRUE(
      fails_with(pack_rows({Frame::nv12(2, 2, plane_of(batch_))}), StatusCode::overlap, "overlap"));
  EXPECT_TRUE(
      fails_with(pack_rows({Frame({memory_.data(), 2, 2, PixelFormat::rgb, 0, dtype::f16})}),
                 StatusCode::unsupported, "u8, u16 or f32, not f16"));
}

TEST_F(BadFrames, Sizes) {
  EXPECT_TRUE(
      fails_with(pack_rows({frame_}, {}), StatusCode::mismatch, "give a Resize or a Placement"));
  EXPECT_TRUE(fails_with(pack_rows({frame_}, Resize::short_side(0)), StatusCode::invalid_argument,
                         "is empty"));
  EXPECT_TRUE(fails_with(pack_rows({frame_}, Resize::short_side(1 << 24)), StatusCode::unsupported,
                         "the resized image"));
}

TEST_F(BadFrames, Workspaces) {
  PackPlan plan(frame_, Layout(dtype::u8, "CHW", {3, 8, 8}),
                packing_for(Resize::letterbox(), PixelFormat::rgb));
  Bytes workspace(static_cast<std::size_t>(plan.workspace_bytes() - 1));
  const std::string needs = "needs a workspace of " + std::to_string(plan.workspace_bytes());
  EXPECT_TRUE(fails_with(plan.lend(workspace.data(), plan.workspace_bytes() - 1),
                         StatusCode::invalid_argument, needs));
  EXPECT_TRUE(fails_with(plan.run(frame_, batch_.data()), StatusCode::invalid_argument, needs));

  PackPlan failed(frame_, Layout(dtype::u8, "CHW", {4, 8, 8}),
                  packing_for(Resize::letterbox(), PixelFormat::rgb));
  EXPECT_TRUE(fails_with(failed.run(frame_, batch_.data()), StatusCode::mismatch, "axis C"));
}

}  // namespace
}  // namespace restride::test
