// Real work that reads a tensor, and whose speed depends on the layout.
#pragma once

#include <restride/restride.hpp>
#include <string>
#include <vector>

#include "stopwatch.hpp"

namespace restride::bench {

struct Prepared {
  Route route;       // Empty where the consumer cannot run.
  std::string note;  // The kernel, or why not.
};

struct Consumer {
  const char* name;
  bool keeps_layout;
  // The tensor has the axes N, C, H and W. `result` has room for another like it, or for one
  // double a channel, padding included.
  Prepared (*prepare)(const ConstView& tensor, void* result, int threads);
};

Prepared prepare_convolution(const ConstView& tensor, void* result, int threads);
Prepared prepare_depthwise(const ConstView& tensor, void* result, int threads);
Prepared prepare_pooling(const ConstView& tensor, void* result, int threads);
Prepared prepare_channel_sums(const ConstView& tensor, void* result, int threads);

inline constexpr Consumer consumers[] = {
    {"3x3 convolution (oneDNN)", true, prepare_convolution},
    {"3x3 depthwise convolution (oneDNN)", true, prepare_depthwise},
    {"3x3 max pooling (oneDNN)", true, prepare_pooling},
    {"sum of each channel (Eigen, one thread)", false, prepare_channel_sums},
};

}  // namespace restride::bench
