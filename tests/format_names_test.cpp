// Each vendor's name against its owner's index formula, written out here.
#include <set>

#include "support/check.hpp"

namespace restride::test {
namespace {

int64_t up(int64_t value, int64_t multiple) { return (value + multiple - 1) / multiple * multiple; }

// The position in elements, from the coordinates by axis name.
using Formula = std::function<int64_t(Extents&)>;

class FormatNames : public testing::Test {
 protected:
  // Sizes that no block divides.
  static constexpr int64_t batch = 2, channels = 37, depth = 3, height = 5, width = 7;

  void expect(const Format& format, DType type, const std::string& axes, const IntList& extents,
              const Formula& formula) {
    const std::string name(detail::text_of(detail::Access::spec(format)));
    const Layout layout(type, format, extents);
    ASSERT_TRUE(succeeds(layout.status()));
    for (int64_t flat = 0; flat < layout.element_count(); ++flat) {
      IntList coordinates;
      Extents named;
      int64_t rest = flat;
      for (int i = 0; i < extents.size(); rest /= extents[i++]) {
        ASSERT_EQ(layout.axis_name(i), axes.begin()[i]) << name;
        coordinates.push_back(named[axes.begin()[i]] = rest % extents[i]);
      }
      ASSERT_EQ(layout.offset_bytes(coordinates), formula(named) * type.bytes) << name;
    }
    checked_.insert(name);
  }

  // [n][c/k][d][h][w][c%k]
  void expect_blocked(const Format& format, int64_t k, DType type = dtype::f16, int64_t d = 1) {
    const IntList extents = d == 1 ? IntList{batch, channels, height, width}
                                   : IntList{batch, channels, d, height, width};
    expect(format, type, d == 1 ? "NCHW" : "NCDHW", extents, [=](Extents& x) {
      return ((((x['N'] * up(channels, k) / k + x['C'] / k) * d + x['D']) * height + x['H']) *
                  width +
              x['W']) *
                 k +
             x['C'] % k;
    });
  }

  // [n][d][h][w][c], with C padded to a multiple of k.
  void expect_padded(const Format& format, int64_t k, int64_t d = 1) {
    const IntList extents = d == 1 ? IntList{batch, height, width, channels}
                                   : IntList{batch, d, height, width, channels};
    expect(format, dtype::f16, d == 1 ? "NHWC" : "NDHWC", extents, [=](Extents& x) {
      return (((x['N'] * d + x['D']) * height + x['H']) * width + x['W']) * up(channels, k) +
             x['C'];
    });
  }

  const std::set<std::string>& checked() const { return checked_; }

