// 4-bit transposes, dequantising by blocks, and gathering pages, each beside a simpler twin.
#include <algorithm>
#include <cstring>
#include <iostream>
#include <numeric>

#include "cli/errors.hpp"
#include "contenders.hpp"
#include "costs/costs.hpp"
#include "costs/plain_loops.hpp"
#include "present.hpp"

namespace restride::bench {
namespace {

Tensor random_bytes(const Layout& layout) {
  Tensor tensor(layout);
  std::minstd_rand random(1);
  std::generate_n(static_cast<std::uint8_t*>(tensor.data()), layout.size_bytes(),
                  [&] { return static_cast<std::uint8_t>(random() >> 8); });
  return tensor;
}

// The seconds of `ours`, and its speed as a fraction of the fastest plain copy of `src` to `dst`.
Row beside_copy(const std::string& name, const Route& ours, Tensor& src, Tensor& dst, int rounds) {
  const Workload bytes{"", "", "", "", src.layout(), dst.layout()};
  Routes routes = copy_contender().routes(
      {bytes, static_cast<std::uint8_t*>(src.data()), static_cast<std::uint8_t*>(dst.data()), 1});
  routes.push_back(ours);
  const std::vector<double> seconds = median_seconds(routes, rounds);
  const double copy = *std::min_element(seconds.begin(), seconds.end() - 1);
  return {name, fixed(seconds.back() * 1e3, 2), fixed(copy / seconds.back(), 2)};
}

std::string size_text(int64_t rows, int64_t columns) {
  return std::to_string(rows) + " x " + std::to_string(columns);
}

Row race_transpose(int64_t rows, int64_t columns, int rounds) {
  Tensor src = random_bytes(Layout(dtype::u4, "KN", {rows, columns}));
  Tensor dst(src.layout().as("NK"));
  const Plan plan = make_plan(src.layout(), dst.layout());
  const Route ours = [&] { cli::require(plan.run(src.data(), dst.data())); };
  ours();
  const auto element = [](Tensor& tensor, int64_t i) {
    return static_cast<std::uint8_t*>(tensor.data())[i / 2] >> i % 2 * 4 & 15;
  };
  for (int64_t i = 0; i < rows * columns; ++i) {
    if (element(src, i) != element(dst, i % columns * rows + i / columns))
      throw cli::Failure("the 4-bit transpose is wrong");
  }
  return beside_copy("transpose u4 " + size_text(rows, columns), ours, src, dst, rounds);
}

// Pages of 16 tokens in a shuffled order, put side by side in `format`.
Row race_pages(int64_t heads, int64_t head_size, const char* format, int rounds) {
  constexpr int64_t pages = 128;
  constexpr int64_t tokens = 16;
  Tensor pool = random_bytes(Layout(dtype::f16, "PSHD", {pages, tokens, heads, head_size}));
  Tensor gathered(pool.layout().as(format));
  Tensor expected(gathered.layout());
  std::vector<int64_t> order(pages);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::minstd_rand(1));
  std::vector<const void*> sources;
  std::vector<void*> destinations;
  for (const int64_t page : order) {
    const auto place = static_cast<int64_t>(sources.size());
    cli::require(convert(pool.view().crop('P', page, page + 1),
                         expected.view().crop('P', place, place + 1)));
    sources.push_back(static_cast<char*>(pool.data()) + page * pool.layout().byte_stride('P'));
    destinations.push_back(static_cast<char*>(gathered.data()) +
                           place * gathered.layout().byte_stride('P'));
  }
  const Plan plan = make_plan(pool.layout().crop('P', 0, 1), gathered.layout().crop('P', 0, 1));
  const Route ours = [&] {
    cli::require(plan.run_many(sources.data(), destinations.data(), pages));
  };
  ours();
  gathered.require_equal(expected, "the pages");
  return beside_copy(
      "gather 128 pages of 16 x " + size_text(heads, head_size) + " f16 to " + format, ours, pool,
      gathered, rounds);
}

// The plain loops never transpose.
Row race_dequantise(DType type, int64_t rows, int64_t columns, char axis, const char* format,
                    int rounds) {
  const bool down_columns = axis == 'K';
  Tensor src = random_bytes(Layout(type, "KN", {rows, columns}));
  Tensor scales(Layout(dtype::f32, "KN",
                       {down_columns ? rows / 32 : rows, down_columns ? columns : columns / 32}));
  scales.fill_randomly();
  Tensor plain(src.layout().as("KN", dtype::f32));
  Tensor dst(plain.layout().as(format));
  const Plan plan =
      make_plan(src.layout(), dst.layout(),
                Transform::dequantise(BlockScales(scales.view(), axis, 32).with_zero_point(8)));
  const auto loop_of = [&](const PlainLoops& loops, Tensor& result) {
    return [&, loop = type == dtype::u4 ? loops.dequantise_u4 : loops.dequantise_u8] {
      loop(src.data(), static_cast<float*>(scales.data()), static_cast<float*>(result.data()), rows,
           columns, down_columns);
    };
  };
  const Route ours = [&] { cli::require(plan.run(src.data(), dst.data())); };
  const std::string name = dtype::name(type) + " KN " + size_text(rows, columns) +
                           ", blocks along " + axis + ", to f32 " + format;
  Tensor expected(dst.layout());
  loop_of(default_loops, plain)();
  cli::require(convert(plain.view(), expected.view()));
  ours();
  dst.require_equal(expected, name);

  const std::vector<double> seconds =
      median_seconds({ours, loop_of(default_loops, dst), loop_of(native_loops, dst)}, rounds);
  return {name, fixed(seconds[0] * 1e3, 2), fixed(seconds[1] / seconds[0], 2),
          fixed(seconds[2] / seconds[0], 2)};
}

}  // namespace

void report_weights(int rounds) {
  const std::pair<int64_t, int64_t> sizes[] = {{4096, 4096}, {3584, 1280}};
  std::vector<Row> moves{{"case", "ms", "of copy"}};
  for (const auto& [rows, columns] : sizes) moves.push_back(race_transpose(rows, columns, rounds));
  for (const char* format : {"PSHD", "HPSD"}) {
    for (const auto& [heads, head_size] :
         {std::pair(8, 128), std::pair(32, 128), std::pair(12, 64)})
      moves.push_back(race_pages(heads, head_size, format, rounds));
  }
  print_rows(std::cout << '\n', moves);

  std::vector<Row> casts{{"dequantise", "ms", "over -O3", "over -O3 -march=native"}};
  for (const auto& [rows, columns] : sizes) {
    for (const char* format : {"KN", "NK"}) {
      for (const DType type : {dtype::u4, dtype::u8}) {
        for (const char axis : {'N', 'K'})
          casts.push_back(race_dequantise(type, rows, columns, axis, format, rounds));
      }
    }
  }
  print_rows(std::cout << '\n', casts);
}

}  // namespace restride::bench
