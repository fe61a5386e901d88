// 4-bit elements, block scales and lists of buffers, through the C API.
#include "support/c_api.hpp"

namespace restride::test {
namespace {

using CWeights = CApiTest<testing::Test>;

TEST_F(CWeights, BlocksAreDequantisedAndQuantisedAgain) {
  const Bytes packed{0x21, 0x43, 0x65, 0x87};
  const float scales[] = {1, 2, 3, 4};
  const Bytes zero_points{0x10, 0x32};
  const restride_layout from = c_layout(RESTRIDE_U4, "KN", {4, 2});
  const restride_layout to = c_layout(RESTRIDE_F32, "NK", {2, 4});
  const restride_layout scales_layout = c_layout(RESTRIDE_F32, "KN", {2, 2});
  const restride_layout zero_points_layout = c_layout(RESTRIDE_U4, "KN", {2, 2});
  restride_block_scales blocks{
      2, scales, &scales_layout, zero_points.data(), &zero_points_layout, nullptr};
  restride_transform transform{};
  transform.kind = RESTRIDE_DEQUANTISE + RESTRIDE_BY_BLOCKS;
  transform.axis = 'K';
  transform.reserved = &blocks;
  restride_options options{};
  options.transform = &transform;
  std::vector<float> numbers(8);
  const auto dequantise = [&] {
    return restride_convert(packed.data(), &from, numbers.data(), &to, &options, &error);
  };
  ASSERT_TRUE(is_ok(dequantise()));
  EXPECT_EQ(numbers, (std::vector<float>{1, 3, 9, 15, 2, 6, 12, 20}));

  transform.kind = RESTRIDE_QUANTISE + RESTRIDE_BY_BLOCKS;
  Bytes again(4);
  ASSERT_TRUE(is_ok(
      restride_plan_run(create(to, from, &options).get(), numbers.data(), again.data(), &error)));
  EXPECT_EQ(again, packed);

  transform.kind = RESTRIDE_AFFINE + RESTRIDE_BY_BLOCKS;
  EXPECT_TRUE(fails(dequantise(), RESTRIDE_INVALID_ARGUMENT, "is for quantising"));
  transform.kind = RESTRIDE_DEQUANTISE + RESTRIDE_BY_BLOCKS;
  blocks.zero_points_layout = nullptr;
  EXPECT_TRUE(fails(dequantise(), RESTRIDE_INVALID_ARGUMENT, "zero points: the layout is null"));
  transform.reserved = nullptr;
  EXPECT_TRUE(fails(dequantise(), RESTRIDE_INVALID_ARGUMENT, "restride_block_scales is null"));
}

TEST_F(CWeights, APlanRunsOnManyBuffers) {
  const Bytes pages{0x21, 0x43, 0x65, 0x87};
  Bytes gathered(4);
  const CPlan plan =
      create(c_layout(RESTRIDE_I4, "KN", {2, 2}), c_layout(RESTRIDE_I4, "NK", {2, 2}));
  const void* const sources[] = {&pages[2], pages.data()};
  void* const destinations[] = {gathered.data(), &gathered[2]};
  ASSERT_TRUE(is_ok(restride_plan_run_many(plan.get(), sources, destinations, 2, nullptr, &error)));
  EXPECT_EQ(gathered, (Bytes{0x75, 0x86, 0x31, 0x42}));
  EXPECT_TRUE(fails(restride_plan_run_many(nullptr, sources, destinations, 2, nullptr, &error),
                    RESTRIDE_INVALID_ARGUMENT, "plan is null"));
}

}  // namespace
}  // namespace restride::test
