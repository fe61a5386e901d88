// Computes rows of a resized picture, one after another.
//
//     frame --read--> line --horizontal--> ring of rows --vertical--> tile
//
// The ring keeps as many filtered rows as one of the result needs, so none is filtered twice. A row
// of the frame that no tap touches is never read. With the vertical pass first, the ring keeps
// lines instead, and their sum goes through the horizontal pass.
#pragma once

#include "restride/detail/cpu/resize/filter_tables.hpp"

namespace restride::detail {

// Resized pixels in the frame's dtype, as planes. There is room for whole groups in each row.
struct PixelTile {
  Byte* data;
  int64_t row_bytes;
  int64_t plane_bytes;
};

inline namespace RESTRIDE_ISA {

class Resampler {
 public:
  static int64_t scratch_bytes(const Sampling& sampling, const Footprint& footprint) {
    const Sizes sizes = sizes_of(sampling, footprint);
    return LineReader::scratch_bytes(sampling.source, footprint.line.count) + 2 * sizes.line_bytes +
           Arena::room_for<Byte>(sizes.slots * sizes.slot_bytes) +
           Arena::room_for<Slot>(sizes.slots) + Arena::room_for<const Byte*>(sizes.slots) +
           Arena::room_for<Byte>(sampling.source.channels * sizes.unfinished_plane_bytes);
  }

  Resampler(const Sampling& sampling, const ResizeKernels& kernels, const FilterTables& tables,
            Arena scratch)
      : sampling_(sampling),
        passes_(passes_for(sampling, kernels)),
        tables_(tables),
        sizes_(sizes_of(sampling, tables.footprint)),
        reader_(sampling, kernels, tables.footprint.line, scratch),
        group_share_bytes_(
            divide_up(reader_.bytes_in_place(), tables.footprint.cols / resize_group)),
        line_(scratch.take<Byte>(sizes_.line_bytes)),
        summed_line_(scratch.take<Byte>(sizes_.line_bytes)),
        ring_(scratch.take<Byte>(sizes_.slots * sizes_.slot_bytes)),
        slots_(scratch.take<Slot>(sizes_.slots)),
        taps_(scratch.take<const Byte*>(sizes_.slots)),
        unfinished_(scratch.take<Byte>(sampling.source.channels * sizes_.unfinished_plane_bytes)) {}

  // `rows` count from the top of the tables' rectangle, and the first goes to the top of the tile.
  void fill(Interval rows, const PixelTile& tile) {
    for (int64_t i = 0; i < rows.count; ++i) {
      Byte* const dst = tile.data + i * tile.row_bytes;
      if (sizes_.unfinished_plane_bytes == 0) {
        filter_row(rows.begin + i, dst, tile.plane_bytes);
        continue;
      }
      filter_row(rows.begin + i, unfinished_, sizes_.unfinished_plane_bytes);
      sampling_.source.sample_bytes == 1 ? finish_row<Byte, Byte>(dst, tile.plane_bytes)
      : sampling_.source.sample_bytes == 2
          ? finish_row<float, std::uint16_t>(dst, tile.plane_bytes)
          : finish_row<float, std::uint32_t>(dst, tile.plane_bytes);
    }
  }

 private:
  struct Sizes {
    int64_t line_bytes;
    int64_t middle_plane_bytes;
    int64_t slots;
    int64_t slot_bytes;
    int64_t unfinished_plane_bytes;  // 0 if the second pass gives the pixels themselves.
  };

  struct Slot {
    std::int32_t row = -1;
    const Byte* data = nullptr;
  };

  static Sizes sizes_of(const Sampling& sampling, const Footprint& footprint) {
    const PixelSource& source = sampling.source;
    const Arithmetic arithmetic = sampling.method.arithmetic;
    const int64_t line = LineReader::line_bytes_for(line_format_of(source), footprint.line.count);
    const int64_t middle_plane_bytes = footprint.cols * (arithmetic == Arithmetic::pillow ? 1
                                                         : arithmetic == Arithmetic::real ? 4
                                                                                          : 2);
    const int64_t slot_bytes = !sampling.is_vertical_first ? source.channels * middle_plane_bytes
                               : is_read_in_place(source)  ? 0
                                                           : line;
    const bool needs_finishing =
        arithmetic == Arithmetic::real || source.preparation == Preparation::premultiply;
    return {line, middle_plane_bytes, 2 * footprint.row_pairs, slot_bytes,
            needs_finishing ? footprint.cols * (arithmetic == Arithmetic::real ? 4 : 1) : 0};
  }

  void filter_row(int64_t row, Byte* dst, int64_t plane_bytes) {
    const Footprint& footprint = tables_.footprint;
    const RowTaps& taps = tables_.rows[row];
    const std::int32_t advance =
        tables_.rows[lesser(row + 1, footprint.rows - 1)].first - taps.first;
    // The taps are neighbours, and no more than there are slots, so each has its own.
    auto index = static_cast<std::uint32_t>(taps.first) % static_cast<std::uint32_t>(sizes_.slots);
    for (std::int32_t k = 0, frame_row = taps.first; k < taps.count; ++k, frame_row += taps.step) {
      Slot& slot = slots_[index];
      if (slot.row != frame_row)
        slot = {frame_row,
                load_row(frame_row, frame_row + advance, ring_ + index * sizes_.slot_bytes)};
      taps_[k] = slot.data;
      if (taps.step != 0 && ++index == sizes_.slots) index = 0;
    }
    if (taps.count % 2 != 0) taps_[taps.count] = taps_[0];

    const WeightPair* const weights = tables_.row_weights + row * footprint.row_pairs;
    const int64_t pairs = (taps.count + 1) / 2;
    const LineFormat& format = reader_.format();
    if (!sampling_.is_vertical_first)
      return passes_.vertical(
          {taps_, weights, pairs, dst, footprint.cols, format.channels, plane_bytes});
    const int64_t samples = round_up(footprint.line.count * format.pixel_bytes, resize_group);
    passes_.vertical({taps_, weights, pairs, summed_line_, samples, 1, 0});
    passes_.horizontal({tables_.columns, format, summed_line_, dst, plane_bytes, {}});
  }

  RESTRIDE_INLINE const Byte* load_row(std::int32_t row, std::int32_t next_row, Byte* slot) const {
    // Of lines that are read in place, only one ever needs a buffer.
    if (sampling_.is_vertical_first)
      return reader_.read(row, next_row, sizes_.slot_bytes != 0 ? slot : line_);
    passes_.horizontal({tables_.columns,
                        reader_.format(),
                        reader_.read(row, next_row, line_),
                        slot,
                        sizes_.middle_plane_bytes,
                        {reader_.address_of(next_row), group_share_bytes_}});
    return slot;
  }

  template <class Sample, class Result>
  void finish_row(Byte* dst, int64_t plane_bytes) const {
    const PixelSource source = sampling_.source;
    const Byte* const alphas = unfinished_ + (source.channels - 1) * sizes_.unfinished_plane_bytes;
    const std::size_t cols = to_size(tables_.footprint.cols);
    for (int c = 0; c < source.channels; ++c) {
      const Byte* const values = unfinished_ + c * sizes_.unfinished_plane_bytes;
      for (std::size_t i = 0; i < cols; ++i) {
        const std::uint32_t bits =
            finished(source, c, read_element<Sample>(values + i * sizeof(Sample)),
                     read_element<Sample>(alphas + i * sizeof(Sample)));
        write_element(dst + c * plane_bytes + i * sizeof(Result), static_cast<Result>(bits));
      }
    }
  }

  const Sampling& sampling_;
  const PassKernels& passes_;
  const FilterTables& tables_;
  Sizes sizes_;
  LineReader reader_;
  int64_t group_share_bytes_;  // Of a line, for prefetching.
  Byte* line_;
  Byte* summed_line_;
  Byte* ring_;
  Slot* slots_;
  const Byte** taps_;  // The rows that the vertical pass adds up.
  Byte* unfinished_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
