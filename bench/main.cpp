// Runs workloads.tsv. Each benchmark is one Race: an iteration is a round in which every contender
// takes a turn, the reported time is restride's, and the counters are everyone's median seconds.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <iostream>
#include <restride/interop/openmp.hpp>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"
#include "table.hpp"

namespace restride::bench {
namespace {

struct Settings {
  std::string workloads = default_workloads;
  std::vector<int64_t> threads = {1, 2};
  int64_t rounds = 11;
  int64_t misalignment = 0;
};

void print_help() {
  std::cout << "  --workloads=FILE   cases in the form of bench/workloads.tsv\n"
               "  --threads=1,2      thread counts\n"
               "  --rounds=11        samples of each contender\n"
               "  --misalign=0       bytes from a cache line to the buffers\n"
               "and Google Benchmark's, such as --benchmark_filter=core/stem\n";
}

Settings parse_settings(const std::vector<std::string>& arguments) {
  Settings settings;
  for (const std::string& argument : arguments) {
    const std::string name = argument.substr(0, argument.find('='));
    const std::string value = argument.substr(std::min(name.size() + 1, argument.size()));
    const auto integers = [&](int64_t low, int64_t high) {
      auto values = cli::parse_integers(name, value);
      const bool fit = std::all_of(values.begin(), values.end(),
                                   [&](int64_t v) { return v >= low && v <= high; });
      if (values.empty() || !fit)
        throw cli::UsageError(
            detail::text("{} must be from {} to {}", {name.c_str(), low, high}).chars);
      return values;
    };
    if (name == "--workloads") {
      settings.workloads = value;
    } else if (name == "--threads") {
      settings.threads = integers(1, 1024);
    } else if (name == "--rounds") {
      settings.rounds = integers(1, 10000)[0];
    } else if (name == "--misalign") {
      settings.misalignment = integers(0, 63)[0];
    } else {
      throw cli::UsageError("unknown option " + argument + "; see --help");
    }
  }
  return settings;
}

Routes restride_routes(const Job& job) {
  return {[job, plan = job.workload.plan(), executor = openmp_executor(job.threads)] {
    benchmark::DoNotOptimize(plan.run(job.src, job.dst, executor).ok());
  }};
}

int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, print_help);
  const Settings settings = parse_settings({argv + 1, argv + argc});
  const std::vector<Workload> workloads = load_workloads(settings.workloads);
  const std::vector<Contender> contenders = {copy_contender(),   {"restride", "", restride_routes},
                                             naive_contender(),  eigen_contender(),
                                             opencv_contender(), onednn_contender()};
  std::vector<Result> results;
  for (const int64_t thread_count : settings.threads) {
    for (const Workload& workload : workloads) {
      const auto body = [&, threads = static_cast<int>(thread_count)](benchmark::State& state) {
        Race race(workload, threads, static_cast<int>(settings.misalignment), contenders);
        while (state.KeepRunning()) state.SetIterationTime(race.run_round());
        results.push_back({&workload, threads, race.medians()});
        for (const auto& [name, seconds] : results.back().times) state.counters[name] = seconds;
      };
      const std::string name =
          workload.group + "/" + workload.name + "/threads:" + std::to_string(thread_count);
      benchmark::RegisterBenchmark(name.c_str(), body)
          ->UseManualTime()
          ->Iterations(settings.rounds)
          ->Unit(benchmark::kMicrosecond);
    }
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  if (!results.empty()) print_table(std::cout, results, contenders);
  return 0;
}

}  // namespace
}  // namespace restride::bench

int main(int argc, char** argv) {
  return restride::cli::run_reporting_errors("restride-suite",
                                             [&] { return restride::bench::run(argc, argv); });
}
