// One-shot calls lower for themselves, part by part, and must give what a plan's stored steps do.
// Plans are checked against the oracle elsewhere.
#include "support/check.hpp"
#include "support/number_model.hpp"
#include "support/random_tensor.hpp"

namespace restride::test {
namespace {

RESTRIDE_ON_EVERY_TIER(OneShotCalls);

TEST_P(OneShotCalls, MatchPlansOnAnyNumberOfThreads) {
  int shared_out = 0;
  for (int seed = 0; seed < std::max(rounds(500), 60); ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    const DType from_type = random.pick({dtype::u8, dtype::i16, dtype::i32, dtype::i64});
    const DType to_type =
        random.one_in(2) ? from_type : random.pick({dtype::i8, dtype::f16, dtype::f32, dtype::f64});
    const Extents extents =
        random_extents(random, random.between(1, 4), random.pick<int64_t>({200, 200, 150'000}));
    const Features features{random.one_in(2), random.one_in(2)};
    TensorModel from =
        random_tensor(random, extents, from_type.bytes, features, random.one_in(2), true);
    TensorModel to = random_tensor(random, extents, to_type.bytes, features, false, false);
    detail::Access::state(from.layout).geometry.dtype = from_type;
    detail::Access::state(to.layout).geometry.dtype = to_type;
    const auto scales = random_values<std::int8_t>(extents.at('A'));
    const Transform transform =
        random.one_in(2) ? Transform::cast() : Transform::affine(3, scales, 'A');

    const auto [src_origin, src_end] = from.span();
    const auto [dst_origin, dst_end] = to.span();
    const GuardedBuffer src(src_end - src_origin, GuardedBuffer::at_end, random);
    Bytes expected = random_values(dst_end - dst_origin);
    Bytes actual = expected;
    ASSERT_TRUE(succeeds(make_plan(from.layout, to.layout, transform, options())
                             .run(src.data() - src_origin, expected.data() - dst_origin)));
    const auto backwards =
        executor(static_cast<int>(random.between(1, 9)), [&](int parts, Task task) {
          ++shared_out;
          while (parts-- > 0) task(parts);
        });
    ASSERT_TRUE(succeeds(convert(view(src.data() - src_origin, from.layout),
                                 view(actual.data() - dst_origin, to.layout), transform, backwards,
                                 options())));
    ASSERT_TRUE(actual == expected)
        << "seed " << seed << ": " << from.history << " -> " << to.history;
  }
  EXPECT_GT(shared_out, 0);
}

TEST_P(OneShotCalls, ChannelsMayShareTheirStrideWithAnotherAxis) {
  const auto values = random_values<std::int16_t>(1100);
  const auto scales = random_values<std::int8_t>(32);
  for (const int stride : {0, 1}) {
    for (const char* format : {"CW", "WC"}) {
      const Layout windows = Layout(dtype::i16, "CW", {32, 1000}).with_strides({stride, stride});
      const Layout to = windows.as(format, dtype::i8);
      std::vector<std::int8_t> result(32'000);
      ASSERT_TRUE(succeeds(convert(view(values.data(), windows), view(result.data(), to),
                                   Transform::affine(0, scales), options())));
      for (std::size_t i = 0; i < result.size(); ++i) {
        const std::size_t c = format[0] == 'C' ? i / 1000 : i % 32;
        const std::size_t w = format[0] == 'C' ? i % 1000 : i / 32;
        ASSERT_EQ(result[i], std::clamp(values[stride == 0 ? 0 : c + w] * scales[c], -128, 127))
            << format << " " << i;
      }
    }
  }
}

// These skip floating point, so each end of each range is compared with the oracle.
TEST_P(OneShotCalls, AddingAWholeNumberBetweenIntegersSaturates) {
  for (const DType from : {dtype::u8, dtype::i8, dtype::u16, dtype::i16}) {
    Bytes src = random_values(from.bytes * 300);
    encode(from, -1e9, src.data());
    encode(from, 1e9, src.data() + from.bytes);
    for (const DType to : real_dtypes) {
      for (const int offset : {128, -128, 1, 40'000, -70'000}) {
        if (!is_whole(to)) continue;
        Bytes actual(static_cast<std::size_t>(300 * to.bytes));
        Bytes expected = actual;
        ASSERT_TRUE(succeeds(convert(view(src.data(), from, "W", {300}),
                                     view(actual.data(), to, "W", {300}),
                                     Transform::affine(offset, 1), options())));
        for (int i = 0; i < 300; ++i)
          encode(to, decode(from, src.data() + i * from.bytes) - offset,
                 expected.data() + i * to.bytes);
        ASSERT_EQ(actual, expected)
            << dtype::name(from) << " minus " << offset << " to " << dtype::name(to);
      }
    }
  }
}

TEST_P(OneShotCalls, AMirrorIsTheSameElementsInTheOtherOrder) {
  for (const DType from : real_dtypes) {
    for (const DType to : {dtype::f32, dtype::i16}) {
      const Layout rows(from, "HW", {2, 333});
      Bytes src(static_cast<std::size_t>(rows.size_bytes()));
      for (int i = 0; i < 666; ++i) encode(from, i % 251 - 100, src.data() + i * from.bytes);
      Bytes actual(static_cast<std::size_t>(666 * to.bytes));
      Bytes expected = actual;
      ASSERT_TRUE(
          succeeds(convert(view(src.data(), rows.flip('W')), view(actual.data(), rows.as("HW", to)),
                           Transform::affine(1, 2), options())));
      for (int i = 0; i < 666; ++i)
        encode(to,
               (decode(from, src.data() + (i / 333 * 333 + 332 - i % 333) * from.bytes) - 1) * 2,
               expected.data() + i * to.bytes);
      ASSERT_EQ(actual, expected) << dtype::name(from) << " to " << dtype::name(to);
    }
  }
}

}  // namespace
}  // namespace restride::test
