// Chains of transforms, 8-bit floats, plans that own their constants, many buffers, and tuning.
#include <memory>
#include <restride/owning_plan.hpp>
#include <restride/restride.hpp>
#include <restride/tuning.hpp>
#include <string>
#include <type_traits>
#include <utility>

#include "support.hpp"

namespace {

using namespace restride;

const Floats source{1, 2, 3, 4, 5, 6};
const Floats turned{1, 4, 2, 5, 3, 6};
const Layout from(dtype::f32, "HW", {2, 3});
const Layout to = from.as("WH");
const ConstView src = view(source.data(), from);
const Options options{Padding::zero(), Stores::cached, Tier::best, nullptr};

template <class From, class To>
bool transforms(const From& given, const Transform& transform, const To& expected) {
  return gives(expected, [&](auto* dst) {
    return convert(view(given.data(), "C", {given.size()}), view(dst, "C", {expected.size()}),
                   transform);
  });
}

void check_american_spellings() {
  const Bytes pixel{0, 51, 255};
  const Floats normal{-0.5, 25, 127};
  EXPECT(transforms(pixel, Transform::normalize(1, 2, Units::pixels), normal));
  EXPECT(transforms(pixel, Transform::normalize(1, 2, Units::pixels, 'C'), normal));
  EXPECT(transforms(normal, Transform::denormalize(1, 2, Units::pixels), pixel));
  EXPECT(transforms(normal, Transform::denormalize(1, 2, Units::pixels, 'C'), pixel));
  EXPECT(transforms(Floats{-1, 102, 999}, Transform::quantize(2), pixel));
  EXPECT(transforms(Floats{-9, 100, 999}, Transform::quantize(2, 1, 'C'), pixel));
  EXPECT(transforms(pixel, Transform::dequantize(2), Floats{0, 102, 510}));
  EXPECT(transforms(pixel, Transform::dequantize(2, 1, 'C'), Floats{-2, 100, 508}));
}

void check_chains_and_lists() {
  const Transform chain =
      Transform::dequantise(2).then(Transform::affine(2, {1, 2})).then(Transform::quantise(4, 1));
  EXPECT(transforms(Bytes{3, 10}, chain, Bytes{2, 10}));
  EXPECT(transforms(Bytes{3, 10}, chain.exact(), Bytes{2, 10}));
  // A list that is too long to be copied may be a temporary of the call's own statement.
  EXPECT(transforms(Bytes(20, 3), Transform::affine(1, Floats(20, 4)), Floats(20, 8)));
}

void check_8_bit_floats() {
  const Floats numbers{1, 1e6F};
  const auto cast = [&](std::uint8_t* dst, DType type, const Transform& transform) {
    return convert(view(numbers.data(), "W", {2}), view(dst, type, "W", {2}), transform);
  };
  EXPECT_GIVES((Bytes{0x38, 0x7E}), cast(dst, dtype::f8e4m3fn, Transform::cast()));
  EXPECT_GIVES((Bytes{0x3C, 0x7B}), cast(dst, dtype::f8e5m2, Transform::cast().saturate(true)));
  EXPECT_GIVES((Bytes{0x3C, 0x7C}), cast(dst, dtype::f8e5m2, Transform::cast().saturate(false)));
  EXPECT(transforms(std::vector<Float8E4M3FN>{{0x7E}}, Transform::cast(), Floats{448}));
  EXPECT(transforms(std::vector<Float8E5M2>{{0x7B}}, Transform::cast(), Floats{57344}));
}

void check_one_shot_calls() {
  const Layout padded = from.as(Format("HW").pad('W', 4), dtype::u8);
  const Transform quantise = Transform::quantise(1, 10);
  EXPECT_GIVES((Bytes{11, 12, 13, 10, 14, 15, 16, 10}),
               convert(src, view(dst, padded), quantise, {Padding::zero_point()}));
  // The padding's value need not have the destination's dtype.
  EXPECT_GIVES((Bytes{11, 12, 13, 7, 14, 15, 16, 7}),
               convert(src, view(dst, padded), quantise, {Padding::value(7.0)}));

  const char* pattern = "c w -> w c";
  const Layout result = rearranged(from, pattern);
  const Transform scale = Transform::affine(0, {1, 10});
  const Floats scaled{1, 40, 2, 50, 3, 60};
  EXPECT_GIVES(scaled, rearrange(src, view(dst, result), pattern, {}, scale));
  EXPECT_GIVES(scaled, rearrange(src, view(dst, result), pattern, {{"c", 2}}, scale, options));
  EXPECT_GIVES(scaled, rearrange(src, view(dst, result), pattern, {}, scale, pool));
  EXPECT_GIVES(scaled, rearrange(src, view(dst, result), pattern, {}, scale, pool, options));

  EXPECT_GIVES(turned, permute(source.data(), dst, 4, {2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3},
                               {12, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0}));
}

// Each row of the source goes to the other row of the destination.
template <class AnyPlan, class... Threads>
Status swap_rows(const AnyPlan& plan, float* dst, const Threads&... threads) {
  const void* const sources[] = {&source[0], &source[3]};
  void* const destinations[] = {dst + 3, dst};
  return plan.run_many(sources, destinations, 2, threads...);
}

void check_many_buffers() {
  const Layout row(dtype::f32, "W", {3});
  const auto plan = std::make_unique<const Plan>(row, row.flip('W'));
  const auto owning = std::make_unique<const OwningPlan>(*plan);
  const Floats backwards{6, 5, 4, 3, 2, 1};
  EXPECT_GIVES(backwards, swap_rows(*plan, dst));
  EXPECT_GIVES(backwards, swap_rows(*plan, dst, pool));
  EXPECT_GIVES(backwards, swap_rows(*owning, dst));
  EXPECT_GIVES(backwards, swap_rows(*owning, dst, pool));
}

OwningPlan plan_tripling(int64_t channels) {
  const Floats scales(static_cast<std::size_t>(channels), 3);
  const Layout layout(dtype::f32, "C", {channels});
  return OwningPlan(make_plan(layout, layout, Transform::affine(0, scales)));
}

void check_owning_plans() {
  // Plans are large, and some systems give a thread little stack.
  static OwningPlan made = plan_tripling(20);
  static OwningPlan moved(std::move(made));
  static OwningPlan plan;
  EXPECT(!plan.ok());
  plan = std::move(moved);
  EXPECT(plan.ok() && plan.status().ok() && plan.max_parts() >= 1 && tier_available(plan.tier()));
  EXPECT(plan.device_workspace_bytes() == 0 && plan.host_workspace_bytes() == 0);
  EXPECT(*plan.strategy() != '\0' && !plan.describe().empty());
  const Floats twos(20, 2);
  EXPECT_GIVES(Floats(20, 6), plan.run(twos.data(), dst));
  EXPECT_GIVES(Floats(20, 6), plan.run(twos.data(), dst, pool));
  EXPECT_GIVES(Floats(20, 6), plan.run_part(twos.data(), dst, 0, 1));
}

void check_tuning() {
  const Transform cast = Transform::cast();
  const Layout bytes = to.as("WH", dtype::u8);
  Tuning tuning;
  // Measuring a machine takes an idle CPU and much memory, so this only asks for a refusal.
  static_assert(std::is_same_v<decltype(tuning.measure_machine()), Status>);
  EXPECT(tuning.measure_machine(-1).code() == StatusCode::invalid_argument);
  EXPECT(tuning.measure(from, bytes, cast).ok() &&
         tuning.measure(from, bytes, cast, 0.001, options).ok());
  EXPECT(tuning.measure(bytes, from, cast, 0.001, pool).ok() &&
         tuning.measure(bytes, from, cast, 0.001, pool, options).ok());
  EXPECT(tuning.size() >= 2);
  Options tuned;
  tuned.tuning = &tuning;
  EXPECT_GIVES((Bytes{1, 4, 2, 5, 3, 6}), convert(src, view(dst, bytes), cast, tuned));
}

}  // namespace

int main() {
  check_american_spellings();
  check_chains_and_lists();
  check_8_bit_floats();
  check_one_shot_calls();
  check_many_buffers();
  check_owning_plans();
  check_tuning();
  return failures;
}
