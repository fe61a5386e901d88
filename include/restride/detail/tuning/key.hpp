// The number by which a Tuning knows a conversion.
#pragma once

#include "restride/detail/layout/geometry.hpp"
#include "restride/options.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// FNV-1a. Tuning files hold its results, so it must never change.
class Hash {
 public:
  void add(std::string_view bytes) {
    for (const char byte : bytes) add_byte(static_cast<Byte>(byte));
  }

  void add(int64_t number) {
    for (int shift = 0; shift < 64; shift += 8)
      add_byte(static_cast<Byte>(static_cast<std::uint64_t>(number) >> shift));
  }

  std::uint64_t value() const { return value_; }

 private:
  void add_byte(Byte byte) { value_ = (value_ ^ byte) * 0x100'0000'01B3; }

  std::uint64_t value_ = 0xCBF2'9CE4'8422'2325;
};

inline std::uint64_t hash_of_axis(const Axis& to, const Axis& from) {
  Hash hash;
  for (const Axis* side : {&to, &from}) {
    for (const int64_t number : {side->extent, side->first, side->pad_before, side->pad_after})
      hash.add(number);
    for (const Digit& digit : side->digits) {
      hash.add(digit.size);
      hash.add(digit.stride_bytes);
    }
  }
  return hash.value();
}

// It comes from the layouts and not from their boxes, so that it outlives changes to the lowering.
// The axes' names and order play no part, and neither does the kind of element. Two conversions
// with one key would share a choice, which could only make one of them slower.
RESTRIDE_COLD inline std::uint64_t key_of(const Geometry& from, const Geometry& to, Tier tier,
                                          const Options& options, bool converts = false) {
  std::uint64_t axes = 0;
  for (const Axis& axis : to.axes) {
    const int source = find_axis(from, axis.name);
    if (padded_extent(axis) != 1) axes += hash_of_axis(axis, source < 0 ? axis : from.axes[source]);
  }
  const Stores stores = options.stores;
  Hash hash;
  hash.add(static_cast<int64_t>(axes));
  hash.add(to.dtype.bytes);
  // Files from before the AVX-512 tier have the same CPUs under AVX2.
  hash.add(tier_name(tier == Tier::avx512 ? Tier::avx2 : tier));
  hash.add(stores == Stores::automatic ? "" : stores == Stores::cached ? "cached" : "streaming");
  hash.add(Access::state(options.padding).is_written ? "" : "keep");
  if (converts) hash.add(from.dtype.bytes);
  return hash.value();
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
