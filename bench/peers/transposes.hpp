// For the peers that transpose one matrix on one thread: a job as a batch of those, shared out.
#pragma once

#include "contenders.hpp"

namespace restride::bench {

// (batch, rows, cols, run) to (batch, cols, rows, run), with `run` elements in a unit.
struct BatchedTranspose {
  int batch;
  int rows;
  int cols;
  int run;
};

// Part of one matrix, and where its transpose goes.
struct Piece {
  int rows;
  int cols;
  std::uint8_t* src;
  std::uint8_t* dst;
  std::size_t src_pitch;
  std::size_t dst_pitch;
};

inline std::optional<BatchedTranspose> as_batched_transpose(const Workload& workload) {
  std::optional<Permutation> p = as_permutation(workload);
  if (!p || p->axes.size() < 2) return std::nullopt;
  if (p->axes[0] != 0) {
    p->shape.insert(p->shape.begin(), 1);
    for (int& axis : p->axes) ++axis;
    p->axes.insert(p->axes.begin(), 0);
  }
  if (p->axes == std::vector{0, 2, 1}) {
    p->shape.push_back(1);
  } else if (p->axes != std::vector{0, 2, 1, 3}) {
    return std::nullopt;
  }
  const std::vector<int> shape(p->shape.begin(), p->shape.end());
  return BatchedTranspose{shape[0], shape[1], shape[2], shape[3]};
}

// The threads share the batch, or else the longer side.
template <class Call>
Route for_each_piece(const Job& job, const BatchedTranspose& t, Call call) {
  const int64_t unit = t.run * job.workload.to.dtype().bytes;
  const bool by_batch = t.batch >= job.threads;
  const bool by_rows = !by_batch && t.rows > t.cols;
  const bool by_cols = !by_batch && !by_rows;
  return [=] {
    parallel_ranges(
        job.threads,
        by_batch  ? t.batch
        : by_rows ? t.rows
                  : t.cols,
        [=](int64_t first, int64_t last) {
          const int64_t row = by_rows ? first : 0;
          const int64_t col = by_cols ? first : 0;
          const auto count = static_cast<int>(last - first);
          for (int64_t n = by_batch ? first : 0; n < (by_batch ? last : t.batch); ++n) {
            const int64_t start = n * t.rows * t.cols;
            call(Piece{by_rows ? count : t.rows, by_cols ? count : t.cols,
                       const_cast<std::uint8_t*>(job.src) + (start + row * t.cols + col) * unit,
                       job.dst + (start + col * t.rows + row) * unit,
                       static_cast<std::size_t>(t.cols * unit),
                       static_cast<std::size_t>(t.rows * unit)});
          }
        });
  };
}

}  // namespace restride::bench
