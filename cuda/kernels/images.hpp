// Images: a batch of separate pictures, of any sizes and pixel formats, with their borders.
//
// A thread has one channel of a Patch of the tensor: four columns, and a band of rows. So it finds
// its picture, its constants and its addresses once for dozens of elements. The table of pictures
// is among the launch's parameters, which is what limits their number.
//
// Accesses are one element wide, since every picture has a pitch and an offset of its own. The
// threads that read a pixel's other channels are in the same block, and share its L1 cache.
#pragma once

#include "cuda/kernels/codec.hpp"
#include "cuda/kernels/tensor_axis.hpp"
#include "restride/pixel_format.hpp"

namespace restride::detail::gpu {

inline constexpr Index max_launch_images = 64;

struct Picture {
  static constexpr std::uint8_t lacks_channel = 0xFF;  // An alpha.

  Address src;
  Address dst;  // Of its row of the batch.
  int64_t pitch_bytes;
  Index top;
  Index left;
  Index height;
  Index width;
  Index pixel_bytes;
  // Where in a pixel each of the tensor's channels comes from, or lacks_channel.
  std::uint8_t source_offsets_bytes[max_pixel_channels];
};

struct ImagesJob {
  // Threads count the slots of a pixel and 32 columns, then the patches along a row, then the
  // bands. The slots come first where the tensor's channels are interleaved, and the columns where
  // they are planes, so that a warp's stores are contiguous in both.
  Divisor picture_blocks;
  Index bits_below_slot;
  Divisor slots;  // The channels, and the padding after the last.
  Divisor row_patches;
  // Along an axis that is blocked, a patch has only one row or column.
  Index cols_in_patch;
  Index band_rows;
  Index dst_bytes;
  Index channel_count;
  TensorChannel channels[max_pixel_channels];
  std::uint64_t alpha;
  Chunk padding;
  TensorAxis rows;
  TensorAxis cols;
  Picture pictures[max_launch_images];
};

template <class Codec>
struct ImagesKernel {
  static constexpr Index most_threads = block_threads;
  static constexpr Index round_rows = Codec::steps / patch_cols;
  using Table = typename Codec::template Table<max_pixel_channels>;
  using Value = typename Codec::Value;

  RESTRIDE_DEVICE static Index rounds_in(const Patch& patch) {
    return patch.cols == 0 ? 0 : (patch.rows.count + round_rows - 1) / round_rows;
  }

  RESTRIDE_DEVICE static void fill_patch(const Table& table, Patch dst, Value value) {
    Value values[Codec::steps];
    fill(values, value);
    looped(rounds_in(dst), [&](Index /*round*/) {
      Codec::write(table, dst, values);
      dst = dst.some_rows(round_rows, dst.rows.count);
    });
  }

  RESTRIDE_DEVICE static void convert_patch(const Table& table, Index channel, Patch src,
                                            Patch dst) {
    looped(rounds_in(dst), [&](Index /*round*/) {
      Value values[Codec::steps];
      Codec::read(table, src, values);
      Codec::convert(table, channel, values);
      Codec::write(table, dst, values);
      src = src.some_rows(round_rows, dst.rows.count);
      dst = dst.some_rows(round_rows, dst.rows.count);
    });
  }

  // How many of `count` positions, which start at `first` and lie Apart, come before `limit`.
  template <Index Apart>
  RESTRIDE_DEVICE static Index count_before(Index limit, Index first, Index count) {
    return least((most(limit, first) - first + Apart - 1) / Apart, count);
  }

  // One slot of the patch whose first pixel is at `row` and `col`.
  RESTRIDE_DEVICE static void write_patch(const ImagesJob& job, const Table& table,
                                          const Picture& picture, Index slot, Index row,
                                          Index col) {
    const Index channel = least(slot, job.channel_count - 1);
    const int64_t offset_bytes = job.rows.offset_bytes(row) + job.cols.offset_bytes(col) +
                                 job.channels[channel].offset_bytes;
    const Index rows = count_before<1>(job.rows.end, row, job.band_rows);
    const Index cols = count_before<warp_threads>(job.cols.end, col, job.cols_in_patch);
    const Patch whole{{moved(picture.dst + (slot - channel) * job.dst_bytes, offset_bytes),
                       job.rows.step_bytes, rows},
                      warp_threads * job.cols.step_bytes,
                      cols};

    // The part of it that the picture covers. None of the padding is covered.
    const Index top = count_before<1>(picture.top, row, rows);
    const Index bottom =
        slot == channel ? count_before<1>(picture.top + picture.height, row, rows) : top;
    const Index left = count_before<warp_threads>(picture.left, col, cols);
    const Index right = count_before<warp_threads>(picture.left + picture.width, col, cols);
    const Patch beside = whole.some_rows(top, bottom);
    const Patch covered = beside.some_cols(left, right);

    // The borders go first, so that their addresses take no registers from the conversion.
    // Pictures that are only copied have no border, and no channel to make up.
    const Index source_bytes = picture.source_offsets_bytes[channel];
    if constexpr (Codec::converts) {
      if (covered.rows.count != rows || covered.cols != cols) {
        const Value border = slot == channel ? static_cast<Value>(job.channels[channel].border)
                                             : Codec::padding_at(job.padding, 0);
        // The border before the picture, and then the one after it.
        looped(2, [&](Index after) {
          fill_patch(table, whole.some_rows(after * bottom, after != 0 ? rows : top), border);
          fill_patch(table, beside.some_cols(after * right, after != 0 ? cols : left), border);
        });
      }
      if (source_bytes == Picture::lacks_channel)
        return fill_patch(table, covered, static_cast<Value>(job.alpha));
    }
    const Address src = picture.src + source_bytes +
                        (row + top - picture.top) * static_cast<Address>(picture.pitch_bytes) +
                        Address{col + left * warp_threads - picture.left} * picture.pixel_bytes;
    const Steps src_rows{src, picture.pitch_bytes, covered.rows.count};
    const Patch from{src_rows, warp_threads * picture.pixel_bytes, covered.cols};
    convert_patch(table, channel, from, covered);
  }

  RESTRIDE_DEVICE static void run(const ImagesJob& job, const Table& table) {
    const Divisor::Result block = job.picture_blocks.divide(block_index());
    for_each_thread([=, &job, &table](Index thread) {
      const Index index = block.remainder * block_threads + thread;
      const Divisor::Result slot = job.slots.divide(index >> job.bits_below_slot);
      const Index without_slot =
          slot.quotient << job.bits_below_slot | (index & ((1U << job.bits_below_slot) - 1));
      const Divisor::Result patch = job.row_patches.divide(without_slot / warp_threads);
      const Index row = job.rows.begin + patch.quotient * job.band_rows;
      const Index col = job.cols.begin + patch.remainder * job.cols_in_patch * warp_threads +
                        without_slot % warp_threads;
      if (row < job.rows.end && col < job.cols.end)
        write_patch(job, table, job.pictures[block.quotient], slot.remainder, row, col);
    });
  }
};

template <class Visit>
void with_kernel(const ImagesJob& /*job*/, const Elements& elements, Visit visit) {
  with_codec(elements, [&](auto codec) { visit(ImagesKernel<decltype(codec)>()); });
}

}  // namespace restride::detail::gpu
