// restride-sweep [SHAPES [SEED [ROWS]]]: checks the dispatcher on random permutations.
//
// For each shape it times every candidate that measured planning would try. The fastest three then
// race the estimate and a plain copy afresh, since the best of many single samples is partly luck.
#include <array>
#include <iostream>
#include <numeric>
#include <random>
#include <restride/detail/tuning/candidates.hpp>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"
#include "present.hpp"
#include "race.hpp"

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
        "sweep",
        detail::text("{} to {}", {detail::text_of(detail::geometry_of(source)), to.c_str()}).chars,
        from,
        to,
        source,
        source.as(to)};
  }
}

struct Outcome {
  std::string name;
  int64_t bytes;
  const char* strategy;
  double of_copy;
  double of_best;  // The best candidate's time over the estimate's.
  std::string best;
};

Outcome try_workload(const Workload& workload) {
  const Buffers buffers(workload, 0);
  const Job job = buffers.job(1);
  const std::vector<detail::Candidate> candidates =
      detail::candidates_for(workload.plan(), Stores::automatic);
  std::vector<Route> routes;
  std::vector<const char*> strategies;
  for (const detail::Candidate& candidate : candidates) {
    const detail::FixedChoice chosen(candidate.choice);
    Options options;
    options.tuning = &chosen;
    const Plan plan = workload.plan(options);
    routes.emplace_back([&job, plan] { cli::require(plan.run(job.src, job.dst)); });
    strategies.push_back(plan.strategy());
  }
  const std::vector<double> first_look = median_seconds(routes, 1);
  std::vector<std::size_t> finalists(routes.size());
  std::iota(finalists.begin(), finalists.end(), 0);
  std::sort(finalists.begin() + 1, finalists.end(),
            [&](std::size_t a, std::size_t b) { return first_look[a] < first_look[b]; });
  finalists.resize(std::min<std::size_t>(finalists.size(), 4));

  Routes final_routes = copy_contender().routes(job);
  const auto copies = static_cast<std::ptrdiff_t>(final_routes.size());
  for (const std::size_t finalist : finalists) {
    if (!buffers.gives_right_result(routes[finalist], false))
      throw cli::Failure("the result is wrong for " + workload.name);
    final_routes.push_back(routes[finalist]);
  }
  const std::vector<double> seconds = median_seconds(final_routes, 5);
  const auto estimate = seconds.begin() + copies;
  const auto fastest = std::min_element(estimate, seconds.end());
  const std::size_t best = finalists.begin()[fastest - estimate];
  const detail::Choice& choice = candidates[best].choice;
  return {
      workload.name,
      workload.from.size_bytes(),
      strategies[0],
      *std::min_element(seconds.begin(), estimate) / *estimate,
      *fastest / *estimate,
      detail::text("{}, {} KiB, prefetch {}, streaming {}",
                   {strategies[best], choice.block_bytes / 1024, choice.prefetch, choice.streaming})
          .chars};
}

// Returns the geomean.
double print_worst(std::vector<Outcome> outcomes, double Outcome::*figure, std::size_t count,
                   const char* title) {
  std::sort(outcomes.begin(), outcomes.end(),
            [&](const Outcome& a, const Outcome& b) { return a.*figure < b.*figure; });
  std::vector<Row> rows{{title, "KiB", "kernel", "of copy", "of the best", "the best candidate"}};
  std::vector<double> figures;
  for (const Outcome& outcome : outcomes) {
    figures.push_back(outcome.*figure);
    if (rows.size() <= count)
      rows.push_back({outcome.name, std::to_string(outcome.bytes / 1024), outcome.strategy,
                      fixed(outcome.of_copy, 2), fixed(outcome.of_best, 2), outcome.best});
  }
  print_rows(std::cout, rows);
  std::cout << '\n';
  return geomean(figures);
}

int run(const std::vector<std::string>& arguments) {
  const auto argument = [&](std::size_t i, int64_t usual) {
    const cli::Shape values =
        i < arguments.size() ? cli::parse_integers("an argument", arguments[i]) : cli::Shape{usual};
    if (arguments.size() > 3 || values.size() != 1 || values[0] < 1)
      throw cli::UsageError("usage: restride-sweep [SHAPES [SEED [ROWS]]]");
    return detail::to_size(values[0]);
  };
  std::mt19937_64 random(argument(1, 1));
  std::vector<Outcome> outcomes;
  while (outcomes.size() < argument(0, 300))
    outcomes.push_back(try_workload(random_workload(random)));
  const double of_copy = print_worst(outcomes, &Outcome::of_copy, argument(2, 10), "slowest");
  const double of_best =
      print_worst(outcomes, &Outcome::of_best, argument(2, 10), "worst estimates");
  const auto slow = std::count_if(outcomes.begin(), outcomes.end(),
                                  [](const Outcome& outcome) { return outcome.of_copy < 0.25; });
  std::cout << outcomes.size() << " shapes: " << fixed(of_copy, 3) << " of copy and "
            << fixed(of_best, 3) << " of the best candidate in geomean; " << slow
            << " under 0.25 of copy\n";
  return 0;
}

}  // namespace
}  // namespace restride::bench

int main(int argc, char** argv) {
  return restride::cli::run_reporting_errors("restride-sweep", [&] {
    return restride::bench::run({argv + 1, argv + argc});
  });
}
