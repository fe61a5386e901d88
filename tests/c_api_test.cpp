// The C API must do what the C++ API does, and survive what only C can pass.
#include <restride/restride.h>

#include "support/c_api.hpp"

namespace restride::test {
namespace {

class CApi : public CApiTest<testing::Test> {
 protected:
  // Through a plan, whose arguments are gone before it runs.
  Bytes planned(const restride_layout& to, restride_transform transform,
                std::vector<double> offsets, std::vector<double> scales) {
    transform.offsets = offsets.data();
    transform.offset_count = static_cast<int64_t>(offsets.size());
    transform.scales = scales.data();
    transform.scale_count = static_cast<int64_t>(scales.size());
    restride_options options{};
    options.transform = &transform;
    const CPlan plan = create(pixels, to, &options);
    for (std::vector<double>* list : {&offsets, &scales}) std::fill(list->begin(), list->end(), 77);
    int64_t bytes = 0;
    EXPECT_TRUE(is_ok(restride_size_bytes(&to, &bytes, &error)));
    Bytes result(static_cast<std::size_t>(bytes));
    EXPECT_TRUE(is_ok(restride_plan_run(plan.get(), source.data(), result.data(), &error)));
    return result;
  }

  Bytes in_cpp(DType type, const Transform& transform, int64_t channels = 20) const {
    const Layout to(type, "CHW", {channels, 6, 9});
    Bytes result(static_cast<std::size_t>(to.size_bytes()));
    EXPECT_TRUE(succeeds(
        convert(view(source.data(), "HWC", {6, 9, 20}), view(result.data(), to), transform)));
    return result;
  }

