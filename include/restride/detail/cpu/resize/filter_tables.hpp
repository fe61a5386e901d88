// The taps and weights of a rectangle of the tensor, in the form that the kernels take.
#pragma once

#include <utility>

#include "restride/detail/cpu/resize/kernels/plain.hpp"
#include "restride/detail/cpu/resize/line_reader.hpp"
#include "restride/detail/lower/batch.hpp"

namespace restride::detail {

// What a rectangle of the tensor takes from the frame. It decides how much scratch that needs.
struct Footprint {
  int64_t rows;       // The tensor's.
  int64_t cols;       // The tensor's, rounded up to whole groups.
  Interval line;      // The frame's columns.
  int64_t col_steps;  // Of four taps.
  int64_t row_pairs;  // Of taps.
};

struct RowTaps {
  std::int32_t first;
  std::int32_t count;
  std::int32_t step;
};

struct FilterTables {
  Footprint footprint;
  ColumnTable columns;
  const RowTaps* rows;
  const WeightPair* row_weights;
};

inline namespace RESTRIDE_ISA {

inline const PassKernels& passes_for(const Sampling& sampling, const ResizeKernels& kernels) {
  const Arithmetic arithmetic = sampling.method.arithmetic;
  return arithmetic == Arithmetic::real ? resizing::plain_kernels<passes::Real>
                                        : kernels.of_bytes[static_cast<int>(arithmetic)];
}

struct Reach {
  Interval pixels;
  int64_t most_taps;
};

RESTRIDE_NOINLINE inline Reach reach_of(const AxisFilter& filter, Interval positions) {
  // Inside the picture taps only move one way, and OpenCV's filters have a fixed number.
  const bool ends_tell_all = filter.is_inside(positions.begin, positions.count) && !filter.widens();
  int64_t begin = INT32_MAX;
  int64_t end = 0;
  int64_t most_taps = ends_tell_all ? filter.most_taps() : 0;
  for (int64_t i = 0; i < positions.count;
       i += ends_tell_all ? greater(positions.count - 1, 1) : 1) {
    const Taps taps = filter.taps_of(static_cast<std::int32_t>(positions.begin + i));
    begin = lesser(begin, taps.first);
    end = greater(end, taps.first + (taps.count - 1) * taps.step + 1);
    most_taps = greater(most_taps, taps.count);
  }
  return {{begin, end - begin}, most_taps};
}

inline Footprint footprint_of(const Sampling& sampling, const Rectangle& area) {
  const Reach across = reach_of(AxisFilter(sampling.cols, sampling.method, false), area.cols);
  const Reach down = reach_of(AxisFilter(sampling.rows, sampling.method, true), area.rows);
  const int64_t odd_col = across.pixels.begin & sampling.source.chroma_col_shift;
  return {area.rows.count,
          round_up(area.cols.count, resize_group),
          {across.pixels.begin - odd_col, across.pixels.count + odd_col},
          divide_up(across.most_taps, 4),
          divide_up(down.most_taps, 2)};
}

class TableBuilder {
 public:
  static int64_t scratch_bytes(const Footprint& footprint) {
    return Arena::room_for<std::int32_t>(footprint.cols) +
           Arena::room_for<WeightPair>(2 * footprint.cols * footprint.col_steps) +
           Arena::room_for<RowTaps>(footprint.rows) +
           Arena::room_for<WeightPair>(footprint.rows * footprint.row_pairs);
  }

  TableBuilder(const Sampling& sampling, const Rectangle& area, const Footprint& footprint)
      : sampling_(sampling), area_(area), footprint_(footprint) {}

  RESTRIDE_NOINLINE FilterTables build(const ResizeKernels& kernels, Arena& scratch) const {
    FilterTables tables{footprint_, build_columns(passes_for(sampling_, kernels).lanes, scratch),
                        nullptr, nullptr};
    build_rows(scratch, tables);
    return tables;
  }

 private:
  static WeightPair* take_zeros(Arena& scratch, int64_t count) {
    WeightPair* const pairs = scratch.take<WeightPair>(count);
    std::memset(pairs, 0, to_size(count) * sizeof(WeightPair));
    return pairs;
  }

  // The columns that only make up the last group have no weights, and start where the last does.
  ColumnTable build_columns(int lanes, Arena& scratch) const {
    const int64_t cols = footprint_.cols;
    const int64_t steps = footprint_.col_steps;
    const Interval line = footprint_.line;
    std::int32_t* const starts_bytes = scratch.take<std::int32_t>(cols);
    WeightPair* const weights = take_zeros(scratch, 2 * cols * steps);
    // A table for two taps needs less room: for a column, four bytes of weights and eight of
    // windows.
    Byte* const high_weights = reinterpret_cast<Byte*>(weights);
    Byte* const low_weights = high_weights + 2 * cols;
    Byte* const window_offsets = low_weights + 2 * cols;

    const int64_t most_taps = lanes == takes_two_taps ? 2 : 4 * steps;
    const int pixel_bytes = line_format_of(sampling_.source).pixel_bytes;
    const AxisFilter filter(sampling_.cols, sampling_.method, false);
    for (int64_t col = 0; col < area_.cols.count; ++col) {
      const Taps taps = filter.taps_of(static_cast<std::int32_t>(area_.cols.begin + col));
      const double total = filter.total_of(taps);
      // Near the end of the line, the taps without weight go first, so that few lie past it.
      const int64_t start = greater(lesser(taps.first - line.begin, line.count - most_taps), 0);
      starts_bytes[col] = static_cast<std::int32_t>(start * pixel_bytes);
      for (std::int32_t k = 0; k < taps.count; ++k) {
        const int64_t tap = taps.first - line.begin - start + k;
        const std::int32_t weight = filter.weight(taps, total, k);
        if (lanes != takes_two_taps) {
          set_weight(weights + weight_index(col, tap / 4, steps, lanes), tap % 4, weight);
          continue;
        }
        const std::int32_t short_weight = weight >> short_weight_bits;
        const int64_t high = lesser(short_weight / 16, 127);
        high_weights[2 * col + tap] = static_cast<Byte>(high);
        low_weights[2 * col + tap] = static_cast<Byte>(short_weight - 16 * high);
      }
    }
    for (int64_t col = area_.cols.count; col < cols; ++col)
      starts_bytes[col] = starts_bytes[col - 1];
    const bool has_windows =
        lanes == takes_two_taps && share_windows(starts_bytes, pixel_bytes, window_offsets);
    return {cols,
            starts_bytes,
            steps,
            weights,
            high_weights,
            low_weights,
            has_windows ? window_offsets : nullptr};
  }

  // False, with nothing changed, if two neighbours lie too far apart.
  bool share_windows(std::int32_t* starts_bytes, int pixel_bytes, Byte* window_offsets) const {
    for (int64_t col = 0; col < footprint_.cols; col += 2) {
      if (magnitude(starts_bytes[col + 1] - starts_bytes[col]) + 2 * pixel_bytes > 16) return false;
    }
    for (int64_t col = 0; col < footprint_.cols; col += 2) {
      const auto window =
          static_cast<std::int32_t>(lesser(starts_bytes[col], starts_bytes[col + 1]));
      const auto first = static_cast<Byte>(std::exchange(starts_bytes[col], window) - window);
      const auto second = static_cast<Byte>(std::exchange(starts_bytes[col + 1], window) - window);
      for (int64_t c = 0; c < max_pixel_channels; ++c)
        write_element(window_offsets + window_index(col) + 4 * c,
                      Pixel<Byte>{{first, first, second, second}});
    }
    return true;
  }

  void build_rows(Arena& scratch, FilterTables& tables) const {
    RowTaps* const rows = scratch.take<RowTaps>(footprint_.rows);
    WeightPair* const weights = take_zeros(scratch, footprint_.rows * footprint_.row_pairs);
    const AxisFilter filter(sampling_.rows, sampling_.method, true);
    for (int64_t row = 0; row < footprint_.rows; ++row) {
      const Taps taps = filter.taps_of(static_cast<std::int32_t>(area_.rows.begin + row));
      const double total = filter.total_of(taps);
      rows[row] = {taps.first, taps.count, taps.step};
      for (std::int32_t k = 0; k < taps.count; ++k)
        set_weight(weights + row * footprint_.row_pairs, k, filter.weight(taps, total, k));
    }
    tables.rows = rows;
    tables.row_weights = weights;
  }

  const Sampling& sampling_;
  const Rectangle& area_;
  const Footprint& footprint_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
