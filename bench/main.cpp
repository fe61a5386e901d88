// Runs workloads.tsv. Each benchmark is one Race: an iteration is a round in which every contender
// takes a turn, the reported time is restride's, and the counters are everyone's median seconds.
#include <benchmark/benchmark.h>

#include <iostream>
#include <restride/interop/openmp.hpp>
#include <sstream>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"
#include "cli/files.hpp"
#include "record.hpp"
#include "sweeps.hpp"
#include "table.hpp"

namespace restride::bench {
namespace {

struct Settings {
  std::string workloads;
  std::vector<int64_t> threads = {1, 2};
  int64_t rounds = 11;
  int64_t runs = 1;
  int64_t misalignment = 0;
  int64_t drawn = 60;
  int64_t seed = 1;
  std::string peers = "all";
  std::string python;
  std::string released;
  std::string chart;
  std::string record;
  std::string commit = "unknown";
};

void print_help() {
  std::cout << "  --workloads=FILE   only these cases, in the form of bench/workloads.tsv\n"
               "  --drawn=60         cases in each of the groups models and random\n"
               "  --seed=1           for drawing them\n"
               "  --threads=1,2      thread counts\n"
               "  --rounds=11        samples of each contender\n"
               "  --runs=1           passes over all cases; the tables give the median\n"
               "  --misalign=0       bytes from a cache line to the buffers\n"
               "  --peers=all        or none, or some of naive,Eigen,OpenCV,oneDNN,IPP,OpenBLAS\n"
               "  --python=PROGRAM   also race the PyTorch and NumPy that this interpreter has\n"
               "  --released=FILE.so also race an earlier release's shared library\n"
               "  --chart=FILE.svg   draw the headline's geomeans\n"
               "  --record=FILE.tsv  keep every figure, with the machine and --commit=HASH\n"
               "and Google Benchmark's, such as --benchmark_filter=core/stem\n";
}

Settings parse_settings(const std::vector<std::string>& arguments) {
  Settings settings;
  const std::map<std::string, std::string*> texts = {
      {"--workloads", &settings.workloads}, {"--peers", &settings.peers},
      {"--python", &settings.python},       {"--released", &settings.released},
      {"--chart", &settings.chart},         {"--record", &settings.record},
      {"--commit", &settings.commit}};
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
    if (texts.count(name) != 0) {
      *texts.at(name) = value;
    } else if (name == "--threads") {
      settings.threads = integers(1, 1024);
    } else if (name == "--rounds") {
      settings.rounds = integers(1, 10000)[0];
    } else if (name == "--runs") {
      settings.runs = integers(1, 100)[0];
    } else if (name == "--misalign") {
      settings.misalignment = integers(0, 63)[0];
    } else if (name == "--drawn") {
      settings.drawn = integers(0, 10000)[0];
    } else if (name == "--seed") {
      settings.seed = integers(0, INT32_MAX)[0];
    } else {
      throw cli::UsageError("unknown option " + argument + "; see --help");
    }
  }
  return settings;
}

Routes planned_routes(const Job& job) {
  return {[job, plan = job.workload.plan(), executor = openmp_executor(job.threads)] {
    benchmark::DoNotOptimize(plan.run(job.src, job.dst, executor).ok());
  }};
}

// With planning, which only shows on small tensors. The axes are the user's, not merged.
Routes one_shot_routes(const Job& job) {
  const Workload& workload = job.workload;
  if (workload.group != "tiny" || !as_permutation(workload) ||
      workload.from_format.size() != workload.to_format.size())
    return {};
  IntList axes;
  for (const char axis : workload.to_format)
    axes.push_back(static_cast<int64_t>(workload.from_format.find(axis)));
  return {[job, axes, bytes = workload.from.dtype().bytes, shape = workload.from.extents()] {
    benchmark::DoNotOptimize(permute(job.src, job.dst, bytes, shape, axes).ok());
  }};
}

std::vector<Workload> choose_workloads(const Settings& settings) {
  if (!settings.workloads.empty()) return load_workloads(settings.workloads);
  std::vector<Workload> all = load_workloads(default_workloads);
  const auto seed = static_cast<std::uint64_t>(settings.seed);
  for (const auto& more : {channel_workloads(), model_workloads(settings.drawn, seed),
                           random_workloads(settings.drawn, seed)})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

std::vector<Contender> choose_contenders(const std::string& peers) {
  std::vector<Contender> contenders = {
      copy_contender(), {"restride", "", planned_routes}, {one_shot, "", one_shot_routes}};
  const std::vector<Contender> known = {naive_contender(),  eigen_contender(),
                                        opencv_contender(), onednn_contender(),
                                        ipp_contender(),    openblas_contender()};
  if (peers == "all") contenders.insert(contenders.end(), known.begin(), known.end());
  std::istringstream names(peers == "all" || peers == "none" ? "" : peers);
  for (std::string name; std::getline(names, name, ',');) {
    const auto peer = std::find_if(known.begin(), known.end(),
                                   [&](const Contender& each) { return each.name == name; });
    if (peer == known.end())
      throw cli::UsageError("there is no peer called " + name + "; see --help");
    contenders.push_back(*peer);
  }
  return contenders;
}

void report(const Settings& settings, const std::vector<Contender>& contenders,
            const std::vector<Result>& results) {
  std::cout << "\nSpeed as a fraction of the fastest plain copy, on the "
            << tier_name(make_plan(Layout(), Layout()).tier()) << " tier.\n";
  for (const Contender& contender : contenders) {
    if (contender.routes == nullptr && !contender.timer)
      std::cout << contender.name << " was not found when this was built, so it is missing.\n";
    if (!contender.version.empty()) std::cout << contender.name << " " << contender.version << "\n";
  }
  std::vector<std::string> names;
  for (const char* name : {"restride", one_shot, "released", "IPP", "OpenCV", "oneDNN", "OpenBLAS",
                           "Eigen", "PyTorch", "NumPy", "naive"}) {
    const auto has_run = [&](const Result& result) { return result.times.count(name) != 0; };
    if (std::any_of(results.begin(), results.end(), has_run)) names.emplace_back(name);
  }
  print_tables(std::cout, results, names);
  if (!settings.chart.empty()) cli::write_text(settings.chart, chart(results, names));
  if (!settings.record.empty())
    cli::write_text(settings.record, record(settings.commit, contenders, results, names));
}

int run(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, print_help);
  const Settings settings = parse_settings({argv + 1, argv + argc});
  const std::vector<Workload> workloads = choose_workloads(settings);
  std::vector<Contender> contenders = choose_contenders(settings.peers);
  if (!settings.python.empty()) {
    for (const Contender& peer : python_contenders(settings.python)) contenders.push_back(peer);
  }
  if (!settings.released.empty()) contenders.push_back(released_contender(settings.released));
  std::vector<Result> results;
  std::vector<int64_t> passes;
  for (int64_t i = 0; i < settings.runs; ++i)
    passes.insert(passes.end(), settings.threads.begin(), settings.threads.end());
  for (const int64_t thread_count : passes) {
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
  if (!results.empty()) report(settings, contenders, merge_runs(results));
  return 0;
}

}  // namespace
}  // namespace restride::bench

int main(int argc, char** argv) {
  return restride::cli::run_reporting_errors("restride-suite",
                                             [&] { return restride::bench::run(argc, argv); });
}
