// Transposes units of 3 or 6 bytes, such as RGB pixels: rotating an image, or cutting it in
// patches.
//
// Twelve bytes of each lane are spread to units of 4 or 8, go through the tile network, and are
// packed again. The four bytes of excess are read from a neighbouring column, and stored over the
// next rows before those are written.
#pragma once

#include "restride/detail/cpu/move/kernels/tile.hpp"
#include "restride/detail/cpu/move/short_copies.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace triple_tile {

inline constexpr int used_bytes = 12;
inline constexpr int excess_bytes = simd::lane_bytes - used_bytes;

template <int Bytes>
struct Tables {
  static constexpr int slot_bytes = Bytes / 3 * 4;
  Byte spread[simd::lane_bytes] = {};
  Byte spread_late[simd::lane_bytes] = {};  // For a lane that was loaded with its excess in front.
  Byte pack[simd::lane_bytes] = {};

  constexpr Tables() {
    for (int byte = 0; byte < used_bytes; ++byte) {
      const int slot = byte / Bytes * slot_bytes + byte % Bytes;
      spread[slot] = static_cast<Byte>(byte);
      spread_late[slot] = static_cast<Byte>(byte + excess_bytes);
      pack[byte] = static_cast<Byte>(slot);
    }
  }
};

RESTRIDE_INLINE void store_exactly(Byte* dst, simd::Vector vector) {
  Byte lanes[simd::vector_bytes];
  simd::store(lanes, vector);
  for (int64_t i = 0; i < simd::lanes; ++i) {
    move_ends<8>(dst + i * used_bytes, lanes + i * simd::lane_bytes, used_bytes);
  }
}

template <int Bytes>
void transpose(Block& block) {
  static constexpr Tables<Bytes> tables;
  constexpr int width = used_bytes / Bytes;
  constexpr int height = width * simd::lanes;
  const Block b = block;
  Prefetcher next = b.next;
  const simd::Vector pack = simd::load_repeated(tables.pack);
  for (int64_t panel = 0; panel < b.cols; panel += width) {
    const int64_t c = lesser(panel, b.cols - width);
    const bool at_end = c * Bytes + simd::lane_bytes > b.cols * Bytes;
    const simd::Vector spread = simd::load_repeated(at_end ? tables.spread_late : tables.spread);
    const Byte* src = b.src + c * Bytes - (at_end ? excess_bytes : 0);
    for (int64_t row = 0; row < b.rows; row += height) {
      const int64_t r = lesser(row, b.rows - height);
      const int64_t* rows = b.src_rows + r;
      next.advance(2);
      simd::Vector cols[to_size(width)];
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) {
        cols[i] = simd::shuffle_bytes(
            simd::load_lanes(src + rows[i], src + rows[i + height - width]), spread);
      }
      simd::transpose_lanes<Tables<Bytes>::slot_bytes>(cols);
      const bool has_room = (r + height) * Bytes + excess_bytes <= b.rows * Bytes;
      RESTRIDE_UNROLL
      for (int i = 0; i < width; ++i) {
        Byte* dst = b.dst + b.dst_cols[c + i] + r * Bytes;
        const simd::Vector packed = simd::shuffle_bytes(cols[i], pack);
        if (has_room) {
          simd::store_lanes(dst, dst + used_bytes, packed);
        } else {
          store_exactly(dst, packed);
        }
        if (b.prefetch_dst) RESTRIDE_PREFETCH_L1(b.dst + b.dst_cols[c + i + width] + r * Bytes);
      }
    }
  }
}

inline bool fit(Matrix& matrix) {
  const int64_t bytes = matrix.unit_bytes;
  if (!simd::has_byte_shuffle || (bytes != 3 && bytes != 6) || matrix.tail_bytes != 0) return false;
  if (!tile::fit_squares(matrix, used_bytes / bytes)) return false;
  matrix.cols.granule *= 2;  // The last panel needs a neighbour for its excess.
  return matrix.rows.count >= matrix.rows.granule && matrix.cols.count >= matrix.cols.granule;
}

inline double cost(const Matrix& matrix) {
  return 5.0 / (used_bytes * simd::lanes) * overlap_factor(matrix.rows.count, matrix.rows.granule) +
         per_matrix_cost(matrix, 10 + 4.0 * static_cast<double>(matrix.cols.count));
}

template <bool Available = simd::has_byte_shuffle>
void prepare(MoveStep& step, const Conditions& conditions) {
  tile::set_blocks(step, conditions);
  if constexpr (Available) step.kernel = step.matrix.unit_bytes == 3 ? transpose<3> : transpose<6>;
}

inline constexpr Strategy strategy{"triple tile", "a transpose of 3- or 6-byte units", fit, cost,
                                   prepare<>};

}  // namespace triple_tile
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
