// Prints a hash of many transforms' results. It must be the same for every tier and every set of
// compiler flags. No floating-point operation happens here, so only the library's can differ.
#include <cstdio>
#include <restride/restride.hpp>
#include <vector>

int main() {
  using namespace restride;
  constexpr int count = 9'000;
  std::vector<std::uint32_t> src(2 * count);
  std::uint32_t state = 1;
  for (std::uint32_t& word : src) {
    state = state * 1664525 + 1013904223;
    const std::uint32_t subnormal = state & 0x807F'FFFF;
    const std::uint32_t ordinary = (state & 0x83FF'FFFF) | 0x4000'0000;
    word = state >> 8 & 1 ? state : state >> 9 & 1 ? ordinary : subnormal;
  }
  const Transform normalise =
      Transform::normalise({0.485, 0.456, 0.406}, {0.229, 0.224, 0.225}, Units::pixels);
  const Transform quantise = Transform::quantise({0.1, 0.37, 3}, 3);
  const Transform transforms[] = {
      Transform::cast(),        normalise,
      normalise.exact(),        quantise,
      quantise.exact(),         Transform::denormalise(0.485, 0.229, Units::pixels),
      normalise.then(quantise), normalise.then(quantise).exact()};
  const DType types[] = {dtype::u8,   dtype::i8,      dtype::u16,      dtype::i32,   dtype::f16,
                         dtype::bf16, dtype::f32,     dtype::i64,      dtype::f64,   dtype::u32,
                         dtype::u64,  dtype::boolean, dtype::f8e4m3fn, dtype::f8e5m2};

  std::uint64_t hash = 0;
  int conversions = 0;
  for (const Transform& transform : transforms) {
    for (const DType from : types) {
      for (const DType to : types) {
        std::vector<std::uint64_t> dst(count);
        std::vector<std::uint64_t> wide(count);
        // By turns the channels become planes, or stay interleaved.
        const View result = view(
            dst.data(), Layout(to, "CW", {3, count / 3}).as(conversions % 2 == 0 ? "CW" : "WC"));
        if (!convert(view(src.data(), from, "WC", {count / 3, 3}), result, transform).ok())
          continue;
        // As f64 every value is exact, and a NaN is easy to tell. Its sign and payload may differ.
        if (!convert(result, view(wide.data(), dtype::f64, "CW", {3, count / 3}), Transform::cast())
                 .ok())
          return 1;
        for (const std::uint64_t bits : wide) {
          hash =
              (hash ^ hash >> 29 ^ (bits << 1 > 0xFFE0'0000'0000'0000 ? 1 : bits)) * 1099511628211;
        }
        ++conversions;
      }
    }
  }
  // The filters' weights are worked out in floating point too.
  const Frame frames[] = {
      Frame::nv12(90, 110, {src.data(), 8 * count}).colours(YuvMatrix::bt709, YuvRange::full),
      Frame::p010(90, 110, {src.data(), 8 * count})};
  for (int filter = 0; filter <= static_cast<int>(Filter::opencv_cubic); ++filter) {
    Packing packing;
    packing.resize = Resize::stretch(static_cast<Filter>(filter));
    std::vector<std::uint16_t> pixels(2 * 3 * 35 * 175);
    if (!pack(frames, view(pixels.data(), "NCHW", {2, 3, 35, 175}), packing).ok()) return 1;
    for (const std::uint16_t sample : pixels) hash = (hash ^ hash >> 29 ^ sample) * 1099511628211;
    ++conversions;
  }
  std::printf("%d conversions, hash %016llx\n", conversions, static_cast<unsigned long long>(hash));
}
