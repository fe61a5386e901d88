// Images: a batch of separate pictures, of any sizes and pixel formats, with their borders.
//
// Each thread takes pixels of the tensor, and looks up whether a picture covers them. The table of
// pictures is among the launch's parameters, which is what limits their number. Accesses are one
// element wide, since every picture has a pitch and an offset of its own; a pixel's other channels
// come from the L1 cache.
#pragma once

#include "cuda/chunk.hpp"
#include "cuda/conversion.hpp"
#include "cuda/walk.hpp"

namespace restride::detail::gpu {

inline constexpr Index max_launch_images = 64;
inline constexpr Index max_pixel_channels = 4;

struct Picture {
  Address src;
  Address dst;  // Of its row of the batch.
  int64_t pitch_bytes;
  Index top;
  Index left;
  Index height;
  Index width;
  std::uint8_t pixel_bytes;
  std::int8_t sources[max_pixel_channels];  // -1 for an alpha that it lacks.
};

template <class Real>
struct ImagesJob {
  // The tensor's H or W, which may be blocked.
  struct Axis {
    Walk slots;
    Index first;
  };

  Divisor picture_blocks;
  Divisor width;
  Index pixels;
  Axis rows;
  Axis cols;
  Digits<2 * max_digits> digits;
  int64_t channel_offsets_bytes[max_pixel_channels];
  Index tail_slots;  // Padding after the last channel.
  Chunk padding;
  Raw<Real> border[max_pixel_channels];
  Raw<Real> alpha;
  Conversion<Real, max_pixel_channels> conversion;
  Picture pictures[max_launch_images];
};

template <class Real>
struct ImagesKernel {
  static constexpr Index shared_bytes = 0;
  static constexpr Index together = elements_per_thread<Real>;

  struct Pixel {
    bool exists;
    bool is_covered;
    Address src;
    Address dst;
  };

  RESTRIDE_DEVICE static Pixel find(const ImagesJob<Real>& job, const Picture& picture,
                                    Index index) {
    const Divisor::Result at = job.width.divide(index);
    // Above or left of the picture, these wrap around to large numbers.
    const Index row = at.quotient - picture.top;
    const Index col = at.remainder - picture.left;
    return {index < job.pixels, index < job.pixels && row < picture.height && col < picture.width,
            picture.src + row * static_cast<Address>(picture.pitch_bytes) +
                Address{col} * picture.pixel_bytes,
            moved(picture.dst,
                  job.digits.locate(job.rows.slots, job.rows.first + at.quotient).dst_bytes +
                      job.digits.locate(job.cols.slots, job.cols.first + at.remainder).dst_bytes)};
  }

  RESTRIDE_DEVICE static void run(const ImagesJob<Real>& job) {
    const Divisor::Result block = job.picture_blocks.divide(block_index());
    const auto src_bytes = static_cast<Index>(job.conversion.formula.from.bytes);
    const auto dst_bytes = static_cast<Index>(job.conversion.formula.to.bytes);
    for_each_thread([=, &job](Index thread) {
      const auto& picture = job.pictures[block.quotient];
      Pixel pixels[together];
      unrolled<together>([&](Index i) {
        pixels[i] = find(job, picture, (block.remainder * together + i) * block_threads + thread);
      });

      const Index channels = job.conversion.channel_count;
      looped(channels + job.tail_slots, [&](Index slot) {
        const Index c = least(slot, channels - 1);
        const bool has_source = slot == c && picture.sources[c] >= 0;
        Raw<Real> values[together] = {};
        unrolled<together>([&](Index i) {
          if (has_source && pixels[i].is_covered) {
            values[i] = load_element<Raw<Real>>(
                pixels[i].src + static_cast<Index>(picture.sources[c]) * src_bytes, src_bytes);
          }
        });
        convert(job.conversion.formula, src_bytes, dst_bytes, values,
                [&](Index /*i*/) { return job.conversion.channels[c]; });
        unrolled<together>([&](Index i) {
          const Raw<Real> value = slot != c               ? piece_of<sizeof(Real)>(job.padding, 0)
                                  : !pixels[i].is_covered ? job.border[c]
                                  : has_source            ? values[i]
                                                          : job.alpha;
          if (pixels[i].exists)
            store_element(
                moved(pixels[i].dst, job.channel_offsets_bytes[c] + (slot - c) * dst_bytes),
                dst_bytes, value);
        });
      });
    });
  }
};

template <class Real, class Visit>
void with_kernel(const ImagesJob<Real>& /*job*/, Visit visit) {
  visit(ImagesKernel<Real>());
}

// Pictures that are already what their rows of the batch should hold, for cub::DeviceMemcpy.
struct GatherJob {
  Address sources[max_launch_images];
  Address targets[max_launch_images];
  Index count;
  Index picture_bytes;
  Address scratch;
  int64_t scratch_bytes;
};

}  // namespace restride::detail::gpu
