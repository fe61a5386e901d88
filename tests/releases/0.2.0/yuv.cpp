// The formats and colours of camera frames. Each frame here is the same picture of 2 x 2 pixels.
#include <cmath>
#include <restride/restride.hpp>

#include "support.hpp"

namespace {

using namespace restride;
using Words = std::vector<std::uint16_t>;

static_assert(count_from(0, {YuvMatrix::bt601, YuvMatrix::bt709, YuvMatrix::bt2020}));
static_assert(count_from(0, {YuvRange::limited, YuvRange::full}));

const Bytes luma{100, 120, 140, 160};
constexpr std::uint8_t u = 100;
constexpr std::uint8_t v = 160;

// How much red and blue each standard puts into luma.
struct Weights {
  double red;
  double blue;
};
constexpr Weights bt601{0.299, 0.114};
constexpr Weights bt709{0.2126, 0.0722};
constexpr Weights bt2020{0.2627, 0.0593};

// Whether the frame's RGB is within a level of the standard's formula, on a scale up to `white`.
bool shows_the_picture(const Frame& frame, double white = 255, Weights weights = bt601,
                       YuvRange range = YuvRange::limited) {
  float rgb[4][3] = {};
  if (!pack(frame, view(&rgb[0][0], "HWC", {2, 2, 3})).ok()) return false;
  const bool is_full = range == YuvRange::full;
  const double chroma_scale = is_full ? 2 : 2 * 255.0 / 224;
  for (std::size_t i = 0; i < 4; ++i) {
    const double y = is_full ? luma[i] : (luma[i] - 16) * 255.0 / 219;
    const double red = y + chroma_scale * (1 - weights.red) * (v - 128);
    const double blue = y + chroma_scale * (1 - weights.blue) * (u - 128);
    const double green =
        (y - weights.red * red - weights.blue * blue) / (1 - weights.red - weights.blue);
    const double expected[] = {red, green, blue};
    for (int c = 0; c < 3; ++c) {
      if (std::abs(rgb[i][c] * 255 / white - expected[c]) > 1) return false;
    }
  }
  return true;
}

template <class T>
Plane plane(const std::vector<T>& samples) {
  return {samples.data(), static_cast<int64_t>(samples.size() * sizeof(T))};
}

Words shifted(const Bytes& samples, int bits) {
  Words words;
  for (const int sample : samples) words.push_back(static_cast<std::uint16_t>(sample << bits));
  return words;
}

void check_8_bit_formats() {
  const Bytes u_first{100, 120, 140, 160, u, v};
  const Bytes v_first{100, 120, 140, 160, v, u};
  EXPECT(shows_the_picture(Frame::nv12(2, 2, plane(u_first))));
  EXPECT(shows_the_picture(Frame::nv12(2, 2, plane(luma), plane(Bytes{u, v}))));
  EXPECT(shows_the_picture(Frame::nv21(2, 2, plane(v_first))));
  EXPECT(shows_the_picture(Frame::nv21(2, 2, plane(luma), plane(Bytes{v, u}))));
  EXPECT(shows_the_picture(Frame::i420(2, 2, plane(u_first))));
  EXPECT(shows_the_picture(Frame::yuyv(2, 2, plane(Bytes{100, u, 120, v, 140, u, 160, v}))));
  EXPECT(shows_the_picture(Frame::uyvy(2, 2, plane(Bytes{u, 100, v, 120, u, 140, v, 160}))));
}

void check_strides() {
  const Bytes spread{100, 0, 120, 0, 0, 140, 0, 160};
  const Plane y{spread.data(), 8, 5, 2};
  EXPECT(y.data == spread.data() && y.size_bytes == 8 && y.row_stride_bytes == 5 &&
         y.pixel_stride_bytes == 2);
  EXPECT(shows_the_picture(Frame::yuv420(2, 2, y, {&u, 1}, {&v, 1})));

  // Android starts every row of YV12 at a multiple of 16.
  Bytes android(64);
  for (std::size_t i = 0; i < 4; ++i) android[i / 2 * 16 + i % 2] = luma[i];
  android[32] = v;
  android[48] = u;
  EXPECT(shows_the_picture(Frame::yv12(2, 2, plane(android))));
}

void check_10_bit_formats() {
  const Words both = shifted({100, 120, 140, 160, u, v}, 8);
  EXPECT(shows_the_picture(Frame::p010(2, 2, plane(both)), 65535));
  EXPECT(shows_the_picture(Frame::p010(2, 2, plane(shifted(luma, 8)), plane(shifted({u, v}, 8))),
                           65535));
  EXPECT(shows_the_picture(Frame::yuv420p10(2, 2, plane(shifted(luma, 2)), plane(shifted({u}, 2)),
                                            plane(shifted({v}, 2))),
                           65535));
}

void check_colours() {
  const Frame frame = Frame::yuv420(2, 2, plane(luma), {&u, 1}, {&v, 1});
  const YuvRange full = YuvRange::full;
  EXPECT(shows_the_picture(frame.colours(YuvMatrix::bt601, full), 255, bt601, full));
  EXPECT(shows_the_picture(frame.colours(YuvMatrix::bt709, YuvRange::limited), 255, bt709));
  EXPECT(shows_the_picture(frame.colors(YuvMatrix::bt2020, full), 255, bt2020, full));
}

}  // namespace

int main() {
  check_8_bit_formats();
  check_strides();
  check_10_bit_formats();
  check_colours();
  return failures;
}
