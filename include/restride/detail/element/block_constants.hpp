// What a Transform keeps of its BlockScales.
#pragma once

#include "restride/device.hpp"
#include "restride/dtype.hpp"
#include "restride/int_list.hpp"

namespace restride::detail {

// A view with plain strides, in a sixth of a view's size. Its units are a Geometry's.
struct ConstantTensor {
  bool is_set = false;
  const char* flaw = nullptr;  // Why the view could not be taken.
  const void* data = nullptr;
  DType dtype = dtype::f32;
  Device device = Device::cpu();
  int rank = 0;
  char names[max_rank] = {};
  int64_t extents[max_rank] = {};
  int64_t strides[max_rank] = {};
  int64_t offset = 0;
};

struct BlockConstants {
  char axis = '\0';
  int64_t block = 0;
  ConstantTensor scales;
  ConstantTensor zero_points;
  double zero_point = 0;  // For all blocks, if there is no tensor of them.
};

}  // namespace restride::detail
