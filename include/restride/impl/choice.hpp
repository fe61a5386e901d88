// Links a plan to what was measured for its conversion.
#pragma once

#include <cstring>

#include "restride/plan.hpp"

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

// From the layouts and not from their boxes, so that it outlives changes to the lowering. The axes'
// names and order play no part, and neither does the kind of element. Two conversions with one key
// would share a choice, which could only make one of them slower.
inline std::uint64_t key_of(const PlanState& plan, Stores stores) {
  std::uint64_t axes = 0;
  for (const Axis& axis : plan.to.axes) {
    if (padded_extent(axis) == 1) continue;
    const int source = find_axis(plan.from, axis.name);
    Hash hash;
    for (const Axis* side : {&axis, source < 0 ? &axis : &plan.from.axes[source]}) {
      for (const int64_t number : {side->extent, side->first, side->pad_before, side->pad_after})
        hash.add(number);
      for (const Digit& digit : side->digits) {
        hash.add(digit.size);
        hash.add(digit.stride_bytes);
      }
    }
    axes += hash.value();
  }
  Hash hash;
  hash.add(static_cast<int64_t>(axes));
  hash.add(plan.to.dtype.bytes);
  hash.add(tier_name(plan.tier));
  hash.add(stores == Stores::automatic ? "" : stores == Stores::cached ? "cached" : "streaming");
  hash.add(plan.fills_padding ? "" : "keep");
  return hash.value();
}

// A strategy that this build lacks is left to the estimate.
inline void apply_choice(PlanState& plan, const Choice& choice) {
  plan.conditions = {choice.block_bytes,
                     choice.prefetch >= 1,
                     choice.prefetch >= 2,
                     static_cast<Streaming>(choice.streaming),
                     nullptr,
                     Search::full};
  plan.is_measured = true;
  for (int i = 0; plan.kernels->strategy_name(i) != nullptr; ++i) {
    if (std::strcmp(plan.kernels->strategy_name(i), choice.strategy) == 0)
      plan.conditions.strategy = plan.kernels->strategy_name(i);
  }
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
