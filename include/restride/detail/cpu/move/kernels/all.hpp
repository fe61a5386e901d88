// This tier's table of kernels.
#pragma once

#include <utility>

#include "restride/detail/cpu/move/kernels/four_bits.hpp"
#include "restride/detail/cpu/move/kernels/pixels.hpp"
#include "restride/detail/cpu/move/kernels/shuffle.hpp"
#include "restride/detail/cpu/move/kernels/splat.hpp"
#include "restride/detail/cpu/move/kernels/tile.hpp"
#include "restride/detail/cpu/move/kernels/triple_tile.hpp"
#include "restride/detail/cpu/move/kernels/units.hpp"
#include "restride/detail/cpu/move/kernels/widening.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace kernels {

// Calls `visit` with each of 0 to Count - 1, as a constant.
template <int Count, int Index = 0, class Visit>
constexpr void for_each_index(Visit visit) {
  if constexpr (Index < Count) {
    visit(std::integral_constant<int, Index>());
    for_each_index<Count, Index + 1>(visit);
  }
}

template <class Family>
inline constexpr PixelKernels both_ways{Family::interleave, Family::deinterleave};

// Zips stay within lanes, so they serve only tiers that can permute no further. A power of two of
// channels that would fill more than a lane is left to tiles there.
inline constexpr bool zips_pixels = simd::permuted_bytes <= simd::lane_bytes;

constexpr bool has_fixed_network(int bytes, int channels) {
  if (!zips_pixels || channels < 2 || channels > greater(4, lane_bytes / bytes)) return false;
  return is_power_of_two(channels) ||
         (channels == 3 && (simd::max_structure_bytes != 0 || !simd::has_byte_shuffle));
}

constexpr void add_kernels_by_size(MoveKernels& table) {
  for_each_index<4>([&](auto size) {
    constexpr int index = decltype(size)::value;
    constexpr int bytes = 1 << index;
    table.evenly_spaced_tiles[index] = Tiles<bytes, ByStep>::run;
    table.listed_tiles[index] = Tiles<bytes, ByTable>::run;
    table.tiles_write_lines[index] = Tiles<bytes, ByStep>::writes_lines;
    table.widening[index] = both_ways<Widening<2 * bytes>>;
    table.padded_runs[index] = padded_runs<bytes>;
    for_each_index<max_network_channels + 1>([&](auto count) {
      constexpr int channels = decltype(count)::value;
      if constexpr (has_fixed_network(bytes, channels))
        table.fixed_networks[index][channels] = both_ways<Pixels<FixedNetwork<bytes, channels>>>;
    });
  });
  for_each_index<6>([&](auto size) {
    constexpr int index = decltype(size)::value;
    constexpr int bytes = 1 << index;
    table.whole_units[index] = whole_units<bytes>;
    if constexpr (simd::has_masks && bytes <= lane_bytes) {
      table.split_units[index] = masked_units<greater(2 * bytes, lane_bytes)>;
    } else if constexpr (bytes > 1) {
      table.split_units[index] = split_units<bytes>;
    }
    if constexpr (bytes <= lane_bytes) table.splat[index] = splat<bytes>;
  });
}

// They are all that sets SSE4 apart from SSE2, so the compiled library adds them to that tier's
// table.
constexpr void add_permuting_kernels(MoveKernels& table) {
  table.permuted_bytes = simd::permuted_bytes;
#if RESTRIDE_HAS_BYTE_SHUFFLE
  table.triple_tiles[0] = TripleTiles<3>::run;
  table.triple_tiles[1] = TripleTiles<6>::run;
  table.shuffle = Shuffle<false>::run;
  table.padding_shuffle = Shuffle<true>::run;
  for_each_index<max_network_channels + 1>([&](auto count) {
    constexpr int channels = decltype(count)::value;
    if constexpr (channels >= 2 && !has_fixed_network(1, channels)) {
      table.rotating[channels] = both_ways<Pixels<RotatingNetwork<channels>>>;
      for (auto& by_channels : table.fixed_networks) by_channels[channels] = {};
    }
  });
#endif
}

constexpr MoveKernels make_table() {
  MoveKernels table{};
  table.vector_bytes = simd::vector_bytes;
  table.has_masks = simd::has_masks;
  table.has_streaming = simd::has_streaming;
  add_kernels_by_size(table);
  add_permuting_kernels(table);
  table.long_units = long_units;
  table.units_with_tail = units_with_tail;
  table.padded_runs[4] = padded_runs<0>;
  table.contiguous = contiguous_run;
  table.unpack_halves = unpack_halves;
  table.pack_halves = pack_halves;
  table.swap_halves = swap_halves;
  table.finish_writing = finish_writing;
  table.fence_streams = [] { simd::stream_fence(); };
  return table;
}

}  // namespace kernels

inline constexpr MoveKernels move_kernels = kernels::make_table();

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
