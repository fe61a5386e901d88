// Takes the tensors of one file to another: chooses which to convert, copies the rest, and reports.
// All that can be checked is checked before the output is opened.
#pragma once

#include "cli/input.hpp"
#include "cli/npy_layout.hpp"

namespace restride::cli {

// One tensor, as a subcommand is asked to plan it.
struct Subject {
  NpyHeader array;
  bool is_raw;  // Then its shape is its logical extents.
  DType result_dtype;
  Device device;
  Options options;
};

struct Planned {
  Plan plan;
  Layout from;
  Layout to;
  Shape shape;  // The result's, unless it is raw.
};

// What sets one subcommand apart from the others.
struct Operation {
  // Without --only, an archive's tensors are converted if they fit, and else copied.
  std::function<bool(const NpyHeader&)> fits;
  std::string what_fits;  // Such as "the rank of NCHW".
  std::function<Planned(const Subject&)> plan;
};

void convert_file(const Request& request, const Operation& operation);

}  // namespace restride::cli
