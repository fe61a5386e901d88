// The cases of workloads.tsv.
#pragma once

#include <restride/restride.hpp>
#include <string>
#include <vector>

namespace restride::bench {

struct Workload {
  std::string group;
  std::string name;
  std::string from_format;  // Both are empty for a rearrangement.
  std::string to_format;
  // With the same axes, as a rearrangement's plan has them after splitting and merging.
  Layout from;
  Layout to;
};

// A row that is also reversed gives two workloads. Throws std::runtime_error on a bad row.
std::vector<Workload> load_workloads(const std::string& path);

}  // namespace restride::bench
