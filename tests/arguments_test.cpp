// The forms in which users have their shapes, views and images.
#include <numeric>
#include <restride/format_info.hpp>

#include "support/c_api.hpp"

namespace restride::test {
namespace {

TEST(Arguments, ExtentsComeFromAnArray) {
  const int64_t extents[4] = {1, 3, 4, 5};
  EXPECT_EQ(Layout(dtype::u8, "NCHW", extents).extents(), IntList({1, 3, 4, 5}));
  static_assert(Layout(dtype::f32, Format("NCHW#c", 8), {1, 3, 2, 2}).size_bytes() == 128);
}

TEST(Arguments, AViewCanBeDeclaredAndAssignedLater) {
  std::uint8_t memory[2] = {1, 2};
  View later;
  EXPECT_TRUE(fails_with(convert(view(memory, "W", {1}), later), StatusCode::invalid_argument,
                         "the view is empty"));
  later = view(memory + 1, "W", {1});
  EXPECT_TRUE(succeeds(convert(view(memory, "W", {1}), later)));
  EXPECT_EQ(memory[1], 1);
}

TEST(Arguments, AStrideIsGivenOnlyWhereOneNumberSaysIt) {
  constexpr Layout layout(dtype::f32, "NHWC", {2, 4, 5, 20});
  static_assert(layout.stride('C') == 1 && layout.stride('h') == 100 &&
                layout.byte_stride('W') == 80);
  EXPECT_EQ(layout.flip('H').stride('H'), -100);
  EXPECT_EQ(layout.as("NHWC4c").stride('C'), 1);
  EXPECT_EQ(layout.as("NCHW4c").stride('C'), 0);
  EXPECT_EQ(layout.stride('D'), 0);
}

TEST(Arguments, StridesAfterACropKeepItsFirstElement) {
  Bytes memory(32);
  std::iota(memory.begin(), memory.end(), 0);
  const View rows = view(memory.data(), "HW", {4, 4}).crop('H', 2, 4).with_strides({8, 1});
  Bytes result(8);
  ASSERT_TRUE(succeeds(convert(rows, view(result.data(), "HW", {2, 4}))));
  EXPECT_EQ(result, (Bytes{8, 9, 10, 11, 16, 17, 18, 19}));
  EXPECT_EQ(rows.layout().size_bytes(), 20);
}

TEST(Arguments, TheCompilersOwnHalfIsF16) {
#ifdef RESTRIDE_NATIVE_HALF
  EXPECT_TRUE(dtype_of<RESTRIDE_NATIVE_HALF> == dtype::f16);
#else
  GTEST_SKIP() << "this compiler has no _Float16 here";
#endif
}

TEST(Arguments, ABatchComesFromAVectorOrAnArrayOfEitherKindOfImage) {
  Bytes pixels{1, 2, 3, 4, 5, 6};
  const std::vector<Image> writable{image(pixels.data(), 1, 1, PixelFormat::bgr),
                                    image(&pixels[3], 1, 1, PixelFormat::rgb)};
  const ConstImage readable[] = {writable[0], writable[1]};
  const auto check = [](const auto& images, const auto&... more) {
    Bytes batch(6);
    EXPECT_TRUE(succeeds(pack(images, view(batch.data(), "NCHW", {2, 3, 1, 1}), more...)));
    EXPECT_EQ(batch, (Bytes{3, 2, 1, 4, 5, 6}));
  };
  check(writable);
  check(readable);
  check(writable, Packing(), executor(1, [](int /*parts*/, Task /*task*/) {}));
}

TEST(Arguments, APatternsAxisCarriesATransformsChannels) {
  Bytes src(24);
  std::iota(src.begin(), src.end(), 0);
  const ConstView planes = view(src.data(), "ABC", {3, 2, 4});
  const char* patches = "c h (w x) -> w (h x c)";
  std::vector<float> plain(24);
  std::vector<float> scaled(24);
  ASSERT_TRUE(succeeds(
      rearrange(planes, view(plain.data(), "AB", {2, 12}), patches, {}, Transform::cast())));
  const Transform transform = Transform::affine(0, {1, 10, 100}).channels({2, 1, 0});
  ASSERT_TRUE(
      succeeds(rearrange(planes, view(scaled.data(), "AB", {2, 12}), patches, {}, transform)));
  for (std::size_t i = 0; i < 24; i += 3) {
    EXPECT_EQ(std::vector(&scaled[i], &scaled[i] + 3),
              (std::vector{plain[i + 2], 10 * plain[i + 1], 100 * plain[i]}));
  }
  EXPECT_EQ(plain[4], 9);
  const Layout flat(dtype::f32, "AB", {2, 12});
  EXPECT_TRUE(fails_with(
      make_plan(planes.layout(), flat, patches, {}, Transform::affine(0, {1, 2}, 'K')).status(),
      StatusCode::unsupported, "no axis called k"));
  EXPECT_TRUE(fails_with(
      make_plan(planes.layout(), flat, patches, {}, Transform::affine(0, {1, 2, 3}, 'X')).status(),
      StatusCode::mismatch, "axis X has 2 channels"));
}

TEST(Arguments, PermuteTakesMoreThanTwelveAxesIfTheyMerge) {
  // Three runs of axes, with some of extent 1 among them: (8, 16, 32) to (32, 8, 16).
  const std::vector<int64_t> shape{2, 2, 1, 2, 2, 2, 2, 2, 1, 2, 2, 2, 2, 2};
  const std::vector<int64_t> axes{9, 10, 2, 11, 12, -1, 0, 1, 8, 3, 4, 5, 6, 7};
  const Bytes src = random_values(4096);
  Bytes expected(4096);
  ASSERT_TRUE(succeeds(permute(src.data(), expected.data(), 1, {8, 16, 32}, {2, 0, 1})));
  std::vector<Bytes> results(3, Bytes(4096));
  EXPECT_TRUE(succeeds(permute(src.data(), results[0].data(), 1, shape, axes)));
  EXPECT_TRUE(succeeds(make_plan(1, shape, axes).run(src.data(), results[1].data())));
  EXPECT_EQ(
      restride_permute(src.data(), results[2].data(), 1, 14, shape.data(), axes.data(), nullptr),
      RESTRIDE_OK);
  EXPECT_EQ(results, std::vector<Bytes>(3, expected));

  std::vector<int> reversed(13);
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  EXPECT_TRUE(fails_with(make_plan(1, std::vector(13, 2), reversed).status(),
                         StatusCode::unsupported, "still leaves 13 axes"));
  EXPECT_TRUE(fails_with(make_plan(1, std::vector(65, 1), axes).status(), StatusCode::unsupported,
                         "rank 65 is over the limit of 64"));
}

TEST(Arguments, EveryDtypeHasANameThatFindsIt) {
  for (const DType type : dtype::all()) EXPECT_TRUE(dtype::named(dtype::name(type)) == type);
  EXPECT_FALSE(dtype::named("float").has_value());
  EXPECT_EQ(dtype::name(dtype::opaque(3)), "opaque(3)");
  static_assert(dtype::full_scale(dtype::u16) == 65535 && dtype::full_scale(dtype::f16) == 1);
  static_assert(dtype::is_integer(dtype::i4) && !dtype::is_integer(dtype::f4e2m1fn) &&
                dtype::full_scale(dtype::u4) == 15);
  static_assert(!dtype::is_integer(dtype::boolean) && dtype::is_real(dtype::f8e5m2) &&
                !dtype::is_real(dtype::c64));
  static_assert(dtype::numpy_kind(dtype::u8) == 'u' && dtype::numpy_kind(dtype::bf16) == 0);
}

TEST(Arguments, APhysicalShapeGoesToALayoutAndBack) {
  const Layout blocked(dtype::f32, "NCHW8c", {1, 20, 4, 5});
  std::vector<int64_t> shape;
  for (const PhysicalAxis& axis : physical_axes(blocked, "NCHW8c")) shape.push_back(axis.size);
  EXPECT_EQ(shape, (std::vector<int64_t>{1, 3, 4, 5, 8}));
  EXPECT_EQ(layout_of_physical_shape(dtype::f32, "NCHW8c", shape).extents(),
            IntList({1, 24, 4, 5}));
  EXPECT_EQ(column_major(blocked, "NCHW8c").offset_bytes({0, 9, 1, 0}), 4 * (1 + 3 + 60));
  EXPECT_TRUE(physical_axes(blocked, "NCHW8c2h").empty());
  EXPECT_TRUE(physical_axes(blocked, "NCHW").empty());
  EXPECT_TRUE(fails_with(column_major(blocked.flip('W'), "NCHW8c").status(), StatusCode::mismatch,
                         "not laid out"));
  EXPECT_TRUE(fails_with(layout_of_physical_shape(dtype::f32, "NCHW", shape).status(),
                         StatusCode::mismatch, "has 4 dimensions"));
}

TEST(Arguments, PhysicalStridesKeepBlocksAndPadding) {
  // Every other block of a buffer, from the last one back. The stride of N is never used.
  const Layout blocked(dtype::u8, "NC2c", {1, 3});
  const Layout strided = with_physical_strides(blocked, "NC2c", {INT64_MIN, -4, 1});
  const std::uint8_t source[] = {1, 2, 3};
  std::vector<std::uint8_t> buffer(6, 9);
  ASSERT_TRUE(convert(view(source, "NC", {1, 3}), view(&buffer[4], strided)).ok());
  EXPECT_EQ(buffer, (std::vector<std::uint8_t>{3, 0, 9, 9, 1, 2}));
  EXPECT_TRUE(fails_with(with_physical_strides(blocked, "NC2c", {4, 2}).status(),
                         StatusCode::mismatch, "there are 2 strides"));
  EXPECT_TRUE(fails_with(with_physical_strides(blocked, "NC2c", {0, INT64_MAX, 1}).status(),
                         StatusCode::overflow, "size overflow"));
}

}  // namespace
}  // namespace restride::test
