// Frames: resizing, YUV, boxes and borders, straight into the batch.
//
// A block has a tile of one picture, a warp wide. First a thread for each of the tile's rows and
// columns works out its taps and weights, so that a launch needs no table in device memory. Then
// each thread goes down one column, and samples, converts and stores whole pixels.
#pragma once

#include "cuda/kernels/codec.hpp"
#include "cuda/kernels/frames_job.hpp"

namespace restride::detail::gpu {

struct DeviceMemory {
  // A frame may lie at any address.
  template <class T>
  RESTRIDE_DEVICE static T load(Address address) {
    if (address % sizeof(T) == 0) return gpu::load<T>(address);
    Word bits = 0;
    unrolled<sizeof(T)>([&](Index i) { bits |= Word{gpu::load<Byte>(address + i)} << 8 * i; });
    return static_cast<T>(bits);
  }
};

// A sampler makes the pixels of one column. This one has every filter and every kind of frame.
class AnyTaps {
 public:
  static constexpr Index rows_at_once = 1;
  using Sampled = Pixel<Word>;

  template <class Use>
  RESTRIDE_DEVICE static void with(const FramesJob& job, const FrameCut& cut,
                                   const TileTaps& across, Use use) {
    use([&](const TileTaps& down) {
      const bool is_vertical_first = cut.is_vertical_first;
      const TileTaps first = is_vertical_first ? down : across;
      const TileTaps second = is_vertical_first ? across : down;
      return sample_pixel<DeviceMemory>(job.sources[cut.source], job.formulas,
                                        job.method.arithmetic, is_vertical_first, first, second);
    });
  }

  RESTRIDE_DEVICE static Word channel(const Sampled& pixel, Index index) {
    const Word* const words = pixel.channels;
    return index < 2 ? (index == 0 ? words[0] : words[1]) : (index == 2 ? words[2] : words[3]);
  }
};

// OpenCV's linear filter and the nearest ones, on bytes that are not premultiplied. A tap without
// weight is not read.
class TwoTaps {
 public:
  static constexpr Index rows_at_once = 8;
  using Sampled = Word;  // A byte for each channel.

  template <class Use>
  RESTRIDE_DEVICE static void with(const FramesJob& job, const FrameCut& cut,
                                   const TileTaps& across, Use use) {
    const PixelSource& source = job.sources[cut.source];
    if (source.preparation == Preparation::from_yuv) return use(Column<true>(job, source, across));
    use(Column<false>(job, source, across));
  }

  RESTRIDE_DEVICE static Word channel(Sampled pixel, Index index) {
    return permute_bytes(pixel, 0, 0x4440 + index);
  }

 private:
  template <bool IsYuv>
  class Column {
   public:
    RESTRIDE_DEVICE Column(const FramesJob& job, const PixelSource& source, const TileTaps& across)
        : source_(source), formulas_(job.formulas), has_two_(across.count() == 2) {
      unrolled<2>([&](Index tap) {
        const auto k = static_cast<std::int32_t>(tap);
        weights_[tap] = across.short_weight(k) << short_weight_bits;
        unrolled<planes>([&](Index plane) {
          tops_[tap][plane] =
              as_computed(address_in(source, static_cast<int>(plane), 0, across.position(k)));
        });
      });
    }

    RESTRIDE_DEVICE Sampled operator()(const TileTaps& down) const {
      Sums sums{};
      add_row(down, 0, sums);
      if (down.count() == 2) add_row(down, 1, sums);
      Word bytes = 0;
      unrolled<channels>([&](Index c) {
        bytes += static_cast<Word>(Passes::round_second(sums.channels[c])) << 8 * c;
      });
      return bytes;
    }

   private:
    using Passes = passes::OpenCvLinear;
    using Sums = Pixel<std::int32_t>;
    static constexpr Index planes = 3;
    static constexpr Index channels = IsYuv ? 3 : 4;

