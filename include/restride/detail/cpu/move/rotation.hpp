// The tables that turn R planes into pixels of R channels, or back, for any R and any element size.
// This is Catanzaro, Keller and Garland's decomposition of a transpose (PPoPP 2014).
//
// R registers hold N elements each. Position p of the interleaved pixels is lane p % N of register
// p / N. Three passes take each element there:
//
//   1. permute within each register, so that the elements in any one lane are bound for R different
//      registers, in cyclic order;
//   2. rotate across the registers, each lane by its own amount, in log2 R rounds of blends;
//   3. permute within each register again. With an odd R, everything is in place already.
//
//     planes          1. permuted      2. rotated        (R = 3, N = 4)
//     r0 r1 r2 r3     r0 r3 r2 r1      r0 g0 b0 r1
//     g0 g1 g2 g3     g1 g0 g3 g2      g1 b1 r2 g2
//     b0 b1 b2 b3     b2 b1 b0 b3      b2 r3 g3 b3
//
// Write g for gcd(N, R), m for R / g and n for N / g. Register i starts with the plane
// (i N mod R) + i / m. Lane t, in group G = t / g, is rotated by d + m (t % g), where d n = G
// modulo m. The first permute is then the same for every register, but for a shift by i n / m. The
// last one turns each group of g lanes, in register k by (k + d) / m. So a kernel makes all 2R
// tables from two.
#pragma once

#include "restride/detail/cpu/move/kernel_table.hpp"

namespace restride::detail {

// Indices and amounts are in bytes. Only the first MoveKernels::permuted_bytes of a line count.
struct Rotation {
  Byte first_permute[line_bytes];  // For register 0. To make planes, it is the inverse.
  Byte steps[line_bytes];          // The rotation in the low four bits, and d in the high ones.
  // For each register:
  Byte plane[max_network_channels];
  Byte shift[max_network_channels];
  Byte turn[max_network_channels];   // k / m elements.
  Byte carry[max_network_channels];  // Added to `steps`, it sets the top bit where d adds a turn.
  Byte element_bytes;
  Byte group_mask;  // The bits of an index that a turn changes.
};

// What the pixel kernels find in Matrix::strategy_data.
struct PixelPlan {
  Rotation rotation;
  Kernel network;  // For a widening kernel to call.
};

enum class Towards { pixels, planes };

inline namespace RESTRIDE_ISA {

inline void make_rotation(int channels, int element_bytes, int permuted_bytes, Towards towards,
                          Rotation& rotation) {
  const int lanes = permuted_bytes / element_bytes;
  const int g = static_cast<int>(gcd(lanes, channels));
  const int m = channels / g;
  const int n = lanes / g;
  for (int group = 0; group < n; ++group) {
    int d = 0;
    while (d * n % m != group % m) ++d;
    for (int within = 0; within < g; ++within) {
      const int amount = d + m * within;
      const int pixel = ((group - amount * n) / m) & (lanes - 1);
      for (int byte = 0; byte < element_bytes; ++byte) {
        const int in_lane = (group * g + within) * element_bytes + byte;
        const int in_plane = pixel * element_bytes + byte;
        rotation.steps[in_lane] = static_cast<Byte>(amount | (g > 1 ? d << 4 : 0));
        rotation.first_permute[towards == Towards::pixels ? in_lane : in_plane] =
            static_cast<Byte>(towards == Towards::pixels ? in_plane : in_lane);
      }
    }
  }
  for (int i = 0; i < channels; ++i) {
    rotation.plane[i] = static_cast<Byte>(i * lanes % channels + i / m);
    rotation.shift[i] = static_cast<Byte>(i * n / m * element_bytes);
    rotation.turn[i] = static_cast<Byte>(i / m * element_bytes);
    rotation.carry[i] = static_cast<Byte>((i % m + 8 - m) * 16);
  }
  rotation.element_bytes = static_cast<Byte>(element_bytes);
  rotation.group_mask = static_cast<Byte>(g * element_bytes - 1);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
