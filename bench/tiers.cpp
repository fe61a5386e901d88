// restride-tiers [GROUP [ROUNDS]]: the best tier and the portable one, beside a plain loop and a
// copy, on one thread. It needs no other library, so it also runs as WebAssembly.
#include <iostream>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"
#include "present.hpp"
#include "race.hpp"

namespace restride::bench {
namespace {

template <Tier MaxTier>
Routes routes_on(const Job& job) {
  Options options;
  options.max_tier = MaxTier;
  return {[job, plan = job.workload.plan(options)] { cli::require(plan.run(job.src, job.dst)); }};
}

// Each figure is the first contender's time over the second's.
struct Column {
  const char* title;
  const char* reference;
  const char* contender;
  std::vector<double> figures = {};
};

void race_group(const std::string& group, int64_t rounds) {
  const std::vector<Contender> contenders = {copy_contender(),
                                             naive_contender(),
                                             {"restride", "", routes_on<Tier::best>},
                                             {portable_tier, "", routes_on<Tier::portable>}};
  Column columns[] = {{"times the loop", "naive", "restride"},
                      {"of copy", "copy", "restride"},
                      {"portable: times the loop", "naive", portable_tier},
                      {"portable: of copy", "copy", portable_tier}};
  std::vector<Row> rows{{tier_name(make_plan(Layout(), Layout()).tier()), "us"}};
  for (const Column& column : columns) rows[0].emplace_back(column.title);

  for (const Workload& workload : load_workloads(default_workloads)) {
    if (workload.group != group) continue;
    Race race(workload, 1, 0, contenders);
    for (int64_t i = 0; i < rounds; ++i) race.run_round();
    const Times seconds = race.medians();
    Row& row = rows.emplace_back(Row{workload.name, fixed(seconds.at("restride") * 1e6, 1)});
    for (Column& column : columns) {
      column.figures.push_back(seconds.at(column.reference) / seconds.at(column.contender));
      row.push_back(fixed(column.figures.back(), 2));
    }
  }
  if (rows.size() == 1) throw cli::UsageError("bench/workloads.tsv has no group " + group);

  Row& last = rows.emplace_back(Row{"geomean", ""});
  for (const Column& column : columns) last.push_back(fixed(geomean(column.figures), 2));
  print_rows(std::cout, rows);
}

int run(const std::vector<std::string>& arguments) {
  const cli::Shape rounds =
      arguments.size() > 1 ? cli::parse_integers("ROUNDS", arguments[1]) : cli::Shape{11};
  if (arguments.size() > 2 || rounds.size() != 1 || rounds[0] < 1)
    throw cli::UsageError("usage: restride-tiers [GROUP [ROUNDS]]");
  race_group(arguments.empty() ? "core" : arguments[0], rounds[0]);
  return 0;
}

}  // namespace
}  // namespace restride::bench

int main(int argc, char** argv) {
  return restride::cli::run_reporting_errors("restride-tiers", [&] {
    return restride::bench::run({argv + 1, argv + argc});
  });
}
