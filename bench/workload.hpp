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
  // For a row that converts: y = (x - offsets[c]) * scales[c], with one constant or one a channel.
  std::vector<float> offsets = {};
  std::vector<float> scales = {};
  bool swaps_channels = false;

  bool converts() const { return !scales.empty(); }
  Plan plan(const Options& options = {}) const;
  // For one that only moves.
  Workload reversed() const;
};

// The path of workloads.tsv in the source tree.
extern const char* const default_workloads;

// A row that is also reversed gives two workloads. Throws std::runtime_error on a bad row.
std::vector<Workload> load_workloads(const std::string& path);

}  // namespace restride::bench
