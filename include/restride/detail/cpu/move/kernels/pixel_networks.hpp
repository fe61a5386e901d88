// The two kinds of network between interleaved pixels in memory and planes in registers. Each has:
//
//   channels, plane_vectors   so many registers go through it at a time for each plane
//   plane_order()             the plane that each of those groups of registers holds
//   load_planes               from memory
//   to_pixels, store_pixels   to memory, in two calls so that both kinds of store share the first
//
// A network holds the constants that it needs, so that they are made before the caller's loop.
#pragma once

#include "restride/detail/cpu/move/rotation.hpp"
#include "restride/detail/cpu/simd/zip_networks.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace kernels {

// With more channels, the tables are left in memory. The compiler would copy them all to registers
// before each loop, and from there to the stack.
inline constexpr int max_register_channels = 4;

struct Counting {
  Byte indices[line_bytes] = {};

  constexpr Counting() {
    for (int i = 0; i < line_bytes; ++i) indices[i] = static_cast<Byte>(i);
  }
};

inline constexpr Counting counting;

// For a power of two of channels, and for three where the tier has an instruction for them or no
// byte shuffle at all.
template <int Bytes, int Channels>
class FixedNetwork {
  static constexpr bool by_structures = Bytes <= simd::max_structure_bytes && Channels <= 4;
  static constexpr int elements = simd::lane_elements<Bytes>;

 public:
  static constexpr int channels = Channels;
  // Zip rounds need an even number of registers, so three channels take two each.
  static constexpr int plane_vectors = Channels == 3 && !by_structures ? 2 : 1;

  RESTRIDE_INLINE FixedNetwork(const Rotation& /*rotation*/, Towards /*towards*/) {}

  RESTRIDE_INLINE const Byte* plane_order() const { return counting.indices; }

  RESTRIDE_INLINE void load_planes(const Byte* src, simd::Vector* planes) const {
    if constexpr (by_structures) {
      simd::load_structures<Bytes, Channels>(src, planes);
    } else {
      simd::load_by_group<count>(src, planes);
      if constexpr (Channels == 3 || Channels >= elements) {
        simd::zip_rounds<Bytes, count, plane_vectors * elements>(planes);
      } else {
        simd::unzip_rounds<Bytes, Channels, Channels>(planes);
      }
    }
  }

  RESTRIDE_INLINE void to_pixels(simd::Vector* vectors) const {
    if constexpr (!by_structures && Channels == 3) {
      simd::unzip_rounds<Bytes, count, plane_vectors * elements>(vectors);
    } else if constexpr (!by_structures) {
      simd::zip_rounds<Bytes, Channels, Channels>(vectors);
    }
  }

  template <auto Store>
  RESTRIDE_INLINE void store_pixels(Byte* dst, const simd::Vector* vectors) const {
    if constexpr (by_structures) {
      simd::store_structures<Bytes, Channels>(dst, vectors);
    } else {
      simd::store_by_group<count, Store>(dst, vectors);
    }
  }

 private:
  static constexpr int count = Channels * plane_vectors;
};

#if RESTRIDE_HAS_BYTE_SHUFFLE

// Each register's permute on the side of the planes and, if `on_pixels` is not null, on the other.
RESTRIDE_NOINLINE inline void make_permutes(const Rotation& rotation, Towards towards, int channels,
                                            simd::Vector* on_planes, simd::Vector* on_pixels) {
  const simd::Vector own_index = simd::load_table(counting.indices);
  const simd::Vector in_range(Byte{simd::permuted_bytes - 1});
  const simd::Vector first = simd::load_table(rotation.first_permute);
  for (int i = 0; i < channels; ++i) {
    const simd::Vector shift(rotation.shift[i]);
    on_planes[i] = towards == Towards::pixels
                       ? (first + shift) & in_range
                       : simd::permute_bytes(first, (own_index - shift) & in_range);
  }
  if (on_pixels == nullptr) return;
  const simd::Vector steps = simd::load_table(rotation.steps);
  const simd::Vector one_element(rotation.element_bytes);
  const simd::Vector group_mask(rotation.group_mask);
  for (int i = 0; i < channels; ++i) {
    const simd::Vector least(rotation.turn[i]);
    const simd::Mask turns_further =
        simd::bytes_with_bit<7>(steps + simd::Vector(rotation.carry[i]));
    const simd::Vector turn = simd::select_bytes(turns_further, least + one_element, least);
    const simd::Vector turned = towards == Towards::pixels ? own_index - turn : own_index + turn;
    on_pixels[i] = own_index ^ ((own_index ^ turned) & group_mask);
  }
}

// For any number of channels, and every element size. rotation.hpp explains it.
template <int Channels>
class RotatingNetwork {
 public:
  static constexpr int channels = Channels;
  static constexpr int plane_vectors = 1;

  RESTRIDE_INLINE RotatingNetwork(const Rotation& rotation, Towards towards)
      : planes_(rotation.plane) {
    make_permutes(rotation, towards, Channels, plane_tables_, has_groups ? pixel_tables_ : nullptr);
    const simd::Vector steps = simd::load_table(rotation.steps);
    masks_[0] = simd::bytes_with_bit<0>(steps);
    masks_[1] = simd::bytes_with_bit<1>(steps);
    masks_[2] = simd::bytes_with_bit<2>(steps);
    masks_[3] = simd::bytes_with_bit<3>(steps);
  }

  RESTRIDE_INLINE const Byte* plane_order() const { return planes_; }

  RESTRIDE_INLINE void load_planes(const Byte* src, simd::Vector* vectors) const {
    simd::load_by_group<Channels>(src, vectors);
    if constexpr (has_groups) permute(vectors, pixel_tables_);
    rotate<Channels - 1>(vectors);
    permute(vectors, plane_tables_);
  }

  RESTRIDE_INLINE void to_pixels(simd::Vector* vectors) const {
    permute(vectors, plane_tables_);
    rotate<1>(vectors);
    if constexpr (has_groups) permute(vectors, pixel_tables_);
  }

  template <auto Store>
  RESTRIDE_INLINE void store_pixels(Byte* dst, const simd::Vector* vectors) const {
    simd::store_by_group<Channels, Store>(dst, vectors);
  }

 private:
  static constexpr bool has_groups = Channels % 2 == 0;

  RESTRIDE_INLINE static void permute(simd::Vector* vectors, const simd::Vector* tables) {
    if constexpr (Channels > max_register_channels) RESTRIDE_HIDE("+r", tables);
    RESTRIDE_UNROLL
    for (int i = 0; i < Channels; ++i) vectors[i] = simd::permute_bytes(vectors[i], tables[i]);
  }

  // Each lane of a register takes from the one that is `Step` times its amount further on.
  template <int Step, int Bit = 0>
  RESTRIDE_INLINE void rotate(simd::Vector* vectors) const {
    if constexpr (1 << Bit < Channels) {
      simd::Vector rotated[to_size(Channels)];
      RESTRIDE_UNROLL
      for (int i = 0; i < Channels; ++i)
        rotated[i] =
            simd::select_bytes(masks_[Bit], vectors[(i + (Step << Bit)) % Channels], vectors[i]);
      RESTRIDE_UNROLL
      for (int i = 0; i < Channels; ++i) vectors[i] = rotated[i];
      rotate<Step, Bit + 1>(vectors);
    }
  }

  const Byte* planes_;
  simd::Mask masks_[4];
  simd::Vector plane_tables_[to_size(Channels)];
  simd::Vector pixel_tables_[to_size(Channels)];
};

#endif

}  // namespace kernels
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
