// The oracle: a layout as plain lists of offsets, worked out without the library.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <restride/restride.hpp>
#include <string>
#include <vector>

namespace restride::test {

using Extents = std::map<char, int64_t>;
using Offsets = std::vector<int64_t>;

// An element's offset is the sum of one entry from each axis.
struct AxisModel {
  Offsets elements;
  Offsets padding_before;
  Offsets padding_after;
};

// One dimension in memory. Outermost first, they spell a format.
struct TermModel {
  char axis;
  int64_t block = 0;
  int64_t pad_multiple = 1;
  int64_t gap_bytes = 0;  // Added to the stride.
};

// A Layout and what it should mean, changed together.
struct TensorModel {
  TensorModel(int64_t bytes_per_element, const std::vector<TermModel>& terms,
              const Extents& extents);
  // A format in the grammar, without padding rules or gaps.
  TensorModel(int64_t bytes_per_element, const std::string& format, const Extents& extents);

  TensorModel& crop(char axis, int64_t begin, int64_t end);
  TensorModel& step(char axis, int64_t step);
  TensorModel& flip(char axis);
  TensorModel& broadcast(char axis, int64_t extent);

  int64_t extent(char axis) const { return static_cast<int64_t>(axes.at(axis).elements.size()); }
  // The bytes [first, second) that elements and padding lie in.
  std::pair<int64_t, int64_t> span() const;

  Layout layout;
  std::map<char, AxisModel> axes;
  int64_t element_bytes;
  std::string history;  // For failure messages.
};

// Calls `visit(src_offset, dst_offset)` for each element.
void for_each_element(const TensorModel& from, const TensorModel& to,
                      const std::function<void(int64_t, int64_t)>& visit);

// Calls `visit(offset)` for each element and each slot of padding.
void for_each_slot(const TensorModel& tensor, const std::function<void(int64_t)>& visit);

}  // namespace restride::test
