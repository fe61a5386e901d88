// The two passes as plain loops: for the portable tier, and for u16 and f32 pixels on every tier.
#pragma once

#include "restride/detail/cpu/resize/kernel_table.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace resizing {

template <class Passes>
void plain_horizontal(const HorizontalJob& job) {
  using Middle = typename Passes::Middle;
  const ColumnTable table = job.table;
  const LineFormat format = job.format;
  for (int64_t col = 0; col < table.cols; ++col) {
    typename Passes::Sum sums[max_pixel_channels] = {};
    for (int64_t tap = 0; tap < 4 * table.steps; ++tap) {
      const std::int32_t weight =
          weight_of(table.weights + weight_index(col, tap / 4, table.steps, 1), tap % 4);
      if (weight == 0) continue;
      const Byte* const pixel = job.line + table.starts_bytes[col] + tap * format.pixel_bytes;
      for (int c = 0; c < format.channels; ++c) {
        const auto sample = read_element<typename Passes::Sample>(pixel + format.offsets_bytes[c]);
        sums[c] = Passes::add_first(sums[c], sample, weight);
      }
    }
    for (int c = 0; c < format.channels; ++c) {
      write_element(job.dst + c * job.plane_bytes + col * int64_t{sizeof(Middle)},
                    static_cast<Middle>(Passes::round_first(sums[c])));
    }
  }
}

template <class Passes>
void plain_vertical(const VerticalJob& job) {
  using Middle = typename Passes::Middle;
  using Sample = typename Passes::Sample;
  for (int64_t first = 0; first < job.planes * job.count; first += resize_group) {
    typename Passes::Sum sums[resize_group] = {};
    for (int64_t tap = 0; tap < 2 * job.pairs; ++tap) {
      const std::int32_t weight = weight_of(job.weights, tap);
      const Byte* const row = job.rows[tap] + first * int64_t{sizeof(Middle)};
      for (std::size_t i = 0; i < resize_group; ++i)
        sums[i] =
            Passes::add_second(sums[i], read_element<Middle>(row + i * sizeof(Middle)), weight);
    }
    Byte* const dst = job.dst + first / job.count * job.dst_plane_bytes +
                      first % job.count * int64_t{sizeof(Sample)};
    for (std::size_t i = 0; i < resize_group; ++i)
      write_element(dst + i * sizeof(Sample), static_cast<Sample>(Passes::round_second(sums[i])));
  }
}

template <class Passes>
inline constexpr PassKernels plain_kernels{plain_horizontal<Passes>, plain_vertical<Passes>, 1};

}  // namespace resizing
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
