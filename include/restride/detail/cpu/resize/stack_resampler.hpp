// Fills a small tile with no memory but the stack's arena.
//
// Whatever the tables and the ring of a rectangle need, half of it needs less. So a tile is cut
// until its pieces fit. A picture that shrinks so much that no piece does goes pixel by pixel.
#pragma once

#include "restride/detail/cpu/resize/resampler.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// For sample_pixel(), with each weight worked out when it is asked for.
class ComputedTaps {
 public:
  ComputedTaps(const AxisFilter& filter, int64_t position)
      : filter_(filter),
        taps_(filter.taps_of(static_cast<std::int32_t>(position))),
        total_(filter.total_of(taps_)) {}

  std::int32_t count() const { return taps_.count; }
  std::int32_t position(std::int32_t k) const { return taps_.first + k * taps_.step; }
  RESTRIDE_NOINLINE std::int32_t weight(std::int32_t k) const {
    return filter_.weight(taps_, total_, k);
  }

 private:
  const AxisFilter& filter_;
  Taps taps_;
  double total_;
};

class StackResampler {
 public:
  StackResampler(const Sampling& sampling, const ResizeKernels& kernels, const Rectangle& area,
                 const PixelTile& tile)
      : sampling_(sampling), kernels_(kernels), area_(area), tile_(tile) {}

  void fill() const {
    with_arena(Arena::max_bytes, [&](Arena scratch) { fill_piece(area_, scratch); });
  }

 private:
  // Columns are cut first, since a cut between rows filters those near it twice.
  void fill_piece(const Rectangle& piece, Arena scratch) const {
    if (try_piece(piece, scratch)) return;
    const auto [rows, cols] = piece;
    if (cols.count > resize_group) {
      const int64_t left = round_up(cols.count / 2, resize_group);
      fill_piece({rows, {cols.begin, left}}, scratch);
      fill_piece({rows, {cols.begin + left, cols.count - left}}, scratch);
    } else if (rows.count > 1) {
      fill_piece({{rows.begin, rows.count / 2}, cols}, scratch);
      fill_piece({{rows.begin + rows.count / 2, rows.count - rows.count / 2}, cols}, scratch);
    } else {
      fill_pixel_by_pixel(rows.begin, cols);
    }
  }

  Byte* pixel_at(int64_t row, int64_t col) const {
    return tile_.data + (row - area_.rows.begin) * tile_.row_bytes +
           (col - area_.cols.begin) * sampling_.source.sample_bytes;
  }

  RESTRIDE_NOINLINE bool try_piece(const Rectangle& piece, Arena scratch) const {
    const Footprint footprint = footprint_of(sampling_, piece);
    if (TableBuilder::scratch_bytes(footprint) + Resampler::scratch_bytes(sampling_, footprint) >
        scratch.free_bytes())
      return false;
    const FilterTables tables = TableBuilder(sampling_, piece, footprint).build(kernels_, scratch);
    Resampler(sampling_, kernels_, tables, scratch)
        .fill({0, piece.rows.count},
              {pixel_at(piece.rows.begin, piece.cols.begin), tile_.row_bytes, tile_.plane_bytes});
    return true;
  }

  RESTRIDE_NOINLINE void fill_pixel_by_pixel(int64_t row, Interval cols) const {
    const PixelSource& source = sampling_.source;
    const bool is_vertical_first = sampling_.is_vertical_first;
    const AxisFilter vertical(sampling_.rows, sampling_.method, true);
    const AxisFilter horizontal(sampling_.cols, sampling_.method, false);
    const ComputedTaps down(vertical, row);
    for (int64_t col = cols.begin; col < cols.begin + cols.count; ++col) {
      const ComputedTaps across(horizontal, col);
      const Pixel<std::uint32_t> pixel = sample_pixel<HostMemory>(
          source, sampling_.formulas, sampling_.method.arithmetic, is_vertical_first,
          is_vertical_first ? down : across, is_vertical_first ? across : down);
      for (int c = 0; c < source.channels; ++c)
        write_bits(pixel_at(row, col) + c * tile_.plane_bytes, source.sample_bytes,
                   pixel.channels[c]);
    }
  }

  const Sampling& sampling_;
  const ResizeKernels& kernels_;
  const Rectangle& area_;
  const PixelTile& tile_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
