// restride-sweep [SHAPES [SEED [ROWS]]]: how far the estimate is from the best that measuring
// finds.
//
// For each of the random and of the model-like shapes, measured planning searches the schedules.
// Its winner then races the estimate afresh, with the built-in profile and with the default one.
#include <iostream>
#include <restride/detail/cpu/families.hpp>
#include <restride/tuning.hpp>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"
#include "present.hpp"
#include "race.hpp"
#include "sweeps.hpp"

namespace restride::bench {
namespace {

// As Options::tuning, it makes a plan treat this CPU as one that has no row.
class UnknownFamily final : public detail::MeasuredChoices {
  const detail::Choice* find(std::uint64_t /*key*/) const override { return nullptr; }
  const detail::MachineProfile* profile() const override { return &profile_; }

  detail::MachineProfile profile_ = detail::default_profile(cache_sizes());
};

struct Outcome {
  std::string name;
  int64_t bytes;
  const char* strategy;
  double of_copy;
  double of_best;  // The best candidate's time over the estimate's.
  double default_of_best;
  std::string best;
};

Outcome try_workload(const Workload& workload) {
  constexpr double runs_to_search_for = 400;
  const Buffers buffers(workload, 0);
  const Job job = buffers.job(1);
  const auto route_with = [&](const detail::MeasuredChoices* tuning) {
    Options options;
    options.tuning = tuning;
    const Route route = [&job, plan = workload.plan(options)] {
      cli::require(plan.run(job.src, job.dst));
    };
    if (!buffers.gives_right_result(route, false))
      throw cli::Failure("the result is wrong for " + workload.name);
    return route;
  };
  const UnknownFamily unknown;
  Routes routes{route_with(nullptr), route_with(&unknown)};
  Tuning tuning;
  cli::require(tuning.measure(workload.from, workload.to,
                              std::max(0.2, runs_to_search_for * Stopwatch(routes[0]).estimate())));
  routes.push_back(route_with(&tuning));
  for (const Route& copy : copy_contender().routes(job)) routes.push_back(copy);

  const std::vector<double> seconds = median_seconds(routes, 5);
  const double best = *std::min_element(seconds.begin(), seconds.begin() + 3);
  // The only entry of the text, between its key and its label.
  const std::string text = tuning.to_text();
  const std::size_t end =
      text.rfind(',', text.find(dtype::name(workload.from.dtype()) + std::string(" ")));
  const std::size_t begin = text.find(',', text.rfind('\n', end)) + 1;
  return {workload.name,
          workload.from.size_bytes(),
          workload.plan().strategy(),
          *std::min_element(seconds.begin() + 3, seconds.end()) / seconds[0],
          best / seconds[0],
          best / seconds[1],
          text.substr(begin, end - begin)};
}

double geomean_of(const std::vector<Outcome>& outcomes, double Outcome::*figure) {
  std::vector<double> figures(outcomes.size());
  std::transform(outcomes.begin(), outcomes.end(), figures.begin(), std::mem_fn(figure));
  return geomean(figures);
}

void print_worst(std::vector<Outcome> outcomes, double Outcome::*figure, std::size_t count,
                 const char* title) {
  std::sort(outcomes.begin(), outcomes.end(),
            [&](const Outcome& a, const Outcome& b) { return a.*figure < b.*figure; });
  outcomes.resize(std::min(outcomes.size(), count));
  std::vector<Row> rows{
      {title, "KiB", "kernel", "of copy", "of the best", "the best, as in a tuning file"}};
  for (const Outcome& outcome : outcomes) {
    rows.push_back({outcome.name, std::to_string(outcome.bytes / 1024), outcome.strategy,
                    fixed(outcome.of_copy, 2), fixed(outcome.of_best, 2), outcome.best});
  }
  print_rows(std::cout << '\n', rows);
}

void sweep(const std::vector<Workload>& workloads, std::size_t rows) {
  std::vector<Outcome> outcomes(workloads.size());
  std::transform(workloads.begin(), workloads.end(), outcomes.begin(), try_workload);
  print_worst(outcomes, &Outcome::of_copy, rows, "slowest");
  print_worst(outcomes, &Outcome::of_best, rows, "worst estimates");
  const auto slow = std::count_if(outcomes.begin(), outcomes.end(),
                                  [](const Outcome& outcome) { return outcome.of_copy < 0.25; });
  std::cout << '\n'
            << workloads[0].group << ", " << outcomes.size()
            << " shapes, geomeans: " << fixed(geomean_of(outcomes, &Outcome::of_copy), 3)
            << " of copy, with " << slow << " under 0.25; "
            << fixed(geomean_of(outcomes, &Outcome::of_best), 3)
            << " of the best candidate, and with the default profile "
            << fixed(geomean_of(outcomes, &Outcome::default_of_best), 3) << '\n';
}

int run(const std::vector<std::string>& arguments) {
  const auto argument = [&](std::size_t i, int64_t usual) {
    const cli::Shape values =
        i < arguments.size() ? cli::parse_integers("an argument", arguments[i]) : cli::Shape{usual};
    if (arguments.size() > 3 || values.size() != 1 || values[0] < 1)
      throw cli::UsageError("usage: restride-sweep [SHAPES [SEED [ROWS]]]");
    return values[0];
  };
  for (const auto draw : {random_workloads, model_workloads})
    sweep(draw(argument(0, 120), static_cast<std::uint64_t>(argument(1, 1))),
          detail::to_size(argument(2, 10)));
  return 0;
}

}  // namespace
}  // namespace restride::bench

int main(int argc, char** argv) {
  return restride::cli::run_reporting_errors("restride-sweep", [&] {
    return restride::bench::run({argv + 1, argv + argc});
  });
}
