// New dtypes, and questions about dtypes, layouts and formats.
#include <algorithm>
#include <restride/cache_sizes.hpp>
#include <restride/dtype_info.hpp>
#include <restride/format_info.hpp>
#include <restride/restride.hpp>
#include <string>
#include <utility>

#include "support.hpp"

namespace {

using namespace restride;
using Kind = DType::Kind;

static_assert(RESTRIDE_VERSION_MAJOR > 0 || RESTRIDE_VERSION_MINOR >= 2);
static_assert(count_from(7, {Kind::float8_e4m3fn, Kind::float8_e5m2, Kind::float8_e3m4,
                             Kind::float8_e4m3, Kind::float8_e4m3b11fnuz, Kind::float8_e4m3fnuz,
                             Kind::float8_e5m2fnuz, Kind::float8_e8m0fnu, Kind::int4, Kind::uint4,
                             Kind::float4_e2m1fn}));
static_assert(static_cast<int>(Tier::avx512) == 4 && static_cast<int>(Tier::wasm) == 32);
static_assert(max_permuted_rank >= 64 && PixelFormat::gray == PixelFormat::grey);
static_assert(Placement::Kind::center == Placement::Kind::centre &&
              Placement::center().kind == Placement::Kind::centre);

static_assert(dtype_of<Float8E4M3FN> == dtype::f8e4m3fn && dtype_of<Float8E5M2> == dtype::f8e5m2 &&
              Float8E4M3FN{7}.bits == Float8E5M2{7}.bits);
#if defined(__FLT16_MANT_DIG__) && defined(__x86_64__)
static_assert(dtype_of<_Float16> == dtype::f16);
#endif
static_assert(dtype::bits(dtype::f32) == 32 && dtype::bits(dtype::u4) == 4);

constexpr Layout blocked(dtype::f32, "NCHW8c", {2, 20, 3, 5});
static_assert(blocked.stride('H') == 40 && blocked.byte_stride('H') == 160 &&
              blocked.stride('C') == 0);
static_assert(Format("NCHW8c").text() == "NCHW8c");

void check_dtypes() {
  const std::pair<DType, const char*> added[] = {{dtype::f8e4m3fn, "f8e4m3fn"},
                                                 {dtype::f8e5m2, "f8e5m2"},
                                                 {dtype::f8e3m4, "f8e3m4"},
                                                 {dtype::f8e4m3, "f8e4m3"},
                                                 {dtype::f8e4m3b11fnuz, "f8e4m3b11fnuz"},
                                                 {dtype::f8e4m3fnuz, "f8e4m3fnuz"},
                                                 {dtype::f8e5m2fnuz, "f8e5m2fnuz"},
                                                 {dtype::f8e8m0fnu, "f8e8m0fnu"},
                                                 {dtype::i4, "i4"},
                                                 {dtype::u4, "u4"},
                                                 {dtype::f4e2m1fn, "f4e2m1fn"}};
  const auto all = dtype::all();
  int kind = static_cast<int>(Kind::float8_e4m3fn);
  for (const auto& [type, name] : added) {
    EXPECT(type == DType{static_cast<Kind>(kind++), 1});
    EXPECT(dtype::name(type) == name && dtype::named(name) == type);
    EXPECT(std::count(all.begin(), all.end(), type) == 1);
  }
  EXPECT(std::string(tier_name(Tier::avx512)) == "avx512" &&
         std::string(tier_name(Tier::wasm)) == "wasm");
}

// These are constexpr, but GCC cannot evaluate them while compiling with -fsanitize=undefined.
void check_questions_about_dtypes() {
  EXPECT(dtype::is_real(dtype::f8e5m2) && !dtype::is_real(dtype::c64));
  EXPECT(dtype::is_integer(dtype::i16) && !dtype::is_integer(dtype::boolean));
  EXPECT(dtype::full_scale(dtype::u16) == 65535 && dtype::full_scale(dtype::f16) == 1);
  EXPECT(dtype::numpy_kind(dtype::u8) == 'u' && dtype::numpy_kind(dtype::bf16) == '\0');
  EXPECT(dtype::named("f32") == dtype::f32 && !dtype::named("opaque(3)").has_value());
}

void check_lists_and_views() {
  const int numbers[] = {4, 5};
  EXPECT(IntList(numbers) == IntList{4, 5});
  EXPECT(Values(numbers).size() == 2 && Values(numbers)[1] == 5);
  IntList many;
  for (int i = 0; i < 64; ++i) many.push_back(i);
  EXPECT(many.size() == 64 && many[63] == 63);

  ConstView later;
  EXPECT(!later.ok() && later.data() == nullptr && !View().ok());
  later = view(numbers, "W", {2});
  EXPECT(later.ok() && later.data() == numbers);
}

void check_named_formats() {
  const std::vector<NamedFormat> formats = named_formats();
  EXPECT(std::any_of(formats.begin(), formats.end(), [](const NamedFormat& format) {
    return format.name == "kCHW32" && format.owner == "TensorRT" && !format.meaning.empty();
  }));
}

void check_physical_shapes() {
  std::string letters;
  IntList sizes;
  IntList places;
  for (const PhysicalAxis& dimension : physical_axes(blocked, "NCHW8c")) {
    letters += dimension.axis;
    sizes.push_back(dimension.size);
    places.push_back(dimension.place);
  }
  EXPECT(letters == "NCHWC" && sizes == IntList{2, 3, 3, 5, 8} && places == IntList{1, 8, 1, 1, 1});
  EXPECT(layout_of_physical_shape(dtype::f32, "NCHW8c", sizes).extents() == IntList{2, 24, 3, 5});

  // Its physical shape is (2, 3, 2), where C = 3 and W = 2 lie at (1, 2, 1).
  const Layout pairs(dtype::u8, "CW2c", {4, 3});
  EXPECT(with_physical_strides(pairs, "CW2c", {100, 10, 2}).offset_bytes({3, 2}) == 122);
  EXPECT(column_major(pairs, "CW2c").offset_bytes({1, 2}) == 10);
}

}  // namespace

int main() {
  check_dtypes();
  check_questions_about_dtypes();
  check_lists_and_views();
  check_named_formats();
  check_physical_shapes();
  return failures;
}
