// Whole conversions around and past 2^31 and 2^32 elements. They need 9 GB, so RESTRIDE_TEST_HUGE=1
// asks for them.
#include <cstdlib>

#include "support/check.hpp"

namespace restride::test {
namespace {

class Huge : public testing::Test {
 protected:
  void SetUp() override {
    if (std::getenv("RESTRIDE_TEST_HUGE") == nullptr) GTEST_SKIP() << "set RESTRIDE_TEST_HUGE=1";
    if (sizeof(void*) < 8) GTEST_SKIP() << "needs a 64-bit address space";
  }

  // It depends on every bit of the index, so an offset that wraps finds another value.
  static std::uint8_t value_at(int64_t index) {
    return static_cast<std::uint8_t>(static_cast<std::uint64_t>(index) * 0x9E37'79B9'7F4A'7C15 >>
                                     56);
  }

  // Transposes, with any transform, and counts the elements that are not the source's plus `added`.
  template <class... Optional>
  static int64_t wrong_elements(int64_t rows, int64_t cols, int added,
                                const Optional&... transform) {
    Bytes src(static_cast<std::size_t>(rows * cols));
    Bytes dst(src.size());
    std::uint8_t* next = src.data();
    for (int64_t i = 0; i < rows * cols; ++i) *next++ = value_at(i);
    EXPECT_TRUE(succeeds(convert(view(src.data(), "CW", {rows, cols}),
                                 view(dst.data(), "WC", {cols, rows}), transform...)));
    int64_t wrong = 0;
    next = dst.data();
    for (int64_t col = 0; col < cols; ++col) {
      for (int64_t row = 0; row < rows; ++row)
        wrong += *next++ == std::min(value_at(row * cols + col) + added, 255) ? 0 : 1;
    }
    return wrong;
  }
};

TEST_F(Huge, ASquareTranspose) { EXPECT_EQ(wrong_elements(65'539, 65'543, 0), 0); }

TEST_F(Huge, ACountJustUnderTwoToThe31) { EXPECT_EQ(wrong_elements(46'339, 46'342, 0), 0); }

TEST_F(Huge, PlanesToPixels) { EXPECT_EQ(wrong_elements(3, 1'450'000'001, 0), 0); }

TEST_F(Huge, PixelsToPlanesWithATransform) {
  EXPECT_EQ(wrong_elements(1'450'000'001, 3, 1, Transform::affine(-1, 1, 'W')), 0);
}

}  // namespace
}  // namespace restride::test
