// Fits, filters and borders.
#include <algorithm>
#include <cstdlib>
#include <restride/packing.hpp>
#include <restride/resize.hpp>
#include <restride/restride.hpp>

#include "support.hpp"

namespace {

using namespace restride;

static_assert(count_from(0, {Filter::pillow_bilinear, Filter::pillow_bicubic,
                             Filter::pillow_lanczos, Filter::pillow_box, Filter::pillow_nearest,
                             Filter::opencv_linear, Filter::opencv_nearest, Filter::opencv_cubic}));
static_assert(count_from(0, {Alpha::usual, Alpha::premultiplied, Alpha::independent}));
static_assert(count_from(0, {PassOrder::horizontal_first, PassOrder::pillow_13}));
static_assert(count_from(0, {CropRounding::to_even, CropRounding::down}));
static_assert(count_from(0, {Border::Kind::pixel, Border::Kind::value, Border::Kind::edge,
                             Border::Kind::reflect, Border::Kind::wrap}));

constexpr Filter nearest = Filter::opencv_nearest;

// Packs grey pixels into a tensor of one channel, where any border is 7 by default.
Status pack_grey(const Bytes& pixels, ImageSize from, std::uint8_t* dst, ImageSize to,
                 const Resize& resize, const Border& border = Border()) {
  Packing packing;
  packing.pixel_format = PixelFormat::grey;
  packing.placement = Placement::centre();
  packing.fill = 7;
  packing.resize = resize;
  packing.border = border;
  return pack(image(pixels.data(), from.height, from.width, PixelFormat::grey),
              view(dst, "CHW", {1, to.height, to.width}), packing);
}

// These pixels are what Pillow 9.4 and OpenCV 4.6 give.
void check_filters() {
  const auto shrink = [](std::uint8_t* dst, Filter filter) {
    return pack_grey({0, 40, 200, 80, 120, 20}, {1, 6}, dst, {1, 4}, Resize::stretch(filter));
  };
  EXPECT_GIVES((Bytes{15, 133, 107, 58}), shrink(dst, Filter::pillow_bilinear));
  EXPECT_GIVES((Bytes{7, 141, 109, 55}), shrink(dst, Filter::pillow_bicubic));
  EXPECT_GIVES((Bytes{2, 140, 116, 53}), shrink(dst, Filter::pillow_lanczos));
  EXPECT_GIVES((Bytes{20, 200, 100, 20}), shrink(dst, Filter::pillow_box));
  EXPECT_GIVES((Bytes{0, 200, 80, 20}), shrink(dst, Filter::pillow_nearest));
  EXPECT_GIVES((Bytes{10, 160, 90, 45}), shrink(dst, Filter::opencv_linear));
  EXPECT_GIVES((Bytes{0, 40, 80, 120}), shrink(dst, Filter::opencv_nearest));
  Bytes cubic(4);
  EXPECT(shrink(cubic.data(), Filter::opencv_cubic).ok());
  EXPECT(std::equal(cubic.begin(), cubic.end(), Bytes{3, 178, 80, 44}.begin(),
                    [](int a, int b) { return std::abs(a - b) <= 1; }));
}

void check_fits() {
  const auto fit = [](std::uint8_t* dst, ImageSize to, const Resize& resize) {
    return pack_grey({20, 100}, {1, 2}, dst, to, resize);
  };
  EXPECT_GIVES((Bytes{20, 100}), fit(dst, {1, 2}, Resize()));
  EXPECT_GIVES((Bytes{7, 20, 20, 100, 100, 7}), fit(dst, {1, 6}, Resize::stretch({1, 4}, nearest)));
  // These double the picture. The default filters are linear, which gives 20 40 80 100.
  EXPECT_GIVES((Bytes{20, 40, 80, 100, 20, 40, 80, 100, 7, 7, 7, 7}),
               fit(dst, {3, 4}, Resize::letterbox()));
  EXPECT_GIVES((Bytes{20, 20, 100, 100, 20, 20, 100, 100}),
               fit(dst, {2, 4}, Resize::letterbox(nearest)));
  EXPECT_GIVES((Bytes{20, 40, 80, 100}), fit(dst, {1, 4}, Resize::letterbox({4, 4})));
  EXPECT_GIVES((Bytes{20, 20, 100, 100}), fit(dst, {1, 4}, Resize::letterbox({4, 4}, nearest)));
  EXPECT_GIVES((Bytes{40, 80}), fit(dst, {1, 2}, Resize::short_side(2)));
  EXPECT_GIVES((Bytes{20, 20, 100, 100}), fit(dst, {1, 4}, Resize::short_side(2, nearest)));
  EXPECT_GIVES((Bytes{40, 80, 40, 80}), fit(dst, {2, 2}, Resize::cover(Filter::opencv_linear)));
  EXPECT_GIVES((Bytes{7, 20, 100, 7}), fit(dst, {1, 4}, Resize::cover(nearest).never_enlarging()));

  const ImageSize size = letterbox_size({1080, 1920}, {640, 640}, 32);
  EXPECT(size.height == 384 && size.width == 640);
}

void check_roundings() {
  // Three columns are cut off, and half of three is rounded.
  const auto crop = [](std::uint8_t* dst, CropRounding rounding) {
    return pack_grey({1, 2, 3, 4, 5}, {1, 5}, dst, {1, 2}, Resize::short_side(1).with(rounding));
  };
  EXPECT_GIVES((Bytes{3, 4}), crop(dst, CropRounding::to_even));
  EXPECT_GIVES((Bytes{2, 3}), crop(dst, CropRounding::down));

  // Two rows have a mean of a half, which rounds up. Each column has a quarter, which rounds down.
  const auto average = [](std::uint8_t* dst, PassOrder order) {
    return pack_grey({1, 0, 0, 1, 0, 0, 0, 0}, {4, 2}, dst, {1, 1},
                     Resize::stretch(Filter::pillow_box).with(order));
  };
  EXPECT_GIVES(Bytes{1}, average(dst, PassOrder::horizontal_first));
  EXPECT_GIVES(Bytes{0}, average(dst, PassOrder::pillow_13));
}

void check_alpha() {
  const auto average = [](std::uint8_t* dst, Alpha alpha) {
    const Bytes red_and_hidden_green{200, 0, 0, 255, 0, 100, 0, 0};
    // By position, so that the order of the fields is held too.
    const Packing packing{PixelFormat::rgba,
                          Transform::cast(),
                          Placement::same_size(),
                          0,
                          {},
                          Resize::stretch(Filter::pillow_box).with(alpha),
                          Border()};
    return pack(image(red_and_hidden_green.data(), 1, 2, PixelFormat::rgba),
                view(dst, "CHW", {4, 1, 1}), packing);
  };
  EXPECT_GIVES((Bytes{199, 0, 0, 128}), average(dst, Alpha::usual));
  EXPECT_GIVES((Bytes{199, 0, 0, 128}), average(dst, Alpha::premultiplied));
  EXPECT_GIVES((Bytes{100, 50, 0, 128}), average(dst, Alpha::independent));
}

void check_borders() {
  const auto surround = [](std::uint8_t* dst, const Border& border) {
    return pack_grey({1, 2, 3}, {1, 3}, dst, {1, 7}, Resize(), border);
  };
  EXPECT_GIVES((Bytes{7, 7, 1, 2, 3, 7, 7}), surround(dst, Border()));
  EXPECT_GIVES((Bytes{8, 8, 1, 2, 3, 8, 8}), surround(dst, Border::value(8)));
  EXPECT_GIVES((Bytes{1, 1, 1, 2, 3, 3, 3}), surround(dst, Border::edge()));
  EXPECT_GIVES((Bytes{3, 2, 1, 2, 3, 2, 1}), surround(dst, Border::reflect()));
  EXPECT_GIVES((Bytes{2, 3, 1, 2, 3, 1, 2}), surround(dst, Border::wrap()));
}

}  // namespace

int main() {
  check_filters();
  check_fits();
  check_roundings();
  check_alpha();
  check_borders();
  return failures;
}