 private:
  std::set<std::string> checked_;
};

TEST_F(FormatNames, EachFollowsItsOwnersFormula) {
  for (const int k : {2, 4, 16, 32}) expect_blocked("kCHW" + std::to_string(k), k);
  for (const char* name : {"kLINEAR", "channels_first"}) expect_blocked(name, 1);
  for (const char* name : {"NCHW_VECT_C", "PHWC4"}) expect_blocked(name, 4);
  for (const char* name : {"b_fs_yx_fsv16", "NC1HWC0", "nChw16c"}) expect_blocked(name, 16);
  expect_blocked("NC1HWC0", 32, dtype::i8);
  expect_blocked(Format("NC1HWC0", 8), 8, dtype::f32);
  expect_blocked(Format("NC1HWC2", 8), 8);
  expect_blocked("kCDHW32", 32, dtype::i8, depth);
  for (const char* name : {"kHWC", "channels_last"}) expect_padded(name, 1);
  for (const char* name : {"kDHWC", "channels_last"}) expect_padded(name, 1, depth);
  expect_padded("kHWC8", 8);
  expect_padded("kHWC16", 16);
  expect_padded("kDHWC8", 8, depth);

  expect("kDLA_LINEAR", dtype::f16, "CHW", {3, height, 40},
         [](Extents& x) { return (x['C'] * height + x['H']) * 64 + x['W']; });
  expect("kDLA_HWC4", dtype::i8, "HWC", {height, 20, 3},
         [](Extents& x) { return x['H'] * 128 + x['W'] * 4 + x['C']; });
  expect("kDLA_HWC4", dtype::i8, "HWC", {height, 20, 1},
         [](Extents& x) { return x['H'] * 64 + x['W']; });
  expect(Format("kDLA_HWC4").align('H', 32), dtype::i8, "HWC", {height, 20, 4},
         [](Extents& x) { return x['H'] * 96 + x['W'] * 4 + x['C']; });
  expect("NHWC_VECT_W", dtype::i8, "NHWC", {batch, height, 8, 3}, [](Extents& x) {
    return (((x['N'] * height + x['H']) * 2 + x['W'] / 4) * 3 + x['C']) * 4 + x['W'] % 4;
  });
  expect("OIHW_VECT_I", dtype::i8, "OIHW", {5, 8, 3, 3}, [](Extents& x) {
    return (((x['O'] * 2 + x['I'] / 4) * 3 + x['H']) * 3 + x['W']) * 4 + x['I'] % 4;
  });
  for (const int64_t pack : {1, 4}) {
    expect(Format("elempack", pack), dtype::f16, "CHW", {8, height, width}, [=](Extents& x) {
      return x['C'] / pack * up(height * width * pack, 8) + (x['H'] * width + x['W']) * pack +
             x['C'] % pack;
    });
    expect(Format("elempack", pack), dtype::f16, "CDHW", {8, 3, height, width}, [=](Extents& x) {
      return x['C'] / pack * up(3 * height * width * pack, 8) +
             ((x['D'] * height + x['H']) * width + x['W']) * pack + x['C'] % pack;
    });
  }
  expect("FRACTAL_NZ", dtype::i8, "MN", {20, 70}, [](Extents& x) {
    return ((x['N'] / 32 * 2 + x['M'] / 16) * 16 + x['M'] % 16) * 32 + x['N'] % 32;
  });
  expect("FRACTAL_Z", dtype::f16, "OIHW", {20, 18, 3, 2}, [](Extents& x) {
    return ((((x['I'] / 16 * 3 + x['H']) * 2 + x['W']) * 2 + x['O'] / 16) * 16 + x['O'] % 16) * 16 +
           x['I'] % 16;
  });

  for (const detail::FormatName& known : detail::format_names) {
    EXPECT_TRUE(known.name == "NC4HW4" || checked().count(std::string(known.name)) == 1)
        << known.name << " has no formula here";
  }
}

Status format_status(const Format& format) {
  return Layout(dtype::f32, format, {1, 8, 2, 2}).status();
}

TEST_F(FormatNames, ThoseThatNeedMoreSaySo) {
  EXPECT_TRUE(fails_with(format_status("NC4HW4"), StatusCode::invalid_format,
                         "NCHW4c in older releases and CNHW4c"));
  EXPECT_TRUE(
      fails_with(format_status("NC1HWC2"), StatusCode::invalid_format, "needs its block size"));
  EXPECT_TRUE(
      fails_with(format_status("NC1HWC0"), StatusCode::invalid_format, "needs its block size"));
}

TEST_F(FormatNames, AnUnknownOneGetsTheNearest) {
  EXPECT_STREQ(format_status("HWC").message(),
               "format \"HWC\" has 3 axes, but (1, 8, 2, 2) has 4 extents");
  EXPECT_TRUE(
      fails_with(format_status("kCHW23"), StatusCode::invalid_format, "did you mean kCHW2?"));
  EXPECT_TRUE(fails_with(format_status("kCHW8"), StatusCode::invalid_format, "kCHW2 or kCHW4"));
  EXPECT_TRUE(fails_with(format_status("channel_last"), StatusCode::invalid_format,
                         "did you mean channels_last?"));
  EXPECT_TRUE(fails_with(format_status("KLINEAR"), StatusCode::mismatch, "did you mean kLINEAR?"));
}

}  // namespace
}  // namespace restride::test
