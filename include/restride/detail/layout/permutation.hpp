// numpy.transpose's arguments, checked and brought within max_rank axes.
#pragma once

#include "restride/detail/layout/arrange.hpp"

namespace restride::detail {

// Axis i of the result is axis axes[i] of the source, counted from 0.
struct Permutation {
  IntList shape;
  IntList axes;
};

inline namespace RESTRIDE_ISA {

constexpr int counted_from_first(int64_t axis, int rank) {
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

constexpr Status check_permutation(const IntList& shape, const IntList& axes) {
  if (const int64_t rank = greater(shape.size(), axes.size()); rank > max_permuted_rank)
    return fail(StatusCode::unsupported, "rank {} is over the limit of {}",
                {rank, max_permuted_rank});
  const int rank = shape.size();
  if (axes.size() != rank) {
    return fail(StatusCode::invalid_argument, "axes {} has {} entries, but shape {} has {}",
                {text_of(axes), axes.size(), text_of(shape), rank});
  }
  std::uint64_t listed = 0;
  for (int i = 0; i < rank; ++i) {
    const int64_t given = axes[i];
    if (given < -rank || given >= rank) {
      return fail(StatusCode::invalid_argument, "axes {}: {} is out of range for rank {}",
                  {text_of(axes), given, rank});
    }
    const int axis = counted_from_first(given, rank);
    if ((listed >> axis & 1) != 0) {
      return fail(StatusCode::invalid_argument, "axes {}: axis {} is listed twice",
                  {text_of(axes), axis});
    }
    listed |= std::uint64_t{1} << axis;
  }
  return {};
}

// Drops the axes of extent 1, and joins those that are neighbours in the same order on both sides.
RESTRIDE_COLD inline Status merge_axes(const IntList& shape, const IntList& axes,
                                       Permutation& merged) {
  struct Run {
    int first;  // Its axes in the source.
    int last;
    int64_t extent;
  };
  const auto next_long_axis = [&](int axis) {
    for (++axis; axis < shape.size() && shape[axis] == 1;) ++axis;
    return axis;
  };
  FixedVector<Run, max_permuted_rank> runs;  // In the order of the result.
  // NOLINTNEXTLINE(modernize-loop-convert): an IntList's end() stops at max_rank.
  for (int i = 0; i < axes.size(); ++i) {
    const int axis = counted_from_first(axes[i], shape.size());
    if (shape[axis] < 0)
      return fail(StatusCode::invalid_argument, "axis {}: extent {} is negative",
                  {axis, shape[axis]});
    if (shape[axis] == 1) continue;
    if (runs.empty() || next_long_axis(runs.back().last) != axis) runs.push_back({axis, axis, 1});
    runs.back() = {runs.back().first, axis, saturating_product(runs.back().extent, shape[axis])};
  }
  if (runs.size() > max_rank) {
    return fail(StatusCode::unsupported,
                "rank {} is over the limit of {}, and merging neighbours still leaves {} axes",
                {shape.size(), max_rank, runs.size()});
  }
  int64_t extents[max_rank] = {};
  for (const Run& run : runs) {
    int position = 0;
    for (const Run& other : runs) position += other.first < run.first ? 1 : 0;
    extents[position] = run.extent;
    merged.axes.push_back(position);
  }
  merged.shape = IntList(extents, runs.size());
  return {};
}

// Axes are merged only where there are too many, since a tuning file knows them as they were given.
inline Status make_permutation(const IntList& shape, const IntList& axes, Permutation& result) {
  RESTRIDE_TRY(check_permutation(shape, axes));
  if (shape.size() > max_rank) return merge_axes(shape, axes, result);
  for (int i = 0; i < shape.size(); ++i) {
    result.shape.push_back(shape[i]);
    result.axes.push_back(counted_from_first(axes[i], shape.size()));
  }
  return {};
}

// The format of the result, where the source's is A, B, C and so on.
constexpr Text permuted_names(const Permutation& permutation) {
  Text names{};
  for (const int64_t axis : permutation.axes) append_char(names, static_cast<char>('A' + axis));
  return names;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
