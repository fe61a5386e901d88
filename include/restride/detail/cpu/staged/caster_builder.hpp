// Chooses the shortest chain of kernels that gives a recipe's bits.
#pragma once

#include "restride/detail/cpu/staged/caster.hpp"
#include "restride/detail/element/scalar.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class CasterBuilder {
 public:
  CasterBuilder(const Recipe& recipe, CastFinder find, Caster& caster)
      : recipe_(recipe), find_(find), caster_(caster) {}

  void build() {
    caster_.links.clear();
    caster_.src_bytes = recipe_.from.bytes;
    caster_.dst_bytes = recipe_.to.bytes;
    for (pass_ = 0; pass_ < recipe_.passes.size(); ++pass_) add_pass(recipe_.passes[pass_]);
    // Zero points are not among the constants that can vary by lane.
    const Action& last = recipe_.spec.actions[recipe_.spec.action_count - 1];
    caster_.takes_lane_constants = caster_.reads_backwards && recipe_.passes.size() == 1 &&
                                   caster_.links[0].settings.scaling == Scaling::multiply &&
                                   (last.kind != Action::Kind::quantise || last.shift.size() == 1);
  }

 private:
  // False if the tier has no such kernel.
  bool add(CastKind kind, DType from, DType to, CastSettings settings = plain_cast) {
    const CastKernel kernel = find_(kind, from, to);
    if (kernel == nullptr) return false;
    if (caster_.links.empty()) {
      caster_.reads_backwards = kind == CastKind::in_f32;
      caster_.gathering = kind == CastKind::in_f32 ? find_(CastKind::gathering, from, to) : nullptr;
    }
    caster_.streams = kind == CastKind::in_f32;
    settings.saturates = recipe_.spec.saturates;
    caster_.links.push_back({kernel, settings, static_cast<int>(to.bytes), pass_});
    return true;
  }

  static CastSettings with_operand(std::uint64_t operand) {
    CastSettings settings = plain_cast;
    settings.operand = operand;
    return settings;
  }

  void add_pass(const Pass& pass) {
    const DType from = pass.from;
    const DType to = pass.to;
    const bool only_casts = pass.scaling == Scaling::none;
    CastSettings formula = plain_cast;
    formula.scaling = pass.scaling;
    formula.divisor = pass.divisor;
    if (pass.way == Way::copy) {
      add(CastKind::copy, from, to, with_operand(static_cast<std::uint64_t>(to.bytes)));
    } else if (only_casts && (from == dtype::boolean || to == dtype::boolean)) {
      from == dtype::boolean ? add_from_bool(to) : add_to_bool(from);
    } else if (is_integer(from) && is_integer(to) && add_integers(pass)) {
      return;
    } else if (pass.way == Way::f32) {
      if (add(CastKind::in_f32, from, to, formula)) return;
      add(CastKind::in_f32, from, dtype::f32, formula);
      add(CastKind::in_f32, dtype::f32, to);
    } else if (!(only_casts && to == dtype::f32 && add(CastKind::nearest_float, from, to))) {
      add_to_f64(from, narrows_after_f64(to));
      if (!only_casts) add(CastKind::formula_in_f64, dtype::f64, dtype::f64, formula);
      add_from_f64(to);
    }
  }

  void add_from_bool(DType to) {
    add(CastKind::from_bool, dtype::boolean, to, with_operand(encode(to, 1)));
  }

  // Only a float's sign can be set in a zero.
  void add_to_bool(DType from) {
    const ElementBits all = low_bytes(~ElementBits{0}, from.bytes);
    add(CastKind::to_bool, from, dtype::boolean, with_operand(is_float(from) ? all >> 1 : all));
  }

  // Whether the formula only adds a whole number, as from u8 to i8 minus 128. Floating point would
  // be exact for such small integers, so it can be left out.
  bool find_addend(const Pass& pass, int64_t& addend) const {
    if (pass.scaling == Scaling::none) return true;
    if (is_per_channel(recipe_.spec) || pass.from.bytes > 2 || pass.divisor != 1) return false;
    const Constants constants = constants_of(recipe_, pass, 0);
    constexpr double max_offset = 0x1p17;
    if (constants.scale != 1 || constants.offset < -max_offset || constants.offset > max_offset)
      return false;
    const auto offset = static_cast<int64_t>(constants.offset);
    addend = constants.zero_point - offset;
    return static_cast<double>(offset) == constants.offset;
  }

  bool add_integers(const Pass& pass) {
    int64_t addend = 0;
    if (!find_addend(pass, addend)) return false;
    CastSettings settings = with_operand(static_cast<std::uint64_t>(addend));
    // The ends of a 64-bit range are too far off to matter, and adding to them could overflow.
    const auto before_adding = [&](int64_t end) {
      return addend == 0 ? end : clamp(end, -max_long_range, max_long_range) - addend;
    };
    settings.lowest = greater(lowest_of(pass.from), before_adding(lowest_of(pass.to)));
    settings.highest = lesser(highest_of(pass.from), before_adding(highest_of(pass.to)));
    return settings.lowest <= settings.highest &&
           add(CastKind::integers, pass.from, pass.to, settings);
  }

  void add_to_f64(DType from, bool narrows) {
    if (from == dtype::f64) return;
    if (from == dtype::boolean) return add_from_bool(dtype::f64);
    if (narrows && add(CastKind::odd_float, from, dtype::f64)) return;
    if (add(CastKind::nearest_float, from, dtype::f64)) return;
    add(CastKind::in_f32, from, dtype::f32);
    add(CastKind::nearest_float, dtype::f32, dtype::f64);
  }

  void add_from_f64(DType to) {
    if (to == dtype::boolean) {
      add_to_bool(dtype::f64);
    } else if (is_integer(to)) {
      CastSettings range = plain_cast;
      range.lowest = lowest_of(to);
      range.highest = highest_of(to);
      add(CastKind::f64_to_integer, dtype::f64, to, range);
    } else if (to == dtype::f32) {
      add(CastKind::nearest_float, dtype::f64, to);
    } else if (to != dtype::f64) {
      add(CastKind::odd_float, dtype::f64, dtype::f32);
      add(CastKind::in_f32, dtype::f32, to);
    }
  }

  static constexpr int64_t max_long_range = int64_t{1} << 40;

  const Recipe& recipe_;
  CastFinder find_;
  Caster& caster_;
  int pass_ = 0;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
