#include <array>
#include <experimental/mdspan>
#include <numeric>
#include <restride/interop/mdspan.hpp>

#include "support/check.hpp"

namespace restride::test {
namespace {

namespace stdex = std::experimental;
using Matrix = stdex::dextents<int, 2>;

TEST(MdspanAdapter, RightLeftAndStridedLayouts) {
  std::vector<int> src(20);
  std::iota(src.begin(), src.end(), 0);
  std::vector<int> dst(6);
  const stdex::mdspan<int, Matrix, stdex::layout_left> by_cols(dst.data(), 2, 3);

  const stdex::mdspan<const int, stdex::extents<int, 2, 3>> by_rows(src.data());
  ASSERT_TRUE(succeeds(convert(view(by_rows, "HW"), view(by_cols, "HW"))));
  EXPECT_EQ(dst, (std::vector{0, 3, 1, 4, 2, 5}));

  const stdex::layout_stride::mapping<Matrix> mapping(Matrix(2, 3), std::array{10, 2});
  const stdex::mdspan<int, Matrix, stdex::layout_stride> strided(src.data(), mapping);
  ASSERT_TRUE(succeeds(convert(view(strided, "HW"), view(by_cols, "HW"))));
  EXPECT_EQ(dst, (std::vector{0, 10, 2, 12, 4, 14}));
  static_assert(std::is_same_v<decltype(view(by_rows, "HW")), ConstView>);
}

}  // namespace
}  // namespace restride::test
