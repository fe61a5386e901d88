// Faults that other GPU libraries have had, as far as a simulation can show them.
#include <array>
#include <numeric>

#include "cuda/backend.hpp"
#include "cuda/plan/strategies.hpp"
#include "cuda/queue.hpp"
#include "gpu/fixture.hpp"
#include "gpu/trials.hpp"
#include "support/number_model.hpp"

namespace restride::test {
namespace {

using GpuPitfall = Simulated;

using detail::gpu::address_of;

TEST_F(GpuPitfall, ShapesPastTheLimitsOfAGridsSecondAxis) {
  Tally tally;
  for (const auto& [bytes, extents] : {std::pair{2, Extents{{'N', 1}, {'P', 2'097'121}, {'C', 3}}},
                                       {4, Extents{{'N', 1}, {'P', 1'048'561}, {'C', 4}}},
                                       {1, Extents{{'N', 70'000}, {'P', 5}, {'C', 3}}}}) {
    EXPECT_EQ(differs_from_cpu({bytes, "NPC", extents}, {bytes, "NCP", extents}, {}, tally), "");
  }
}

// Runs only the blocks at the ends of each launch, on a source that is a function of its offsets.
TEST_F(GpuPitfall, IndicesAroundAndPastThirtyTwoBits) {
  if (sizeof(void*) < 8) GTEST_SKIP() << "a 32-bit address space";
  const auto source_byte = [](Address offset) {
    return static_cast<std::uint8_t>(offset * 0x9E3779B97F4A7C15 >> 56);
  };
  for (const auto& [rows, cols] : huge_shapes) {
    gpu().reset();
    const DeviceBuffer src(rows * cols);
    const DeviceBuffer dst(rows * cols);
    const auto height = static_cast<Address>(rows);
    const auto width = static_cast<Address>(cols);
    int64_t wrong = 0;
    Address last = 0;
    executor().blocks_at_each_end = 2;
    executor().source_byte = [&](Address address) {
      return source_byte(address - address_of(src.data()));
    };
    executor().on_written_byte = [&](Address address, std::uint8_t value) {
      const Address offset = address - address_of(dst.data());
      wrong += value != source_byte(offset % height * width + offset / height) ? 1 : 0;
      last = std::max(last, offset);
    };
    ASSERT_TRUE(succeeds(
        permute(src.data(), dst.data(), 1, {rows, cols}, {1, 0}, Device::cuda(), Stream())));
    wait_for_gpu();
    EXPECT_EQ(executor().fault, "") << rows << " x " << cols;
    EXPECT_EQ(wrong, 0) << rows << " x " << cols;
    EXPECT_EQ(last + 1, height * width) << rows << " x " << cols;
  }
}

TEST_F(GpuPitfall, EveryStrategyCanBeCapturedAndReplayed) {
  for (const char* strategy : detail::gpu::strategy_names) {
    gpu().reset();
    const Plan plan = plan_that_uses(strategy, Device::cuda());
    const Plan reference = plan_that_uses(strategy, Device::cpu());
    const DeviceBuffer src(example_bytes);
    const DeviceBuffer dst(example_bytes);
    int stream_object = 0;
    auto* stream = reinterpret_cast<CUstream_st*>(&stream_object);
    gpu().is_capturing = true;
    ASSERT_TRUE(succeeds(plan.run(src.data(), dst.data(), Stream(stream))));
    gpu().is_capturing = false;
    EXPECT_EQ(gpu().launches.at(0).strategy, strategy);

    for (const std::uint64_t seed : {1U, 2U}) {
      const Bytes source = random_values(example_bytes, seed);
      Bytes expected = dst.read();
      ASSERT_TRUE(succeeds(reference.run(source.data(), expected.data())));
      src.write(source.data());
      watch({});
      gpu().replay(stream);
      EXPECT_EQ(watched_fault(example_bytes), "") << strategy;
      EXPECT_EQ(dst.read(), expected) << strategy;
    }
  }
}

TEST_F(GpuPitfall, PackingCanBeCapturedAndReplayed) {
  const Layout batch(dtype::u8, "NHWC", {2, 16, 24, 3});
  const int64_t bytes = batch.size_bytes();
  for (const auto& [format, strategy] :
       {std::pair{PixelFormat::bgr, "images"}, {PixelFormat::rgb, "gather"}}) {
    gpu().reset();
    const auto halves = [&, format = format](const std::uint8_t* data, Device device) {
      return std::array{image(data + bytes / 2, 16, 24, format).on(device),
                        image(data, 16, 24, format).on(device)};
    };
    const DeviceBuffer src(bytes);
    const DeviceBuffer dst(bytes);
    const auto images = halves(src.data(), Device::cuda());
    EXPECT_EQ(device_workspace_bytes(images.data(), 2), 0);
    int stream_object = 0;
    auto* stream = reinterpret_cast<CUstream_st*>(&stream_object);
    gpu().is_capturing = true;
    ASSERT_TRUE(succeeds(
        pack(images.data(), 2, view(dst.data(), batch.on(Device::cuda())), {}, Stream(stream))));
    gpu().is_capturing = false;
    EXPECT_EQ(gpu().launches.at(0).strategy, strategy);

    const Bytes source = random_values(bytes);
    Bytes expected(source.size());
    ASSERT_TRUE(succeeds(
        pack(halves(source.data(), Device::cpu()).data(), 2, view(expected.data(), batch))));
    src.write(source.data());
    watch({});
    gpu().replay(stream);
    EXPECT_EQ(watched_fault(bytes), "") << strategy;
    EXPECT_EQ(dst.read(), expected) << strategy;
  }
}

// The limit that stands for 32-bit indices is lowered, so that a small picture passes it.
TEST_F(GpuPitfall, APictureWithTooManyThreadsIsPackedInParts) {
  const Bytes pixels = random_values(30 * 250 * 3);
  const DeviceBuffer src(pixels);
  const Packing packing{PixelFormat::rgb, Transform::cast(), Placement::centre(), 114};
  const ConstImage on_gpu = image(src.data(), 30, 250, PixelFormat::bgr).on(Device::cuda());
  for (const char* format : {"NCHW", "NHWC", "NCHW4w"}) {
    const Layout batch = Layout(dtype::f32, "NCHW", {1, 3, 37, 300}).as(format);
    Bytes expected(static_cast<std::size_t>(batch.size_bytes()));
    ASSERT_TRUE(succeeds(pack(image(pixels.data(), 30, 250, PixelFormat::bgr),
                              view(expected.data(), batch), packing)));
    gpu().reset();
    const DeviceBuffer dst(batch.size_bytes());
    const detail::gpu::GpuBackend small_launches({nullptr, 200});
    ASSERT_TRUE(
        succeeds(pack(on_gpu, view(dst.data(), batch.on(small_launches.device(0))), packing)));
    EXPECT_GT(gpu().launches.size(), 8U);
    EXPECT_EQ(dst.read(), expected) << format;
    EXPECT_EQ(watched_fault(batch.size_bytes()), "") << format;
  }
}

// The GPU divides small integers by way of a reciprocal. These divisors have the significands that
// such methods get wrong, or lie at and past the ends of the range in which it is used.
TEST_F(GpuPitfall, ExactDivisionOfEverySixteenBitIntegerMatchesTheCpu) {
  std::vector<std::uint16_t> integers(0x10000);
  std::iota(integers.begin(), integers.end(), 0);
  const DeviceBuffer src(integers);
  const DeviceBuffer dst(4 * 0x10000);
  for (const DType type : {dtype::u16, dtype::i16}) {
    const Layout from(type, "W", {0x10000});
    const Layout to = from.as("W", dtype::f32);
    const Units units = type == dtype::u16 ? Units::zero_to_one : Units::pixels;
    for (const double deviation : {0.229, -3.0, 0x1.fffffep0, 0x1.000002p0, 0x1.3e046ep0, 0x1.7p-30,
                                   0x1.7p29, 0x1.7p-120, 0x1.7p125}) {
      for (const double mean : {0.0, 0.485, 0x1.1p-30}) {
        const Transform exact = Transform::normalise(mean, deviation, units).exact();
        Bytes expected(static_cast<std::size_t>(to.size_bytes()));
        ASSERT_TRUE(succeeds(make_plan(from, to, exact).run(integers.data(), expected.data())));
        watch({});
        ASSERT_TRUE(succeeds(make_plan(from.on(Device::cuda()), to.on(Device::cuda()), exact)
                                 .run(src.data(), dst.data())));
        EXPECT_TRUE(dst.read() == expected) << mean << ", " << deviation;
      }
    }
  }
}

TEST_F(GpuPitfall, ATinyTensorIsOneLaunch) {
  Tally tally;
  const Extents extents{{'A', 2}, {'B', 2}, {'C', 2}};
  EXPECT_EQ(differs_from_cpu({8, "ABC", extents}, {8, "CBA", extents}, {}, tally), "");
  EXPECT_EQ(gpu().launches.size(), 1U);
  EXPECT_EQ(tally["rows"], 1);
}

TEST_F(GpuPitfall, EmptyTensorsNeedNoPointersAndNoLaunch) {
  const Layout empty = Layout(dtype::f32, "NCHW", {4, 0, 0, 0}).on(Device::cuda());
  EXPECT_TRUE(succeeds(make_plan(empty, empty.as("NCHW8c")).run(nullptr, nullptr)));
  EXPECT_TRUE(succeeds(make_plan(empty.on(Device::cpu()), empty.as("NHWC")).run(nullptr, nullptr)));
  EXPECT_TRUE(gpu().streams.empty());
}

// Floats of every exponent, NaNs among them, on and beside the ties of f16 and bf16.
TEST_F(GpuPitfall, NansAndRoundingBoundariesMatchTheCpu) {
  std::vector<std::uint32_t> floats;
  for (std::uint32_t high = 0; high < 0x10000; ++high)
    floats.push_back(high << 16 | (high % 7 < 3 ? 0x7FFF + high % 7 : 0xFFF + high % 7 - 3));
  floats.insert(floats.end(), {0x7F800001, 0x4F000000, 0x3F7FF972, 0});
  const auto count = static_cast<int64_t>(floats.size());
  const DeviceBuffer src(floats);
  for (const DType type :
       {dtype::f16, dtype::bf16, dtype::i32, dtype::u8, dtype::i16, dtype::i64}) {
    const Layout from(dtype::f32, "W", {count});
    Bytes expected(static_cast<std::size_t>(count * type.bytes));
    const DeviceBuffer dst(expected);
    ASSERT_TRUE(succeeds(convert(view(floats.data(), from),
                                 view(expected.data(), from.as("W", type)), Transform::cast())));
    ASSERT_TRUE(succeeds(convert(view(src.data(), from.on(Device::cuda())),
                                 view(dst.data(), from.as("W", type).on(Device::cuda())),
                                 Transform::cast())));
    const Bytes actual = dst.read();
    for (int64_t offset = 0; offset < count * type.bytes; offset += type.bytes) {
      ASSERT_TRUE(same_number(type, expected.data() + offset, actual.data() + offset))
          << detail::text_of(type).chars << " at " << offset;
    }
  }
}

}  // namespace
}  // namespace restride::test
