// The Eigen adapter, and permute() against Eigen's shuffle.
#include <array>
#include <numeric>
#include <restride/interop/eigen.hpp>
#include <unsupported/Eigen/CXX11/Tensor>

#include "support/check.hpp"

namespace restride::test {
namespace {

template <class T, int Rank>
void check_against_shuffle(const Options& options, std::uint64_t seed) {
  Random random(seed);
  std::array<Eigen::Index, Rank> shape{};
  std::array<int, Rank> axes{};
  for (auto& extent : shape) extent = random.between(1, Rank == 3 ? 70 : 9);
  std::iota(axes.begin(), axes.end(), 0);
  random.shuffle(axes);
  Eigen::Tensor<T, Rank, Eigen::RowMajor> src(shape);
  const std::size_t bytes = static_cast<std::size_t>(src.size()) * sizeof(T);
  random.fill(src.data(), bytes);
  const Eigen::Tensor<T, Rank, Eigen::RowMajor> expected = src.shuffle(axes);
  Bytes actual(bytes);
  ASSERT_TRUE(succeeds(permute(src.data(), actual.data(), sizeof(T), shape, axes, options)));
  ASSERT_EQ(std::memcmp(actual.data(), expected.data(), bytes), 0) << "seed " << seed;
}

RESTRIDE_ON_EVERY_TIER(EigenShuffle);

TEST_P(EigenShuffle, AgreesWithPermute) {
  for (std::uint64_t seed = 0; seed < static_cast<std::uint64_t>(rounds(100)); ++seed) {
    check_against_shuffle<std::uint8_t, 3>(options(), seed);
    check_against_shuffle<std::uint16_t, 5>(options(), seed);
    check_against_shuffle<std::uint32_t, 3>(options(), seed);
    check_against_shuffle<std::uint64_t, 5>(options(), seed);
  }
}

TEST(EigenAdapter, TensorsInEitherStorageOrder) {
  Eigen::Tensor<int, 3> by_cols(2, 3, 4);
  std::iota(by_cols.data(), by_cols.data() + by_cols.size(), 0);
  std::vector<int> memory(24);
  Eigen::TensorMap<Eigen::Tensor<int, 3, Eigen::RowMajor>> by_rows(memory.data(), 3, 4, 2);
  ASSERT_TRUE(succeeds(convert(view(std::as_const(by_cols), "CHW"), view(by_rows, "HWC"))));
  for (int i = 0; i < 24; ++i)
    EXPECT_EQ(by_rows(i / 8, i / 2 % 4, i % 2), by_cols(i % 2, i / 8, i / 2 % 4));
  EXPECT_EQ(view(by_cols, "CHW").data(), by_cols.data());
  EXPECT_EQ(view(by_cols, "CHW").layout().format(), "WHC");
  static_assert(std::is_same_v<decltype(view(std::as_const(by_cols), "CHW")), ConstView>);
}

TEST(EigenAdapter, MatricesBlocksAndVectors) {
  const Eigen::MatrixXf src = Eigen::MatrixXf::Random(40, 30);
  using ByRows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  ByRows dst = ByRows::Zero(50, 50);
  ByRows expected = dst;
  expected.block(1, 2, 20, 25) = src.block(3, 4, 25, 20).transpose();
  expected.col(49).head(30) = src.row(7).transpose();
  ASSERT_TRUE(
      succeeds(convert(view(src.block(3, 4, 25, 20), "HW"), view(dst.block(1, 2, 20, 25), "WH"))));
  ASSERT_TRUE(succeeds(convert(view(src.row(7), "W"), view(dst.col(49).head(30), "W"))));
  EXPECT_TRUE(dst == expected);
  EXPECT_EQ(view(src.transpose(), "HW").layout().format(), "HW");
}

TEST(EigenAdapter, HalfAndBfloat16HaveTheirDtypes) {
  Eigen::Matrix<Eigen::half, 2, 2> halves;
  Eigen::Tensor<Eigen::bfloat16, 1> bfloats(3);
  EXPECT_TRUE(view(halves, "HW").layout().dtype() == dtype::f16);
  EXPECT_TRUE(view(bfloats, "W").layout().dtype() == dtype::bf16);
}

TEST(Eigen, AnIndexedViewHasTheElementsThatEigenGives) {
#if EIGEN_VERSION_AT_LEAST(3, 4, 90)
  const auto check = [](auto matrix) {
    std::iota(matrix.data(), matrix.data() + matrix.size(), 0.0F);
    std::vector<float> row(3);
    ASSERT_TRUE(
        succeeds(convert(view(matrix(2, Eigen::seq(1, 7, 3)), "W"), view(row.data(), "W", {3}))));
    EXPECT_EQ(row, (std::vector{matrix(2, 1), matrix(2, 4), matrix(2, 7)}));
    std::vector<float> corners(4);
    ASSERT_TRUE(succeeds(convert(view(matrix(Eigen::seq(0, 4, 4), Eigen::seq(1, 7, 6)), "HW"),
                                 view(corners.data(), "HW", {2, 2}))));
    EXPECT_EQ(corners, (std::vector{matrix(0, 1), matrix(0, 7), matrix(4, 1), matrix(4, 7)}));
  };
  check(Eigen::MatrixXf(5, 9));
  check(Eigen::Matrix<float, 5, 9>());
  check(Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>(5, 9));
#else
  GTEST_SKIP() << "before Eigen 5 an IndexedView has no data(), and cannot be viewed";
#endif
}

}  // namespace
}  // namespace restride::test
