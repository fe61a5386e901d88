// The benchmark's result: each contender's speed as a fraction of copy, with geomeans.
#pragma once

#include <ostream>

#include "race.hpp"

namespace restride::bench {

struct Result {
  const Workload* workload;
  int threads;
  Times times;
};

// One result for each case and thread count, with each contender's median fraction over the runs.
std::vector<Result> merge_runs(const std::vector<Result>& results);

// As Markdown tables: every case, then the geomeans. `names` are the contenders to show.
void print_tables(std::ostream& out, const std::vector<Result>& results,
                  const std::vector<std::string>& names);

// The geomeans over the headline's groups, as SVG.
std::string chart(const std::vector<Result>& results, const std::vector<std::string>& names);

}  // namespace restride::bench