    RESTRIDE_DEVICE void add_row(const TileTaps& down, std::int32_t k, Sums& sums) const {
      const std::int32_t row = down.position(k);
      int64_t row_bytes[planes];
      unrolled<planes>([&](Index plane) {
        row_bytes[plane] = int64_t{IsYuv && plane != 0 ? row >> source_.chroma_row_shift : row} *
                           source_.components[IsYuv ? plane : 0].row_step_bytes;
      });
      Sums across{};
      add_tap(0, row_bytes, across);
      if (has_two_) add_tap(1, row_bytes, across);
      unrolled<channels>([&](Index c) {
        sums.channels[c] +=
            Passes::second_term(Passes::round_first(across.channels[c]), down.short_weight(k));
      });
    }

    RESTRIDE_DEVICE void add_tap(Index tap, const int64_t (&row_bytes)[planes], Sums& sums) const {
      Sums pixel{};
      unrolled<planes>([&](Index plane) {
        pixel.channels[plane] = load<Byte>(moved(tops_[tap][plane], row_bytes[plane]));
      });
      if (IsYuv) {
        pixel = rgb_of_yuv<8>(formulas_.yuv, pixel);
      } else if (source_.channels == 4) {
        pixel.channels[3] =
            load<Byte>(moved(tops_[tap][0], row_bytes[0] + source_.alpha_offset_bytes));
      } else if (source_.preparation == Preparation::to_grey) {
        pixel = prepared(Preparation::to_grey, formulas_, pixel);
      }
      unrolled<channels>([&](Index c) {
        sums.channels[c] = Passes::add_first(sums.channels[c], pixel.channels[c], weights_[tap]);
      });
    }

    PixelSource source_;
    ColourFormulas formulas_;
    bool has_two_;
    std::int32_t weights_[2];
    Address tops_[2][planes];  // Each tap's samples in row 0.
  };
};

// One element in each of up to N rows, which need not be evenly spaced.
template <Index N>
struct Scattered {
  const Address (&pixels)[N];
  int64_t channel_bytes;
  Index count;

  RESTRIDE_DEVICE Address address_bits() const {
    Address bits = static_cast<Address>(channel_bytes);
    unrolled<N>([&](Index i) { bits |= pixels[i]; });
    return bits;
  }

  template <Index Most, Index Bytes, class Access>
  RESTRIDE_DEVICE void for_each(Access access) const {
    unrolled_up_to<Most>(count, [&](Index i, bool is_taken) {
      if (is_taken) access(i, moved(pixels[i], channel_bytes));
    });
  }
};

template <class Sampler, class Codec>
struct FramesKernel {
  static constexpr Index most_threads = block_threads;
  static constexpr Index at_once = Sampler::rows_at_once;
  static constexpr Index round_rows = block_threads / warp_threads * at_once;
  using Table = typename Codec::template Table<max_pixel_channels>;
  using Value = typename Codec::Value;
  using Sampled = typename Sampler::Sampled;

  struct Tile {
    Index picture;
    Index top;
    Index left;
    Index rows;
    Index cols;
  };

  // The columns have the first warp, and the rows the warps after it.
  RESTRIDE_DEVICE static void find_taps(const FramesJob& job, const Tile& tile, Index thread) {
    const bool is_row = thread >= warp_threads;
    const Index index = is_row ? thread - warp_threads : thread;
    // The last row is repeated, to fill a thread's last round.
    const Index count = is_row ? tile.rows : tile.cols;
    if (index >= (is_row ? (count + at_once - 1) / at_once * at_once : count)) return;
    const FrameCut& cut = job.cuts[tile.picture];
    const Index axis = is_row ? 0 : 1;
    const AxisFilter filter({cut.begins[axis], cut.lengths[axis], cut.scaled_lengths[axis],
                             cut.starts[axis], cut.is_reversed[axis]},
                            job.method, is_row);
    TileTaps::write(job, is_row, index, filter,
                    (is_row ? tile.top : tile.left) + least(index, count - 1));
  }

