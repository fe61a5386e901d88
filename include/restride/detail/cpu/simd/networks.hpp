// Rearranging arrays of registers: transposes, and pixels to planes and back.
//
// Read N registers of K elements as one sequence. A zip round, which interleaves its two halves,
// sends position x to 2x modulo NK - 1; an unzip round undoes that. Pixels of C channels turn into
// planes of P pixels when position pC + c goes to cP + p, which is xP modulo CP - 1. So log2(P) zip
// rounds do it for any C, log2(C) unzip rounds do it when C is a power of two, and a square
// transpose is the case C = P.
#pragma once

#include "restride/detail/cpu/simd/simd.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace simd {

template <int Bytes>
inline constexpr int lane_elements = lane_bytes / Bytes;

// Multiplies positions by Factor, a power of two.
template <int Bytes, int Count, int Factor>
RESTRIDE_INLINE void zip_rounds(Vector* vectors) {
  if constexpr (Factor > 1) {
    Vector zipped[to_size(Count)];
    RESTRIDE_UNROLL
    for (int i = 0; i < Count; i += 2) {
      zipped[i] = zip_low<Bytes>(vectors[i / 2], vectors[(i + Count) / 2]);
      zipped[i + 1] = zip_high<Bytes>(vectors[i / 2], vectors[(i + Count) / 2]);
    }
    RESTRIDE_UNROLL
    for (int i = 0; i < Count; ++i) vectors[i] = zipped[i];
    zip_rounds<Bytes, Count, Factor / 2>(vectors);
  }
}

// Divides positions by Factor, a power of two.
template <int Bytes, int Count, int Factor>
RESTRIDE_INLINE void unzip_rounds(Vector* vectors) {
  if constexpr (Factor > 1) {
    Vector unzipped[to_size(Count)];
    RESTRIDE_UNROLL
    for (int i = 0; i < Count; i += 2) {
      unzipped[i / 2] = unzip_even<Bytes>(vectors[i], vectors[i + 1]);
      unzipped[(i + Count) / 2] = unzip_odd<Bytes>(vectors[i], vectors[i + 1]);
    }
    RESTRIDE_UNROLL
    for (int i = 0; i < Count; ++i) vectors[i] = unzipped[i];
    unzip_rounds<Bytes, Count, Factor / 2>(vectors);
  }
}

// Transposes the square of elements that each lane of the registers holds.
template <int Bytes>
RESTRIDE_INLINE void transpose_lanes(Vector* vectors) {
  zip_rounds<Bytes, lane_elements<Bytes>, lane_elements<Bytes>>(vectors);
}

// The same 16 bytes in every lane.
RESTRIDE_INLINE Vector load_repeated(const Byte* lane) { return load_lanes(lane, lane); }

// Each lane gets its own Count x 16 consecutive bytes, spread over the registers.
template <int Count>
RESTRIDE_INLINE void load_by_lane(const Byte* src, Vector* vectors) {
  RESTRIDE_UNROLL
  for (int64_t i = 0; i < Count; ++i) {
    vectors[i] = load_lanes(src + i * lane_bytes, src + (i + Count) * lane_bytes);
  }
}

// The inverse of load_by_lane(), with whole-register stores.
template <int Count, auto Store, int Index = 0>
RESTRIDE_INLINE void store_by_lane(Byte* dst, const Vector* vectors) {
  if constexpr (Index < Count) {
    constexpr int low = 2 * Index;
    constexpr int high = low + 1;
    if constexpr (lanes == 1) {
      Store(dst, vectors[Index]);
    } else {
      Store(dst,
            join_lanes<low / Count, high / Count>(vectors[low % Count], vectors[high % Count]));
    }
    store_by_lane<Count, Store, Index + 1>(dst + vector_bytes, vectors);
  }
}

// Three is coprime to the lane's length, so the elements of one channel take different positions in
// the three registers that hold them. Two blends collect them, and one shuffle puts them in order.
template <int Bytes>
struct ThreeChannelTables {
  Byte from_channel[3][lane_bytes] = {};  // Where the first register holds this channel.
  Byte to_plane[3][lane_bytes] = {};
  Byte to_pixels[3][lane_bytes] = {};

