// Transforms between random layouts against the oracle, and their errors.
#include "support/check.hpp"
#include "support/number_model.hpp"
#include "support/random_tensor.hpp"

namespace restride::test {
namespace {

// Gives a model's layout a real dtype of the same size.
Layout typed(Layout layout, DType type) {
  detail::Access::state(layout).geometry.dtype = type;
  return layout;
}

TensorModel channel_of(TensorModel tensor, int64_t channel) {
  return tensor.crop('A', channel, channel + 1);
}

// Axis A is the channel axis.
testing::AssertionResult transforms_randomly(Random& random, Options options) {
  const DType from_type = real_dtypes[random.index(random.one_in(5) ? real_dtypes.size() : 8)];
  const DType to_type = real_dtypes[random.index(random.one_in(5) ? real_dtypes.size() : 8)];
  Extents extents =
      random_extents(random, random.between(1, 4), random.pick<int64_t>({500, 4'000, 25'000}));
  const Features features{random.one_in(2), random.one_in(2)};
  const bool mapped = random.one_in(3);
  if (mapped) extents['A'] = random.between(1, 6);
  const int64_t src_channels = extents['A'];
  const TensorModel from =
      random_tensor(random, extents, from_type.bytes, features, random.one_in(2), true);
  if (mapped) extents['A'] = random.between(1, 5);
  const TensorModel to = random_tensor(random, extents, to_type.bytes, features, false, false);

  Offsets sources;
  std::vector<float> offsets;
  std::vector<float> scales;
  const bool per_channel = random.one_in(2);
  for (int64_t c = 0; c < extents['A']; ++c) {
    sources.push_back(mapped ? random.between(-1, src_channels - 1) : c);
    if (c > 0 && !per_channel) continue;
    offsets.push_back(static_cast<float>(random.between(-300, 300)) / 7);
    scales.push_back(static_cast<float>(random.between(-20, 20)) / 9);
  }
  const Transform affine = Transform::affine(offsets, scales, 'A');
  if (random.one_in(3)) options.padding = Padding::keep();
  const Plan plan = make_plan(typed(from.layout, from_type), typed(to.layout, to_type),
                              mapped ? affine.channels(sources, 77) : affine, options);

  const auto [src_origin, src_end] = from.span();
  const auto [dst_origin, dst_end] = to.span();
  const GuardedBuffer src(src_end - src_origin, random.pick<int64_t>({GuardedBuffer::at_end, 0, 3}),
                          random);
  const GuardedBuffer dst(dst_end - dst_origin, random.pick<int64_t>({GuardedBuffer::at_end, 0, 5}),
                          random);
  src.forbid_writes();
  Bytes expected = dst.pages();
  const int parts = random.pick({1, 1, 3});
  for (int part = 0; part < parts; ++part) {
    const Status status =
        plan.run_part(src.data() - src_origin, dst.data() - dst_origin, part, parts);
    if (!status.ok()) return succeeds(status);
  }

  std::uint8_t* wanted = expected.data() + dst.offset() - dst_origin;
  const auto element_bytes = static_cast<std::size_t>(to_type.bytes);
  if (detail::Access::state(options.padding).is_written) {
    for_each_slot(to, [&](int64_t offset) { std::memset(wanted + offset, 0, element_bytes); });
  }
  const auto is_wide = [](DType type) {
    return type.bytes == 8 || type == dtype::u32 || type == dtype::boolean;
  };
  const bool in_f64 =
      is_wide(from_type) || is_wide(to_type) || (from_type == dtype::i32 && to_type == dtype::i32);
  const std::uint8_t* source = src.data() - src_origin;
  const std::uint8_t* result = dst.data() - dst_origin;
  for (std::size_t c = 0; c < sources.size(); ++c) {
    const float offset = offsets[per_channel ? c : 0];
    const float scale = scales[per_channel ? c : 0];
    for_each_element(channel_of(from, std::max<int64_t>(sources[c], 0)),
                     channel_of(to, static_cast<int64_t>(c)), [&](int64_t at, int64_t to_at) {
                       const Real x = decode(from_type, source + at);
                       const Real y = in_f64 ? Real((static_cast<double>(x) - offset) * scale)
                                             : Real((static_cast<float>(x) - offset) * scale);
                       encode(to_type, sources[c] < 0 ? 77 : y, wanted + to_at);
                       if (same_number(to_type, wanted + to_at, result + to_at))
                         std::memcpy(wanted + to_at, result + to_at, element_bytes);
                     });
  }
  if (dst.pages() == expected) return testing::AssertionSuccess();
  return testing::AssertionFailure() << from.history << " -> " << to.history << "\n"
                                     << plan.describe();
}

RESTRIDE_ON_EVERY_TIER(Transforms);

TEST_P(Transforms, RandomLayoutsDtypesConstantsAndChannelMaps) {
  for (int seed = 0; seed < rounds(1200); ++seed) {
    Random random(static_cast<std::uint64_t>(seed));
    Options chosen = options();
    if (seed % 3 == 0) chosen.stores = Stores::streaming;
    ASSERT_TRUE(transforms_randomly(random, chosen)) << "seed " << seed;
  }
}

TEST_P(Transforms, ConstantsFollowTheModelsChannelsInEveryImage) {
  const Bytes bgr{1, 2, 3, 4, 5, 6};
  std::vector<float> rgb(6);
  const Values deviation{1, 0.1, 0.01};
  const View tensor = view(rgb.data(), "NCHW", {2, 3, 1, 1});
  const Transform forward = Transform::normalise(0, deviation, Units::pixels)
                                .channels(PixelFormat::bgr, PixelFormat::rgb);
  ASSERT_TRUE(
      succeeds(convert(view(bgr.data(), "NHWC", {2, 1, 1, 3}), tensor, forward, options())));
  EXPECT_EQ(rgb, (std::vector<float>{3, 20, 100, 6, 50, 400}));

  Bytes back(8);
  const Transform backward = Transform::denormalise(0, deviation, Units::pixels)
                                 .channels(PixelFormat::rgb, PixelFormat::bgra);
  ASSERT_TRUE(
      succeeds(convert(tensor, view(back.data(), "NHWC", {2, 1, 1, 4}), backward, options())));
  EXPECT_EQ(back, (Bytes{1, 2, 3, 255, 4, 5, 6, 255}));
}

TEST_P(Transforms, OneConstantServesAllChannelsAndOneChannelIsNoSpecialCase) {
  const Bytes src{1, 2, 3, 4, 5, 6};
  std::vector<float> dst(6);
  for (const int channels : {1, 3}) {
    const Layout from(dtype::u8, "WC", {6 / channels, channels});
    ASSERT_TRUE(
        succeeds(convert(view(src.data(), from), view(dst.data(), from.as("WC", dtype::f32)),
                         Transform::affine(1, 2), options())));
    EXPECT_EQ(dst, (std::vector<float>{0, 2, 4, 6, 8, 10}));
  }
}

TEST_P(Transforms, DirtyPaddingNeverReachesTheDestination) {
  std::vector<float> src(16, NAN);
  std::vector<float> dst(32, -1);
  std::vector<float> expected(32, 0);
  for (std::size_t i = 0; i < 10; ++i) {
    src[i / 5 * 8 + i % 5] = 3;
    expected[i / 5 * 16 + i % 5] = 4;
  }
  ASSERT_TRUE(succeeds(convert(view(src.data(), "CW8c", {5, 2}), view(dst.data(), "CW16c", {5, 2}),
                               Transform::affine(1, 2), options())));
  EXPECT_EQ(dst, expected);
}

TEST(Transform, MistakesAreNamed) {
  const Layout image(dtype::u8, "HWC", {4, 5, 3});
  const auto status_of = [&](const Transform& transform, DType to = dtype::f32) {
    return make_plan(image, image.as("CHW", to), transform).status();
  };
  const auto invalid = StatusCode::invalid_argument;
  EXPECT_TRUE(fails_with(status_of(Transform::affine({1, 2}, 1)), StatusCode::mismatch,
                         "the offset has 2 values, but axis C has 3 channels"));
  EXPECT_TRUE(fails_with(status_of(Transform::affine(0, {1, NAN, 1})), invalid,
                         "value 1 of the scale is not finite"));
  EXPECT_TRUE(fails_with(status_of(Transform::normalise(0, 0, Units::pixels)), invalid,
                         "standard deviation is not finite and nonzero"));
  EXPECT_TRUE(fails_with(status_of(Transform::normalise(123.675, 58, Units::zero_to_one)), invalid,
                         "as Units::zero_to_one says"));
  EXPECT_TRUE(fails_with(status_of(Transform::quantise(1)), StatusCode::mismatch,
                         "integer destination, not f32"));
  EXPECT_TRUE(fails_with(status_of(Transform::quantise(1, 128), dtype::i8), invalid, "zero point"));
  EXPECT_TRUE(fails_with(status_of(Transform::quantise(1, 0.5), dtype::i8), invalid, "zero point"));
  EXPECT_TRUE(fails_with(status_of(Transform::cast(), dtype::c64), StatusCode::unsupported,
                         "real numbers, not c64"));
  EXPECT_TRUE(fails_with(status_of(Transform::cast().channels({0, 1, 3})), StatusCode::mismatch,
                         "asks for channel 3, source has 3"));
  EXPECT_TRUE(fails_with(status_of(Transform::cast().channels({0})), StatusCode::mismatch,
                         "gives 1 channels, destination has 3"));
  EXPECT_TRUE(fails_with(status_of(Transform::cast().channels(PixelFormat::rgba, PixelFormat::rgb)),
                         StatusCode::mismatch, "has 4 channels, the source has 3"));
  EXPECT_TRUE(fails_with(status_of(Transform::cast().channels(PixelFormat::rgb, PixelFormat::grey)),
                         StatusCode::unsupported, "mixes channels"));
  EXPECT_TRUE(fails_with(make_plan(image, image.as("CHW", dtype::f32)).status(),
                         StatusCode::mismatch, "a cast needs a Transform"));

  const Layout weights(dtype::f32, "OI", {40, 2});
  const Transform dangling = Transform::quantise(std::vector<float>(40, 1), 0, 'O');
  EXPECT_TRUE(fails_with(make_plan(weights, weights.as("IO", dtype::i8), dangling).status(),
                         invalid, "the scale is a temporary"));
}

TEST(Transform, OverlapIsRefusedAndEmptyTensorsPass) {
  std::vector<float> buffer(8, 1);
  EXPECT_EQ(convert(view(buffer.data(), "W", {8}), view(buffer.data() + 7, dtype::u8, "W", {8}),
                    Transform::cast())
                .code(),
            StatusCode::overlap);
  const Layout empty(dtype::u8, "CW", {3, 0});
  EXPECT_TRUE(succeeds(
      make_plan(empty, empty.as("WC4c", dtype::f16), Transform::cast()).run(nullptr, nullptr)));
}

}  // namespace
}  // namespace restride::test