  // Bit i of `sampled` is set if pixel i is not the border.
  RESTRIDE_DEVICE static void store_pixels(const FramesJob& job, const Table& table, bool has_alpha,
                                           const Sampled (&pixels)[at_once], Index sampled,
                                           const Address (&addresses)[at_once], Index count) {
    looped(job.channel_count, [&](Index channel) {
      const Index source = job.sampled_channels[channel];
      const auto border = static_cast<Value>(job.channels[channel].border);
      Value values[at_once];
      if (sampled == 0) {
        fill(values, border);
      } else if (source == 3 && !has_alpha) {
        fill(values, static_cast<Value>(job.alpha));
      } else {
        unrolled<at_once>([&](Index i) { values[i] = Sampler::channel(pixels[i], source); });
        Codec::convert(table, channel, values);
      }
      if (sampled != 0 && sampled != (1U << at_once) - 1)
        unrolled<at_once>(
            [&](Index i) { values[i] = (sampled >> i & 1) != 0 ? values[i] : border; });
      Codec::write(table, Scattered<at_once>{addresses, job.channels[channel].offset_bytes, count},
                   values);
    });
  }

  RESTRIDE_DEVICE static void write_column(const FramesJob& job, const Table& table,
                                           const Tile& tile, Index col, Index first_row) {
    const FrameCut& cut = job.cuts[tile.picture];
    const TileTaps across(job, false, col);
    const Address top = moved(job.dst, job.images.offset_bytes(job.images.begin + tile.picture)) +
                        across.offset_bytes();
    const bool has_alpha = job.sources[cut.source].channels == 4;
    Sampler::with(job, cut, across, [&](const auto& sample) {
      looped((tile.rows - first_row + round_rows - 1) / round_rows, [&](Index round) {
        const Index row = first_row + round * round_rows;
        Sampled pixels[at_once] = {};
        Address addresses[at_once];
        Index sampled = 0;
        unrolled<at_once>([&](Index i) {
          const TileTaps down(job, true, row + i);
          addresses[i] = top + down.offset_bytes();
          if (down.count() == 0 || across.count() == 0) return;
          pixels[i] = sample(down);
          sampled |= 1U << i;
        });
        store_pixels(job, table, has_alpha, pixels, sampled, addresses, tile.rows - row);
      });
    });
  }

  RESTRIDE_DEVICE static void run(const FramesJob& job, const Table& table) {
    const Divisor::Result block = job.picture_blocks.divide(block_index());
    const Divisor::Result place = job.row_blocks.divide(block.remainder);
    const Index top = place.quotient * job.tile_rows;
    const Index left = place.remainder * job.tile_cols;
    const Tile tile{block.quotient, top, left, least(job.tile_rows, job.rows.end - top),
                    least(job.tile_cols, job.cols.end - left)};
    for_each_thread([=, &job](Index thread) { find_taps(job, tile, thread); });
    barrier();
    for_each_thread([=, &job, &table](Index thread) {
      const Index col = thread % warp_threads;
      const Index row = thread / warp_threads * at_once;
      if (col < tile.cols && row < tile.rows) write_column(job, table, tile, col, row);
    });
  }
};

// A Cast that has no code for the other dtypes of one byte.
template <Index ToBytes>
struct CastFromU8 : Cast<1, ToBytes> {
  template <class Table, class Values>
  RESTRIDE_DEVICE static void convert(const Table& table, Index channel, Values& values) {
    Formula<float> formula = table.formula;
    formula.from.kind = DType::Kind::unsigned_int;
    gpu::convert(formula, table.channels[channel], 1, ToBytes, values);
  }
};

template <class Visit>
void with_kernel(const FramesJob& job, const Elements& elements, Visit visit) {
  if (job.has_two_taps && elements.have_own_codec()) {
    return with_bytes<4>(elements.dst_bytes,
                         [&](auto to) { visit(FramesKernel<TwoTaps, CastFromU8<to()>>()); });
  }
  if (elements.table->is_chain()) return visit(FramesKernel<AnyTaps, ChainCast>());
  if (elements.table->fits_in_f32()) return visit(FramesKernel<AnyTaps, AnyCast<float>>());
  visit(FramesKernel<AnyTaps, AnyCast<double>>());
}

}  // namespace restride::detail::gpu