  constexpr ThreeChannelTables() {
    for (int channel = 0; channel < 3; ++channel) {
      for (int byte = 0; byte < lane_bytes; ++byte) {
        const int pixel = byte / Bytes;
        const int blended = (pixel * 3 + channel) * Bytes % lane_bytes + byte % Bytes;
        from_channel[channel][byte] = pixel % 3 == channel ? 0xFF : 0;
        to_plane[channel][byte] = static_cast<Byte>(blended);
        to_pixels[channel][blended] = static_cast<Byte>(byte);
      }
    }
  }
};

// Converts between interleaved pixels in memory and planes in registers. It holds the constants
// that this needs, so that they are loaded before the caller's loop.
template <int Bytes, int Channels>
class PixelNetwork {
  static constexpr bool by_structures = has_structures && Channels <= 4;
  static constexpr bool by_blends = Channels == 3 && has_byte_shuffle && !by_structures;
  static constexpr int elements = lane_elements<Bytes>;

 public:
  // Zip rounds need an even number of registers, so three channels may take two each.
  static constexpr int plane_vectors = Channels == 3 && !has_byte_shuffle ? 2 : 1;
  static constexpr int vector_count = Channels * plane_vectors;
  static constexpr int pixels = plane_vectors * lanes * elements;

  RESTRIDE_INLINE PixelNetwork() {
    if constexpr (by_blends) {
      RESTRIDE_UNROLL
      for (int i = 0; i < 3; ++i) {
        masks_[i] = load_repeated(tables.from_channel[i]);
        to_plane_[i] = load_repeated(tables.to_plane[i]);
        to_pixels_[i] = load_repeated(tables.to_pixels[i]);
      }
    }
  }

  RESTRIDE_INLINE void load_planes(const Byte* src, Vector* planes) const {
    if constexpr (by_structures) {
      load_structures<Bytes, Channels>(src, planes);
    } else if constexpr (by_blends) {
      Vector mixed[3];
      load_by_lane<3>(src, mixed);
      RESTRIDE_UNROLL
      for (int channel = 0; channel < 3; ++channel) {
        const Vector later = select_bytes(mask(1, channel), mixed[1], mixed[2]);
        const Vector blended = select_bytes(mask(0, channel), mixed[0], later);
        planes[channel] = shuffle_bytes(blended, to_plane_[channel]);
      }
    } else {
      load_by_lane<vector_count>(src, planes);
      if constexpr (Channels == 3 || Channels >= elements) {
        zip_rounds<Bytes, vector_count, plane_vectors * elements>(planes);
      } else {
        unzip_rounds<Bytes, Channels, Channels>(planes);
      }
    }
  }

  // Overwrites `planes`.
  template <auto Store = store>
  RESTRIDE_INLINE void store_pixels(Byte* dst, Vector* planes) const {
    if constexpr (by_structures) {
      store_structures<Bytes, Channels>(dst, planes);
    } else if constexpr (by_blends) {
      RESTRIDE_UNROLL
      for (int i = 0; i < 3; ++i) planes[i] = shuffle_bytes(planes[i], to_pixels_[i]);
      Vector mixed[3];
      RESTRIDE_UNROLL
      for (int i = 0; i < 3; ++i) {
        mixed[i] =
            select_bytes(mask(i, 0), planes[0], select_bytes(mask(i, 1), planes[1], planes[2]));
      }
      store_by_lane<3, Store>(dst, mixed);
    } else {
      if constexpr (Channels == 3) {
        unzip_rounds<Bytes, vector_count, plane_vectors * elements>(planes);
      } else {
        zip_rounds<Bytes, Channels, Channels>(planes);
      }
      store_by_lane<vector_count, Store>(dst, planes);
    }
  }

 private:
  static constexpr ThreeChannelTables<Bytes> tables{};

  // Where register `index` of the three holds `channel`.
  RESTRIDE_INLINE Vector mask(int index, int channel) const {
    return masks_[(channel + 2 * index * elements) % 3];
  }

  Vector masks_[3];
  Vector to_plane_[3];
  Vector to_pixels_[3];
};

}  // namespace simd
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
