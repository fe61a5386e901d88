// 4-bit elements and block scales.
#include "support/weights.hpp"

#include <array>
#include <restride/detail/cpu/families.hpp>

#include "support/check.hpp"

namespace restride::test {
namespace {

// A machine on which even small tensors are prefetched.
class TinyCaches final : public detail::MeasuredChoices {
 public:
  TinyCaches() { machine_.l1_bytes = machine_.own_cache_bytes = 4096; }
  const detail::Choice* find(std::uint64_t /*key*/) const override { return nullptr; }
  const detail::MachineProfile* profile() const override { return &machine_; }

 private:
  detail::MachineProfile machine_ = detail::built_in_profile();
};

// A tensor's bytes, right before a guard page.
struct Guarded : GuardedBuffer {
  Guarded(const Bytes& bytes, Random& random)
      : GuardedBuffer(static_cast<int64_t>(bytes.size()), random.one_in(2) ? at_end : 0, random) {
    std::copy(bytes.begin(), bytes.end(), data());
  }
};

// Returns false if the library rightly refuses it.
bool expect_as_oracle(const WeightCase& drawn, Options options, Random& random) {
  const Guarded src(drawn.src.bytes, random);
  const Guarded dst(drawn.dst.bytes, random);
  const Guarded scales(drawn.scales ? drawn.scales->bytes : Bytes(), random);
  const Guarded zero_points(drawn.zero_points ? drawn.zero_points->bytes : Bytes(), random);
  options.stores = random.pick({Stores::automatic, Stores::streaming});
  const TinyCaches tiny_caches;
  options.tuning = random.one_in(2) ? &tiny_caches : nullptr;
  const Plan plan = drawn.plan(Device::cpu(), options, scales.data(), zero_points.data());
  if (!plan.ok() && !drawn.must_be_accepted()) {
    EXPECT_TRUE(fails_with(plan.status(), StatusCode::unsupported, "middle of a byte"));
    return false;
  }
  // Backwards, so that a part which wrote too far would spoil an element.
  const int parts = random.pick({1, 1, 3});
  for (int part = parts - 1; part >= 0; --part)
    EXPECT_TRUE(succeeds(
        plan.run_part(drawn.src.pointer(src.data()), drawn.dst.pointer(dst.data()), part, parts)));
  EXPECT_EQ(drawn.fault_of({dst.data(), dst.data() + drawn.dst.bytes.size()}), "");
  return true;
}

RESTRIDE_ON_EVERY_TIER(Weights);

// Each tier draws its own cases.
Random random_for(int seed, Tier tier) {
  return Random(static_cast<std::uint64_t>(seed * 8 + static_cast<int>(tier)));
}

TEST_P(Weights, RandomConversionsMatchTheOracle) {
  int accepted = 0;
  for (int seed = 0; seed < rounds(600) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random = random_for(seed, GetParam());
    accepted += expect_as_oracle(random_weight_case(random), options(), random) ? 1 : 0;
  }
  EXPECT_GE(accepted, rounds(600) * 2 / 3);
}

TEST_P(Weights, SoDoMatricesAtRoundPitches) {
  using Kind = WeightCase::Kind;
  for (int seed = 0; seed < rounds(60) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random = random_for(seed, GetParam());
    const DType narrow = random.pick({dtype::u4, dtype::i4, dtype::u8, dtype::i8});
    const DType wide = random.pick({dtype::f32, dtype::f32, dtype::f16, dtype::bf16});
    const WeightCase drawn =
        seed % 4 == 0   ? usual_weight_case(random, Kind::move, dtype::u4, dtype::u4, 4096)
        : seed % 4 == 1 ? usual_weight_case(random, Kind::quantise, wide, narrow, 4096)
                        : usual_weight_case(random, Kind::dequantise, narrow, wide, 4096);
    EXPECT_TRUE(expect_as_oracle(drawn, options(), random));
  }
}

TEST(FourBits, LayoutsCountHalvesOfBytes) {
  constexpr Layout dense(dtype::u4, "KN", {3, 5});
  static_assert(dense.size_bytes() == 8 && dense.stride('K') == 5 &&
                dense.offset_bytes({1, 2}) == 3);
  constexpr Layout padded = dense.as(Format("KN").pad('N', 2));
  static_assert(padded.size_bytes() == 9 && padded.byte_stride('K') == 3 &&
                padded.byte_stride('N') == 0);
  static_assert(dense.as(Format("KN").pitch('K', 16)).size_bytes() == 48);
  static_assert(dense.as(Format("KN").align('K', 4)).stride('K') == 8);
  static_assert(dtype::bits(dtype::f4e2m1fn) == 4 && dtype::bits(dtype::f16) == 16);
  EXPECT_TRUE(fails_with(dense.as(Format("KN").pitch('K', 2)).status(),
                         StatusCode::invalid_argument, "one step holds 3"));
  EXPECT_TRUE(fails_with(dense.with_byte_strides({3, 1}).status(), StatusCode::unsupported,
                         "with_strides()"));
}

TEST(FourBits, TheLowHalfComesFirst) {
  const std::array<std::int8_t, 5> numbers{1, -2, 100, -100, 3};
  std::array<std::uint8_t, 3> packed{0xAA, 0xAA, 0xAA};
  ASSERT_TRUE(succeeds(convert(view(numbers.data(), "N", {5}),
                               view(packed.data(), dtype::i4, "N", {5}), Transform::cast())));
  EXPECT_EQ(packed, (std::array<std::uint8_t, 3>{0xE1, 0x87, 0x03}));
}

TEST(FourBits, OddRowsNeedPaddingInADestination) {
  const std::array<std::uint8_t, 3> flat{0x21, 0x43, 0x65};  // 3 x 2
  std::array<std::uint8_t, 4> turned{};
  const ConstView src = view(flat.data(), dtype::u4, "KN", {3, 2});
  EXPECT_TRUE(fails_with(convert(src, view(turned.data(), src.layout().as("NK"))),
                         StatusCode::unsupported, "Format::pad(axis, 2)"));
  Options options;
  options.padding = Padding::value(8);
  ASSERT_TRUE(succeeds(
      convert(src, view(turned.data(), src.layout().as(Format("NK").pad('K', 2))), options)));
  EXPECT_EQ(turned, (std::array<std::uint8_t, 4>{0x31, 0x85, 0x42, 0x86}));
}

TEST(FourBits, PatternsApply) {
  const std::array<std::uint8_t, 2> square{0x21, 0x43};
  std::array<std::uint8_t, 2> turned{};
  ASSERT_TRUE(
      succeeds(rearrange(view(square.data(), dtype::u4, "A", {4}),
                         view(turned.data(), dtype::u4, "A", {4}), "(k n) -> (n k)", {{"k", 2}})));
  EXPECT_EQ(turned, (std::array<std::uint8_t, 2>{0x31, 0x42}));
}

TEST(BlockScales, MistakesAreNamed) {
  std::array<float, 128> memory{};
  const Layout packed(dtype::u4, "KN", {64, 2});
  const Layout floats = packed.as("KN", dtype::f32);
  const auto scales_of = [&](DType type, const Format& format, const IntList& extents) {
    return view(memory.data(), type, format, extents);
  };
  const BlockScales scales(scales_of(dtype::f32, "KN", {2, 2}), 'K', 32);
  const auto refuses = [&](const Transform& transform, const Layout& to, const char* words) {
    const Status status = make_plan(packed, to, transform).status();
    EXPECT_NE(std::string(status.message()).find(words), std::string::npos) << status.message();
  };
  const auto dequantise = [](const auto& view, char axis, int64_t block) {
    return Transform::dequantise(BlockScales(view, axis, block));
  };
  refuses(dequantise(scales_of(dtype::f32, "KN", {2, 2}), 'K', 16), floats,
          "the scales have 2, but 64 in blocks of 16 needs 4");
  refuses(dequantise(scales_of(dtype::f32, "KN", {1, 2}), 'K', 32), floats, "needs 2");
  refuses(dequantise(scales_of(dtype::f32, "KM", {2, 2}), 'K', 32), floats, "axis M");
  refuses(dequantise(scales_of(dtype::f32, "KN", {2, 2}), 'C', 32), floats, "along axis C");
  refuses(dequantise(scales_of(dtype::f32, "KN", {2, 2}), 'K', 0), floats, "block is 0");
  refuses(dequantise(scales_of(dtype::u8, "KN", {2, 2}), 'K', 32), floats, "not u8");
  refuses(dequantise(scales_of(dtype::f32, "KN2k", {4, 2}), 'K', 16), floats, "is blocked");
  refuses(dequantise(scales_of(dtype::f32, "K", {2, 2}), 'K', 32), floats, "has failed");
  refuses(dequantise(ConstView(nullptr, dtype::f32, "K", {2}), 'K', 32), floats, "is null");
  refuses(Transform::dequantise(scales).then(Transform::cast()), floats, "chain");
  refuses(Transform::dequantise(scales), packed.as("KN", dtype::f64), "computed in f32");
  refuses(Transform::quantise(scales.with_zero_point(16)), packed, "zero point");
  refuses(Transform::quantise(scales.with_zero_points(scales_of(dtype::f16, "K", {2}))), packed,
          "zero points of f16");
  refuses(Transform::normalise(0, 1, Units::pixels), floats, "one cast, affine");
}

TEST(BlockScales, TheDestinationMayNotOverlapThem) {
  std::array<float, 128> memory{};
  const Layout packed(dtype::u4, "KN", {64, 2});
  const BlockScales scales(view(memory.data(), "KN", {2, 2}), 'K', 32);
  const Plan plan = make_plan(packed, packed.as("KN", dtype::f32), Transform::dequantise(scales));
  const std::array<std::uint8_t, 64> source{};
  EXPECT_TRUE(fails_with(plan.run(source.data(), memory.data()), StatusCode::overlap,
                         "overlaps the scales"));
}

TEST(Weights, OverlapCountsTwoElementsInAByte) {
  std::array<float, 32> memory{};
  const Layout packed(dtype::u4, "KN", {64, 2});
  const Plan plan = make_plan(packed, packed.as("NK"));
  EXPECT_TRUE(fails_with(plan.run(memory.data(), &memory[15]), StatusCode::overlap, "overlap"));
  EXPECT_TRUE(succeeds(plan.run(memory.data(), &memory[16])));
}

TEST(Weights, AnOddRunLeavesItsNeighbourAlone) {
  const Bytes ones(2, 0x11);
  const auto written = [&](const Layout& to) {
    Bytes bytes(12, 0xEE);
    const Status status =
        make_plan(Layout(dtype::u4, "KN", {1, 3}), to).run(ones.data(), bytes.data());
    EXPECT_TRUE(status.ok() || status.code() == StatusCode::unsupported) << status.message();
    return bytes;
  };
  EXPECT_EQ(written(Layout(dtype::u4, "KN", {1, 3}))[1], 0x01);
  EXPECT_EQ(written(Layout(dtype::u4, "KN", {1, 3}).with_strides({4, 1}))[1], 0xE1);
  EXPECT_EQ(written(Layout(dtype::u4, "KN", {2, 3}).with_strides({4, 1}).crop('K', 1, 2))[3], 0xE1);
  EXPECT_EQ(
      written(Layout(dtype::u4, "KN", {4, 5}).as("NK3n").crop('K', 0, 1).crop('N', 2, 5))[1] >> 4,
      0xE);
}

TEST(Weights, ABlockOf32BytesHas64Elements) {
  EXPECT_EQ(Layout(dtype::i4, "NC1HWC0", {1, 1, 1, 1}).size_bytes(), 32);
}

}  // namespace
}  // namespace restride::test
