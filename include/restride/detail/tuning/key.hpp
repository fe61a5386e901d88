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

// A conversion's key comes from the layouts and not from their boxes, so that it outlives changes
// to the lowering. The axes' names and order play no part, and neither does the kind of element.
// Two conversions with one key would share a choice, which could only make one of them slower.
class Key {
 public:
  RESTRIDE_COLD void add(const Axis& to, const Axis& from) {
    if (padded_extent(to) == 1) return;
    Hash hash;
    for (const Axis* side : {&to, &from}) {
      for (const int64_t number : {side->extent, side->first, side->pad_before, side->pad_after})
        hash.add(number);
      for (const Digit& digit : side->digits) {
        hash.add(digit.size);
        hash.add(digit.stride_bytes);
      }
    }
    axes_ += hash.value();
  }

  RESTRIDE_COLD std::uint64_t value(int64_t element_bytes, Tier tier,
                                    const Options& options) const {
    const Stores stores = options.stores;
    Hash hash;
    hash.add(static_cast<int64_t>(axes_));
    hash.add(element_bytes);
    hash.add(tier_name(tier));
    hash.add(stores == Stores::automatic ? "" : stores == Stores::cached ? "cached" : "streaming");
    hash.add(Access::state(options.padding).is_written ? "" : "keep");
    return hash.value();
  }

 private:
  std::uint64_t axes_ = 0;
};

inline std::uint64_t key_of(const PlanState& plan, const Options& options) {
  Key key;
  for (const Axis& axis : plan.to.axes) {
    const int source = find_axis(plan.from, axis.name);
    key.add(axis, source < 0 ? axis : plan.from.axes[source]);
  }
  return key.value(plan.to.dtype.bytes, plan.tier, options);
}

// The same for a box that has one loop for each axis.
inline std::uint64_t key_of(const Box& box, Tier tier, const Options& options) {
  Key key;
  for (const Loop& loop : box.loops) {
    key.add(plain_axis('A', loop.count, loop.dst_step_bytes),
            plain_axis('A', loop.count, loop.src_step_bytes));
  }
  return key.value(box.unit_bytes, tier, options);
}

// A strategy that this build lacks is left to the estimate.
inline Conditions conditions_of(const Choice& choice, const TierTable& kernels) {
  const char* strategy = nullptr;
  for (int i = 0; kernels.strategy_name(i) != nullptr; ++i) {
    if (std::strcmp(kernels.strategy_name(i), choice.strategy) == 0)
      strategy = kernels.strategy_name(i);
  }
  return {choice.block_bytes,
          choice.prefetch >= 1,
          choice.prefetch >= 2,
          static_cast<Streaming>(choice.streaming),
          strategy,
          Search::full};
}

inline void apply_choice(PlanState& plan, const Choice& choice) {
  plan.conditions = conditions_of(choice, *plan.kernels);
  plan.is_measured = true;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
