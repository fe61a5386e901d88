// The horizontal pass over bytes, on vectors. It goes from interleaved pixels to planes.
#pragma once

#include "restride/detail/cpu/move/matrix.hpp"
#include "restride/detail/cpu/resize/kernel_table.hpp"
#include "restride/detail/cpu/simd/fixed_point.hpp"

#if !RESTRIDE_TIER_IS(portable)

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace resizing {

// A vector of 16-bit results has this many columns, eight in each lane.
inline constexpr int vector_cols = 8 * fixed::lanes;

RESTRIDE_INLINE void prefetch_share(Upcoming& upcoming) {
  const int64_t bytes = upcoming.group_bytes * vector_cols / resize_group;
  for (int64_t i = 0; i < bytes; i += line_bytes)
    RESTRIDE_PREFETCH_L2(upcoming.address + to_size(i));  // NOLINT(performance-no-int-to-ptr)
  upcoming.address += to_size(bytes);
}

// For any number of taps. A lane takes four taps of one column at a time. With a, b, c and d for
// their samples in one channel, and H and L for the two parts of their weights:
//
//     samples    a   b   a   b   c   d   c   d
//     weights    Ha  Hb  La  Lb  Hc  Hd  Lc  Ld
//     sums       high    low     high    low
//
// The weights are loaded once for all channels. The four sums are joined only after the last tap.
template <class Passes, int Channels>
class ManyTaps {
 public:
  static void run(const HorizontalJob& job) {
    ManyTaps kernel(job);
    Upcoming upcoming = job.upcoming;
    Byte* const dst = job.dst;
    const int64_t plane_bytes = job.plane_bytes;
    for (int64_t col = 0, cols = job.table.cols; col < cols; col += vector_cols) {
      prefetch_share(upcoming);
      Vector first[Channels];
      Vector last[Channels];
      kernel.filter_four(col, first);
      kernel.filter_four(col + 4, last);
      RESTRIDE_UNROLL
      for (int c = 0; c < Channels; ++c) {
        const Vector shorts = fixed::narrow<4>(first[c], last[c]);
        if constexpr (sizeof(typename Passes::Middle) == 1) {
          fixed::store_as_bytes(dst + c * plane_bytes + col, shorts);
        } else {
          fixed::store(dst + c * plane_bytes + 2 * col, shorts);
        }
      }
    }
  }

 private:
  using Vector = fixed::Vector;

  RESTRIDE_INLINE explicit ManyTaps(const HorizontalJob& job)
      : line_(job.line),
        starts_bytes_(job.table.starts_bytes),
        weights_(reinterpret_cast<const Byte*>(job.table.weights)),
        step_bytes_(int64_t{4} * job.format.pixel_bytes),
        reach_bytes_(job.table.steps * step_bytes_) {
    RESTRIDE_UNROLL
    for (int c = 0; c < Channels; ++c)
      pickers_[c] = fixed::BytePicker(job.format.pixel_bytes, job.format.offsets_bytes[c]);
  }

  // Each lane gets the results of four columns, in 32 bits.
  RESTRIDE_INLINE void filter_four(int64_t col, Vector* results) {
    Vector first[Channels];
    Vector last[Channels];
    filter_two(col, first);
    filter_two(col + 2, last);
    RESTRIDE_UNROLL
    for (int c = 0; c < Channels; ++c) {
      const Vector high = fixed::unzip_even<4>(first[c], last[c]);
      const Vector low = fixed::unzip_odd<4>(first[c], last[c]);
      const Vector sum = fixed::add<4>(fixed::shift_left<short_weight_bits>(high), low);
      results[c] = fixed::shift_right<4, Passes::first_shift>(
          fixed::add<4>(sum, fixed::repeat(Passes::first_half)));
    }
  }

  // Each lane gets the high and the low sum of one column, and then those of the next.
  RESTRIDE_INLINE void filter_two(int64_t col, Vector* results) {
    const Byte* starts[2][fixed::lanes];
    fixed::DotSums sums[2][Channels];
    const auto take_step = [&](int64_t offset_bytes, auto is_first) RESTRIDE_INLINE_LAMBDA {
      RESTRIDE_UNROLL
      for (int i = 0; i < 2; ++i) {
        const Vector pixels = fixed::load_lanes([&](int lane) RESTRIDE_INLINE_LAMBDA {
          if (is_first) starts[i][lane] = line_ + starts_bytes_[col + i + 8 * lane];
          return starts[i][lane] + offset_bytes;
        });
        const Vector weights = fixed::load(weights_);
        weights_ += fixed::vector_bytes;
        RESTRIDE_UNROLL
        for (int c = 0; c < Channels; ++c) {
          const Vector samples = pickers_[c].pairs_twice(pixels);
          is_first ? sums[i][c].start(samples, weights) : sums[i][c].add(samples, weights);
        }
      }
    };
    take_step(0, std::true_type());
    for (int64_t offset = step_bytes_; offset < reach_bytes_; offset += step_bytes_)
      take_step(offset, std::false_type());
    RESTRIDE_UNROLL
    for (int c = 0; c < Channels; ++c) {
      const Vector left = sums[0][c].total();
      const Vector right = sums[1][c].total();
      results[c] = fixed::add<4>(fixed::zip_low<8>(left, right), fixed::zip_high<8>(left, right));
    }
  }

  fixed::BytePicker pickers_[Channels];
  const Byte* line_;
  const std::int32_t* starts_bytes_;
  const Byte* weights_;  // The next to be loaded.
  int64_t step_bytes_;
  int64_t reach_bytes_;
};

template <class Passes>
void many_taps(const HorizontalJob& job) {
  if (job.format.channels == 1) return ManyTaps<Passes, 1>::run(job);
  job.format.channels == 3 ? ManyTaps<Passes, 3>::run(job) : ManyTaps<Passes, 4>::run(job);
}

#if RESTRIDE_HAS_BYTE_SHUFFLE

// For OpenCV's linear filter. Both taps of a column fit in half a lane. With capitals for the left
// tap, and digits for the columns:
//
//     loaded      R0 G0 B0 r0 g0 b0 .  .    R1 G1 B1 r1 g1 b1 .  .
//     shuffled    R0 r0 R1 r1   G0 g0 G1 g1   B0 b0 B1 b1   .  .  .  .
//
// Transposing four such vectors by words gives one for each channel, with its taps in pairs.
//
// Where the picture shrinks little, one load of 16 bytes has both columns. Their places in it vary,
// so the table has what to add to the shuffle's indices.
template <int Channels, bool HasWindows>
void two_taps_of(const HorizontalJob& job) {
  using fixed::Vector;
  const LineFormat& format = job.format;
  const auto of_channel = [&](int c) RESTRIDE_INLINE_LAMBDA {
    const int left = format.offsets_bytes[c];
    const int both = left | (left + format.pixel_bytes) << 8;
    return fixed::repeat<std::int32_t>(both | (both + (HasWindows ? 0 : 0x0808)) << 16);
  };
  const Vector pattern = fixed::zip_low<8>(fixed::zip_low<4>(of_channel(0), of_channel(1)),
                                           fixed::zip_low<4>(of_channel(2), of_channel(3)));
  const ColumnTable table = job.table;
  const Byte* const line = job.line;
  Byte* const dst = job.dst;
  const int64_t plane_bytes = job.plane_bytes;
  Upcoming upcoming = job.upcoming;
  for (int64_t col = 0; col < table.cols; col += vector_cols) {
    prefetch_share(upcoming);
    const int64_t first_window = fixed::lanes == 2 ? 8 * col : window_index(col);
    Vector pairs[4];
    RESTRIDE_UNROLL
    for (int64_t i = 0; i < 4; ++i) {
      const auto start = [&](int64_t lane, int64_t second) RESTRIDE_INLINE_LAMBDA {
        return line + table.starts_bytes[col + 8 * lane + 2 * i + second];
      };
      if constexpr (HasWindows) {
        const Vector offsets = fixed::load(table.window_offsets + first_window + 32 * i);
        pairs[i] = fixed::shuffle_bytes(
            fixed::load_lanes([&](int lane) RESTRIDE_INLINE_LAMBDA { return start(lane, 0); }),
            fixed::add<4>(pattern, offsets));
      } else {
        pairs[i] = fixed::shuffle_bytes(fixed::load_halves([&](int half) RESTRIDE_INLINE_LAMBDA {
                                          return start(half / 2, half % 2);
                                        }),
                                        pattern);
      }
    }
    const Vector high_weights = fixed::load(table.high_weights + 2 * col);
    const Vector low_weights = fixed::load(table.low_weights + 2 * col);
    RESTRIDE_UNROLL
    for (int c = 0; c < Channels; ++c) {
      const auto zip = [&](int i) RESTRIDE_INLINE_LAMBDA {
        return c < 2 ? fixed::zip_low<4>(pairs[i], pairs[i + 1])
                     : fixed::zip_high<4>(pairs[i], pairs[i + 1]);
      };
      const Vector taps =
          c % 2 == 0 ? fixed::zip_low<8>(zip(0), zip(2)) : fixed::zip_high<8>(zip(0), zip(2));
      // The whole sum, divided by 16.
      fixed::store(
          dst + c * plane_bytes + 2 * col,
          fixed::add<2>(fixed::dot_byte_pairs(taps, high_weights),
                        fixed::shift_right<2, 4>(fixed::dot_byte_pairs(taps, low_weights))));
    }
  }
}

template <int Channels>
void two_taps_of(const HorizontalJob& job) {
  job.table.window_offsets != nullptr ? two_taps_of<Channels, true>(job)
                                      : two_taps_of<Channels, false>(job);
}

inline void two_taps(const HorizontalJob& job) {
  if (job.format.channels == 1) return two_taps_of<1>(job);
  job.format.channels == 3 ? two_taps_of<3>(job) : two_taps_of<4>(job);
}

#endif

}  // namespace resizing
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail

#endif
