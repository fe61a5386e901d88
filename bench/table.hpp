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

// As a Markdown table. `contenders` starts with the copy and restride.
void print_table(std::ostream& out, const std::vector<Result>& results,
                 const std::vector<Contender>& contenders);

}  // namespace restride::bench
