#include "sweeps.hpp"

#include <array>
#include <cmath>
#include <numeric>
#include <random>

namespace restride::bench {
namespace {

constexpr double least_bytes = 64 << 10;
constexpr double most_bytes = 64 << 20;

// Sizes are spread evenly on a logarithmic scale, and so is each axis's share of the size.
Workload random_workload(std::mt19937_64& random) {
  const auto uniform = [&] { return static_cast<double>(random() >> 11) / 0x1p53; };
  const DType type =
      std::array{dtype::u8, dtype::f16, dtype::f32, dtype::f32, dtype::f64}[random() % 5];
  const int rank = std::array{2, 3, 3, 4, 4, 4, 5, 6}[random() % 8];
  for (;;) {
    const double elements = least_bytes * std::pow(most_bytes / least_bytes, uniform()) /
                            static_cast<double>(type.bytes);
    std::vector<double> shares(detail::to_size(rank));
    for (double& share : shares) share = uniform();
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    const bool powers_of_two = random() % 5 == 0;
    IntList extents;
    for (const double share : shares) {
      const double bits = std::max(std::log2(elements) * share / total, 1.0);
      extents.push_back(std::llround(std::exp2(powers_of_two ? std::round(bits) : bits)));
    }
    const std::string from(detail::letters(rank));
    std::string to = from;
    for (std::size_t i = to.size(); i > 1; --i) std::swap(to[i - 1], to[random() % i]);
    const Layout source(type, from, extents);
    const auto bytes = static_cast<double>(source.size_bytes());
    if (to == from || bytes < least_bytes || bytes > most_bytes) continue;
    return {
        "random",
        detail::text("{} to {}", {detail::text_of(detail::geometry_of(source)), to.c_str()}).chars,
        from,
        to,
        source,
        source.as(to)};
  }
}

Workload planes_to_pixels(const std::string& group, DType type, const IntList& extents) {
  const Layout planes(type, "NCHW", extents);
  const std::string name = detail::text("{}_{}x{}x{}x{}", {dtype::name(type).c_str(), extents[0],
                                                           extents[1], extents[2], extents[3]})
                               .chars;
  return {group, name, "NCHW", "NHWC", planes, planes.as("NHWC")};
}

// A network halves its planes five times, and widens as it does.
Workload model_workload(std::mt19937_64& random) {
  const auto pick = [&](const auto& list) { return list[random() % list.size()]; };
  // Classifiers, Inception, detectors and segmenters.
  const std::vector<std::vector<int>> sides = {
      {224, 112, 56, 28, 14, 7},  {224, 112, 56, 28, 14, 7},   {299, 147, 73, 35, 17, 8},
      {384, 192, 96, 48, 24, 12}, {416, 208, 104, 52, 26, 13}, {512, 256, 128, 64, 32, 16},
      {640, 320, 160, 80, 40, 20}};
  const std::vector<std::vector<int>> channels = {{3, 3, 4},
                                                  {16, 24, 32, 48, 64, 96},
                                                  {24, 32, 64, 96, 128, 144, 256},
                                                  {40, 128, 192, 240, 255, 288, 512},
                                                  {80, 112, 256, 384, 480, 672, 768, 1024},
                                                  {160, 320, 512, 768, 960, 1280, 2048}};
  const DType type = pick(std::array{dtype::u8, dtype::f16, dtype::f32, dtype::f32, dtype::f64});
  for (;;) {
    const std::size_t depth = random() % channels.size();
    const int side = pick(sides)[depth];
    const int batch = pick(std::array{1, 1, 1, 2, 4, 8, 16, 32, 64});
    const Workload forth =
        planes_to_pixels("models", type, {batch, pick(channels[depth]), side, side});
    if (static_cast<double>(forth.from.size_bytes()) <= most_bytes)
      return random() % 2 == 0 ? forth : forth.reversed();
  }
}

std::vector<Workload> drawn(int64_t count, std::uint64_t seed, Workload (*draw)(std::mt19937_64&)) {
  std::mt19937_64 random(seed);
  std::vector<Workload> workloads;
  for (int64_t i = 0; i < count; ++i) workloads.push_back(draw(random));
  return workloads;
}

}  // namespace

std::vector<Workload> model_workloads(int64_t count, std::uint64_t seed) {
  return drawn(count, seed, model_workload);
}

std::vector<Workload> random_workloads(int64_t count, std::uint64_t seed) {
  return drawn(count, seed, random_workload);
}

std::vector<Workload> channel_workloads() {
  std::vector<Workload> workloads;
  for (const DType type : {dtype::u8, dtype::f16, dtype::f32, dtype::f64}) {
    for (int count = 2; count <= 16; ++count) {
      workloads.push_back(planes_to_pixels("channels", type, {1, count, 224, 224}));
      workloads.push_back(workloads.back().reversed());
    }
  }
  return workloads;
}

}  // namespace restride::bench
