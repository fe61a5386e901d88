// One run of the benchmark as a file to keep: what was run, on what, and every case's figures.
#pragma once

#include "table.hpp"

namespace restride::bench {

// Tab-separated, after some lines of comment. `names` are the contenders to show.
std::string record(const std::string& commit, const std::vector<Contender>& contenders,
                   const std::vector<Result>& results, const std::vector<std::string>& names);

}  // namespace restride::bench