  const restride_layout pixels = c_layout(RESTRIDE_U8, "HWC", {6, 9, 20});
  const restride_layout planes = c_layout(RESTRIDE_U8, "CHW", {20, 6, 9});
  const restride_layout floats = c_layout(RESTRIDE_F32, "CHW", {20, 6, 9});
  const Bytes source = random_values(6 * 9 * 20);
};

TEST_F(CApi, StridesBlocksAndPadding) {
  const std::int16_t values[] = {1, 2, 3, 4, 5, 6};
  restride_layout from = c_layout(RESTRIDE_I16, "CW", {3, 2});
  from.has_byte_strides = true;
  from.byte_strides[0] = 4;
  from.byte_strides[1] = -2;
  restride_layout to = c_layout(RESTRIDE_I16, "CW#c", {3, 2});
  to.block = 4;
  int64_t bytes = 0;
  EXPECT_TRUE(is_ok(restride_size_bytes(&to, &bytes, &error)));
  EXPECT_EQ(bytes, 16);

  using Shorts = std::vector<std::int16_t>;
  const auto converted = [&](const restride_options* options) {
    Shorts result(8, 9);
    EXPECT_TRUE(is_ok(restride_convert(values + 1, &from, result.data(), &to, options, &error)));
    return result;
  };
  EXPECT_EQ(converted(nullptr), (Shorts{2, 4, 6, 0, 1, 3, 5, 0}));
  const std::int16_t padding = -7;
  restride_options options{};
  options.padding_value = &padding;
  options.stores = RESTRIDE_STORES_STREAMING;
  EXPECT_EQ(converted(&options), (Shorts{2, 4, 6, -7, 1, 3, 5, -7}));
  options = {};
  options.keeps_padding = true;
  EXPECT_EQ(converted(&options), (Shorts{2, 4, 6, 9, 1, 3, 5, 9}));
}

TEST_F(CApi, APaddedAxisAndAPitch) {
  const restride_layout from = c_layout(RESTRIDE_U8, "CW", {3, 2});
  restride_layout to = c_layout(RESTRIDE_U8, "WC", {2, 3});
  to.pad_multiples[1] = 4;
  to.pitches_bytes[0] = 5;
  Bytes result(10, 9);
  const Bytes values{1, 2, 3, 4, 5, 6};
  EXPECT_TRUE(is_ok(restride_convert(values.data(), &from, result.data(), &to, nullptr, &error)));
  EXPECT_EQ(result, (Bytes{1, 3, 5, 0, 9, 2, 4, 6, 0, 9}));
}

TEST_F(CApi, PermuteAndOpaqueElements) {
  char result[13] = {};
  const int64_t shape[] = {2, 2};
  const int64_t axes[] = {-1, 0};
  EXPECT_TRUE(is_ok(restride_permute("aaabbbcccddd", result, 3, 2, shape, axes, &error)));
  EXPECT_STREQ(result, "aaacccbbbddd");
  const restride_layout from = c_layout(RESTRIDE_OPAQUE(3), "HW", {2, 2});
  const restride_layout to = c_layout(RESTRIDE_OPAQUE(3), "WH", {2, 2});
  EXPECT_TRUE(is_ok(restride_convert("111222333444", &from, result, &to, nullptr, &error)));
  EXPECT_STREQ(result, "111333222444");
}

// Programs hold these numbers, so they can never change.
TEST_F(CApi, EachDtypesNumberAndName) {
  const std::pair<restride_dtype, std::string> named[] = {
      {RESTRIDE_BOOL, "bool"}, {RESTRIDE_I8, "i8"},     {RESTRIDE_I16, "i16"},
      {RESTRIDE_I32, "i32"},   {RESTRIDE_I64, "i64"},   {RESTRIDE_U8, "u8"},
      {RESTRIDE_U16, "u16"},   {RESTRIDE_U32, "u32"},   {RESTRIDE_U64, "u64"},
      {RESTRIDE_F16, "f16"},   {RESTRIDE_BF16, "bf16"}, {RESTRIDE_F32, "f32"},
      {RESTRIDE_F64, "f64"},   {RESTRIDE_C64, "c64"},   {RESTRIDE_C128, "c128"}};
  restride_dtype number = 0;
  for (const auto& [type, name] : named) {
    EXPECT_EQ(type, ++number);
    const restride_layout layout = c_layout(type, "W", {2});
    char text[40];
    restride_plan_describe(create(layout, layout).get(), text, sizeof text);
    EXPECT_EQ(std::string(text).rfind("from " + name + " W (2)", 0), 0U) << text;
  }
}

TEST_F(CApi, EachKindOfTransformMatchesCpp) {
  std::vector<double> many(20);  // More than a C++ plan copies.
  for (std::size_t i = 0; i < many.size(); ++i) many[i] = 1 + static_cast<double>(i);
  const auto of_kind = [](int32_t kind, int32_t units = 0) {
    restride_transform transform{};
    transform.kind = kind;
    transform.units = units;
    return transform;
  };
  const DType f32 = dtype::f32;
  EXPECT_EQ(planned(floats, {}, {}, {}), in_cpp(f32, Transform::cast()));
  EXPECT_EQ(planned(floats, of_kind(RESTRIDE_AFFINE), {}, many),
            in_cpp(f32, Transform::affine(0, many)));
  EXPECT_EQ(planned(floats, of_kind(RESTRIDE_DENORMALISE, RESTRIDE_UNITS_PIXELS), {3}, {2}),
            in_cpp(f32, Transform::denormalise(3, 2, Units::pixels)));
  EXPECT_EQ(planned(planes, of_kind(RESTRIDE_QUANTISE), {5}, many),
            in_cpp(dtype::u8, Transform::quantise(many, 5)));
  EXPECT_EQ(planned(floats, of_kind(RESTRIDE_DEQUANTISE), many, {0.5}),
            in_cpp(f32, Transform::dequantise(0.5, many)));

  restride_transform transform = of_kind(RESTRIDE_NORMALISE, RESTRIDE_UNITS_ZERO_TO_ONE);
  transform.exact = true;
  transform.axis = 'H';
  const std::vector<double> by_row{1, 3, 5, 7, 11, 13};
  EXPECT_EQ(planned(floats, transform, {0.4}, by_row),
            in_cpp(f32, Transform::normalise(0.4, by_row, Units::zero_to_one, 'H').exact()));

  transform = {};
  const int32_t channels[] = {19, RESTRIDE_CONSTANT_CHANNEL};
  transform.channels = channels;
  transform.channel_count = 2;
  transform.constant = 8;
  EXPECT_EQ(planned(c_layout(RESTRIDE_F32, "CHW", {2, 6, 9}), transform, {}, {}),
            in_cpp(f32, Transform::cast().channels({19, -1}, 8), 2));
}

TEST_F(CApi, PartsTogetherDoTheWhole) {
  const CPlan plan =
      create(c_layout(RESTRIDE_U8, "HW", {900, 800}), c_layout(RESTRIDE_U8, "WH", {800, 900}));
  const Bytes large = random_values(720'000);
  Bytes expected(large.size());
  Bytes result(large.size());
  ASSERT_TRUE(succeeds(permute(large.data(), expected.data(), 1, {900, 800}, {1, 0})));
  const int32_t parts = restride_plan_max_parts(plan.get());
  ASSERT_GT(parts, 1);
  for (int32_t part = 0; part < parts; ++part) {
    EXPECT_TRUE(result != expected);
    EXPECT_TRUE(is_ok(
        restride_plan_run_part(plan.get(), large.data(), result.data(), part, parts, &error)));
  }
  EXPECT_TRUE(result == expected);
}

TEST_F(CApi, DescribeCutsItsTextAsSnprintfDoes) {
  const CPlan plan = create(pixels, planes);
  const std::size_t length = restride_plan_describe(plan.get(), nullptr, 0);
  std::vector<char> text(length + 1, 'x');
  EXPECT_EQ(restride_plan_describe(plan.get(), text.data(), 12), length);
  EXPECT_STREQ(text.data(), "from u8 HWC");
  restride_plan_describe(plan.get(), text.data(), text.size());
  EXPECT_EQ(std::strlen(text.data()), length);
  EXPECT_STREQ(restride_version(), RESTRIDE_VERSION_STRING);
}

TEST_F(CApi, MistakesInStructsAreNamedAndTouchNothing) {
  Bytes dst(source.size() * 4, 7);
  restride_layout to = planes;
  restride_transform transform{};
  restride_options options{};
  // Each line below spoils one field, and this mends it afterwards.
  const auto refuses = [&](restride_code code, const char* words) {
    auto* plan = reinterpret_cast<restride_plan*>(dst.data());
    EXPECT_TRUE(fails(restride_plan_create(&pixels, &to, &options, &plan, &error), code, words));
    EXPECT_EQ(plan, nullptr);
    EXPECT_EQ(restride_convert(source.data(), &pixels, dst.data(), &to, &options, nullptr), code);
    to = planes;
    transform = {};
    options = {};
    options.transform = &transform;
  };
  const restride_code invalid = RESTRIDE_INVALID_ARGUMENT;
  const double one = 1;
  to = floats, refuses(RESTRIDE_MISMATCH, "f32");
  to.extents[0] = 4, refuses(RESTRIDE_MISMATCH, "axis C");
  to.extents[0] = INT64_MAX, refuses(RESTRIDE_OVERFLOW, "destination");
  to.format = "CH?", refuses(RESTRIDE_INVALID_FORMAT, "CH?");
  to.format = nullptr, refuses(invalid, "the format is null");
  to.rank = -1, refuses(invalid, "the rank is -1");
  to.rank = 13, refuses(RESTRIDE_UNSUPPORTED, "from 0 to 12");
  to.dtype = 0, refuses(invalid, "no dtype with the number 0");
  to.dtype = 16, refuses(invalid, "no dtype with the number 16");
  to.has_byte_strides = true, refuses(RESTRIDE_OVERLAP, "");
  to.device.index = 1, refuses(invalid, "restride_cuda_device");
  to.pitches_bytes[1] = 2, refuses(invalid, "pitch");
  to.reserved = &one, refuses(RESTRIDE_UNSUPPORTED, "reserved");
  options.reserved = &one, refuses(RESTRIDE_UNSUPPORTED, "reserved");
  transform.reserved = &one, refuses(RESTRIDE_UNSUPPORTED, "reserved");
  transform.channel_count = 2, refuses(invalid, "the channels are null");
  options.stores = 3, refuses(invalid, "stores");
  options.padding_value = &one, options.keeps_padding = true, refuses(invalid, "both");
  transform.kind = 6, refuses(invalid, "no kind of transform with the number 6");
  transform.kind = RESTRIDE_NORMALISE, refuses(invalid, "needs its units");
  transform.scales = &one, refuses(invalid, "their count is 0");
  transform.scales = &one, transform.scale_count = 1, refuses(invalid, "a cast takes no constants");
  transform.offset_count = 3, refuses(invalid, "the offsets are null");
  transform.channel_count = 13, refuses(RESTRIDE_UNSUPPORTED, "channel map");
  EXPECT_EQ(dst, Bytes(dst.size(), 7));
}

TEST_F(CApi, NullPointersAreNamed) {
  const auto names = [&](restride_code code, const char* what) {
    return fails(code, RESTRIDE_INVALID_ARGUMENT, std::string(what) + " is null");
  };
  Bytes dst(source.size());
  const int64_t shape[] = {1};
  const CPlan plan = create(pixels, planes);
  EXPECT_TRUE(names(restride_convert(source.data(), nullptr, dst.data(), &planes, nullptr, &error),
                    "layout"));
  EXPECT_TRUE(names(restride_size_bytes(&pixels, nullptr, &error), "size"));
  EXPECT_TRUE(names(restride_plan_create(&pixels, &planes, nullptr, nullptr, &error), "plan"));
  EXPECT_TRUE(names(restride_plan_run(nullptr, source.data(), dst.data(), &error), "plan"));
  EXPECT_TRUE(names(restride_plan_run(plan.get(), nullptr, dst.data(), &error), "source pointer"));
  EXPECT_TRUE(
      names(restride_permute(source.data(), dst.data(), 1, 1, shape, nullptr, &error), "axes"));
  EXPECT_TRUE(
      names(restride_plan_run_on_stream(plan.get(), source.data(), dst.data(), nullptr, &error),
            "stream"));
  restride_plan_destroy(nullptr);
}

}  // namespace
}  // namespace restride::test
