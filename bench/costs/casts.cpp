// Casts against plain loops, on as many elements as one 224 x 224 RGB image has.
#include <algorithm>
#include <iostream>

#include "cli/errors.hpp"
#include "costs/costs.hpp"
#include "costs/plain_loops.hpp"
#include "present.hpp"

namespace restride::bench {
namespace {

constexpr int64_t side = 224;
constexpr int64_t pixels = side * side;

// restride's speed over that of the fastest loop of each build.
struct Speeds {
  double over_default;
  double over_native;
};

// `ours` writes to `dst`, and `loops_of` picks the same conversion from a build's loops.
template <class LoopsOf>
Speeds race(const std::string& name, Tensor& src, Tensor& dst, const Route& ours, int64_t count,
            LoopsOf loops_of, int rounds) {
  ours();
  const Tensor expected = dst;
  std::vector<Route> routes{ours};
  const auto enter = [&](const PlainLoops& build) {
    for (const PlainLoop loop : loops_of(build)) {
      dst.fill_randomly();
      routes.emplace_back([&, loop] { loop(src.data(), dst.data(), count); })();
      dst.require_equal(expected, name);
    }
    return static_cast<std::ptrdiff_t>(routes.size());
  };
  const std::ptrdiff_t first_native = enter(default_loops);
  enter(native_loops);
  const std::vector<double> seconds = median_seconds(routes, rounds);
  return {*std::min_element(seconds.begin() + 1, seconds.begin() + first_native) / seconds[0],
          *std::min_element(seconds.begin() + first_native, seconds.end()) / seconds[0]};
}

Speeds race_cast(DType from, DType to, int rounds) {
  Tensor src(Layout(from, "X", {3 * pixels}));
  Tensor dst(src.layout().as("X", to));
  src.fill_randomly();
  const Plan plan = make_plan(src.layout(), dst.layout(), Transform::cast());
  return race(
      dtype::name(from) + " to " + dtype::name(to), src, dst,
      [&] { cli::require(plan.run(src.data(), dst.data())); }, 3 * pixels,
      [&](const PlainLoops& build) { return build.casts(from, to); }, rounds);
}

void report_pairs(int rounds) {
  std::vector<DType> types;
  for (const DType type : dtype::all()) {
    if (dtype::is_real(type)) types.push_back(type);
  }
  std::vector<Speeds> speeds;
  for (const DType from : types) {
    for (const DType to : types) speeds.push_back(race_cast(from, to, rounds));
  }
  for (const auto& [build, speed] : {std::pair("-O3", &Speeds::over_default),
                                     std::pair("-O3 -march=native", &Speeds::over_native)}) {
    std::vector<Row> rows{{"from \\ to"}};
    std::vector<double> all;
    for (const DType from : types) {
      rows[0].push_back(dtype::name(from));
      rows.push_back({dtype::name(from)});
      while (rows.back().size() <= types.size()) {
        all.push_back(speeds[all.size()].*speed);
        rows.back().push_back(fixed(all.back(), 2));
      }
    }
    std::cout << "\nSpeed over a plain loop with " << build << ": geomean "
              << fixed(geomean(all), 2) << ", at worst "
              << fixed(*std::min_element(all.begin(), all.end()), 2) << "\n\n";
    print_rows(std::cout, rows);
  }
}

void report_images(int rounds) {
  std::vector<Row> rows{{"case", "over -O3", "over -O3 -march=native"}};
  const auto add = [&](const std::string& name, PixelFormat format, DType to,
                       const Transform& transform, PlainLoop PlainLoops::*loop, int64_t count) {
    Tensor src(Layout(dtype::u8, "HWC", {side, side, channel_count(format)}));
    Tensor dst(Layout(to, "HWC", {side, side, 3}));
    src.fill_randomly();
    const ConstImage image{src.data(), side, side, format};
    const Speeds speeds = race(
        name, src, dst,
        [&] {
          cli::require(pack(image, dst.view(), {PixelFormat::rgb, transform}));
        },
        count, [&](const PlainLoops& build) { return std::vector{build.*loop}; }, rounds);
    rows.push_back({name, fixed(speeds.over_default, 2), fixed(speeds.over_native, 2)});
  };
  add("pack u8 to i8, minus 128", PixelFormat::rgb, dtype::i8, Transform::affine(128, 1),
      &PlainLoops::u8_to_i8_minus_128, 3 * pixels);
  add("pack grey u8 to RGB i16", PixelFormat::grey, dtype::i16, Transform::cast(),
      &PlainLoops::grey_u8_to_rgb_i16, pixels);
  add("pack RGB u8 to normalised f32 HWC", PixelFormat::rgb, dtype::f32,
      Transform::affine(rgb_offsets, rgb_scales), &PlainLoops::normalise_rgb_to_f32, pixels);
  print_rows(std::cout << '\n', rows);
}

}  // namespace

void report_casts(int rounds) {
  report_images(rounds);
  report_pairs(rounds);
}

}  // namespace restride::bench
