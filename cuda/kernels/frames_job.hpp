// What a launch of frames.hpp's kernels is given, and the table of taps that each block builds.
#pragma once

#include "cuda/kernels/tensor_axis.hpp"
#include "restride/detail/sampling/sample.hpp"

namespace restride::detail::gpu {

// A frame's sides are counted in 16 bits.
inline constexpr int64_t max_frame_side = 65535;

// One row of the batch: the rest of its Sampling, in few bytes. The vertical axis comes first.
struct FrameCut {
  std::int32_t scaled_lengths[2];
  std::int32_t starts[2];
  std::uint16_t begins[2];
  std::uint16_t lengths[2];
  bool is_reversed[2];
  bool is_vertical_first;
  std::uint8_t source;
};

struct FramesJob {
  // With more, a launch's parameters would be over CUDA's limit of 4,096 bytes.
  static constexpr Index most_sources = 53;
  static constexpr Index cuts_in_a_source = sizeof(PixelSource) / sizeof(FrameCut);
  static_assert(sizeof(PixelSource) == cuts_in_a_source * sizeof(FrameCut));

  Address dst;
  TensorAxis images;
  TensorAxis rows;
  TensorAxis cols;
  Divisor picture_blocks;
  Divisor row_blocks;  // Along a row of tiles.
  Index tile_rows;
  Index tile_cols;
  Index most_col_taps;
  bool has_two_taps;  // The frames are all for TwoTaps.

  Method method;
  ColourFormulas formulas;
  Index channel_count;
  TensorChannel channels[max_pixel_channels];
  std::uint8_t sampled_channels[max_pixel_channels];  // Which of R, G, B and A each of those takes.
  std::uint64_t alpha;

  // Cuts fill this from the start, and their sources from the end. So a launch takes either many
  // boxes of a few frames, or fewer frames of their own.
  union {
    FrameCut cuts[most_sources * cuts_in_a_source];
    PixelSource sources[most_sources];
  };
};

// In shared memory, a block has an entry for each column of its tile, and then for each row. After
// them come the columns' weights, and then the rows'. Those are by tap first, so that neighbouring
// threads read neighbouring words. An entry's four words are
//
//     its offset in the tensor, in two  |  first (16 bits), step (1), count (15)  |  short weights
class TileTaps {
 public:
  static constexpr Index entry_bytes = chunk_bytes;

  static int64_t shared_bytes(const FramesJob& job, int64_t most_row_taps) {
    return int64_t{job.tile_cols} * (entry_bytes + 4 * job.most_col_taps) +
           job.tile_rows * (entry_bytes + 4 * most_row_taps);
  }

  // `index` counts the tile's rows or columns. A position in the border has no taps.
  RESTRIDE_DEVICE static void write(const FramesJob& job, bool is_row, Index index,
                                    const AxisFilter& filter, Index position) {
    const auto offset = static_cast<Address>((is_row ? job.rows : job.cols).offset_bytes(position));
    TileTaps own(job, is_row, index, {});
    Taps taps{};
    Word short_weights = 0;
    if (filter.has_taps(static_cast<std::int32_t>(position))) {
      taps = filter.taps_of(static_cast<std::int32_t>(position));
      const double total = filter.total_of(taps);
      looped(static_cast<Index>(taps.count), [&](Index k) {
        const auto weight =
            static_cast<Word>(filter.weight(taps, total, static_cast<std::int32_t>(k)));
        store_shared(own.weights_ + k * own.tap_bytes_, weight);
        short_weights |= weight >> short_weight_bits << k % 2 * 16;
      });
    }
    store_shared(
        entry_of(job, is_row, index),
        Chunk{{static_cast<Word>(offset), static_cast<Word>(offset >> 32),
               static_cast<Word>(taps.first | taps.step << 16 | taps.count << 17), short_weights}});
  }

  RESTRIDE_DEVICE TileTaps(const FramesJob& job, bool is_row, Index index)
      : TileTaps(job, is_row, index, load_shared<Chunk>(entry_of(job, is_row, index))) {}

  // Of this row or column in the tensor.
  RESTRIDE_DEVICE Address offset_bytes() const {
    return Address{entry_.words[1]} << 32 | entry_.words[0];
  }

  RESTRIDE_DEVICE std::int32_t count() const {
    return static_cast<std::int32_t>(entry_.words[2] >> 17);
  }

  RESTRIDE_DEVICE std::int32_t position(std::int32_t k) const {
    return static_cast<std::int32_t>(entry_.words[2] & 0xFFFF) +
           k * static_cast<std::int32_t>(entry_.words[2] >> 16 & 1);
  }

  RESTRIDE_DEVICE std::int32_t weight(std::int32_t k) const {
    return static_cast<std::int32_t>(
        load_shared<Word>(weights_ + static_cast<Index>(k) * tap_bytes_));
  }

  // The same without another load, for a filter of up to two taps whose weights are short. That of
  // a tap past the count is 0.
  RESTRIDE_DEVICE std::int32_t short_weight(std::int32_t k) const {
    return static_cast<std::int32_t>(k == 0 ? entry_.words[3] & 0xFFFF : entry_.words[3] >> 16);
  }

 private:
  RESTRIDE_DEVICE static Index entry_of(const FramesJob& job, bool is_row, Index index) {
    return entry_bytes * (index + (is_row ? job.tile_cols : 0));
  }

  RESTRIDE_DEVICE TileTaps(const FramesJob& job, bool is_row, Index index, Chunk entry)
      : entry_(entry),
        weights_(entry_bytes * (job.tile_cols + job.tile_rows) +
                 4 * (index + (is_row ? job.tile_cols * job.most_col_taps : 0))),
        tap_bytes_(4 * (is_row ? job.tile_rows : job.tile_cols)) {}

  Chunk entry_;
  Index weights_;
  Index tap_bytes_;
};

}  // namespace restride::detail::gpu
