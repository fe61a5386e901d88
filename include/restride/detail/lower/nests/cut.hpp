// Cuts a conversion's elements into nests, by the rule of ../cut.hpp: whole periods of all the
// operands' blocks become a loop, and what is shorter is cut at the edges of the largest blocks.
//
// To the constants, a block is one more digit, whose stride is 0.
#pragma once

#include "restride/detail/lower/nests/nest.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Afterwards every count is over 1, the destination's steps are positive and ascending, and no loop
// continues the one before it in all four operands.
RESTRIDE_COLD inline Nest simplified(const Distances& offsets, const NestLoops& loops) {
  Nest nest;
  nest.offsets = offsets;
  for (const NestLoop& given : loops) {
    if (given.count == 1) continue;
    const bool is_backwards = given.steps[of_dst] < 0;
    NestLoop loop{given.count, {}};
    loop.steps.add(given.steps, is_backwards ? -1 : 1);
    if (is_backwards) nest.offsets.add(given.steps, given.count - 1);
    nest.loops.insert_sorted(loop, [](const NestLoop& a, const NestLoop& b) {
      return a.steps[of_dst] < b.steps[of_dst];
    });
  }
  for (int i = nest.loops.size() - 1; i > 0; --i) {
    NestLoop& inner = nest.loops[i - 1];
    bool continues = true;
    for (const Operand each : all_operands)
      continues = continues && nest.loops[i].steps[each] == inner.count * inner.steps[each];
    if (continues) inner.count *= nest.loops.remove(i).count;
  }
  nest.pads_odd_runs = false;
  return nest;
}

// How the factors or the shifts change along one axis of the tensor.
RESTRIDE_COLD inline Axis axis_of_constants(const TransformSpec& spec, Operand constants,
                                            char name) {
  const ConstantTensor& tensor = tensor_of(spec, constants);
  if (!tensor.is_set)
    return plain_axis(name, 1, name == spec.axis && list_of(spec, constants).size() != 1 ? 1 : 0);
  for (int i = 0; i < tensor.rank; ++i) {
    if (tensor.names[i] != name || tensor.extents[i] == 1) continue;
    Axis axis = plain_axis(name, tensor.extents[i], tensor.strides[i]);
    if (name == spec.blocks.axis && spec.blocks.block != 1)
      axis.digits.insert(0, {spec.blocks.block, 0});
    return axis;
  }
  return constant_axis;
}

// The nests cover each element exactly once.
class NestCutter {
 public:
  NestCutter(const Conversion& conversion, Sink<Nest> sink)
      : conversion_(conversion),
        spec_(conversion.recipe != nullptr ? &conversion.recipe->spec : nullptr),
        sink_(sink) {}

  // Returns false if the sink asked to stop, as all the functions here do.
  RESTRIDE_COLD bool run() {
    Distances offsets{{conversion_.from.offset_bytes, conversion_.to.offset_bytes, 0, 0}};
    for (const Axis& axis : conversion_.from.axes) {
      if (find_axis(conversion_.to, axis.name) < 0)
        offsets[of_src] += slot_offset_bytes(axis, axis.first);
    }
    if (spec_ != nullptr) {
      offsets[of_factors] = spec_->blocks.scales.offset;
      offsets[of_shifts] = spec_->blocks.zero_points.offset;
    }
    return next_axis(0, offsets);
  }

 private:
  // Consecutive slots of one axis. Each operand counts them within its digits up to `top`; those
  // above are constant, and already part of the offsets.
  struct Piece {
    int64_t place(Operand each) const { return place_of(*axes[each], tops[each]); }
    int64_t stride(Operand each) const { return axes[each]->digits[tops[each]].stride_bytes; }

    Piece part(int64_t begin, int64_t length) const {
      Piece result = *this;
      result.slots.add({{1, 1, 1, 1}}, begin);
      result.count = length;
      return result;
    }

    const Axis* const* axes;
    int tops[4];
    Distances slots;
    Distances offsets;
    int64_t count;
  };

  // Axes that no operand has blocks along are just one loop each, and need no recursion.
  RESTRIDE_COLD bool next_axis(int index, const Distances& offsets) {
    const int earlier_loops = loops_.size();
    Axis constants[2];
    const Axis* axes[] = {nullptr, nullptr, &constants[0], &constants[1]};
    Piece whole{axes, {}, {}, offsets, 0};
    while (index < conversion_.to.axes.size() && !take_axis(index, axes, constants, whole)) {
      add_innermost_loop(whole, whole.offsets);
      ++index;
    }
    const bool goes_on =
        index < conversion_.to.axes.size() ? cut(index, whole) : emit(whole.offsets);
    loops_.truncate(earlier_loops);
    return goes_on;
  }

  // Returns whether any operand has blocks along it.
  RESTRIDE_COLD RESTRIDE_NOINLINE bool take_axis(int index, const Axis** axes, Axis* constants,
                                                 Piece& whole) const {
    const Axis& dst = conversion_.to.axes[index];
    axes[of_src] = &axis_or_constant(conversion_.from, dst.name);
    axes[of_dst] = &dst;
    for (const Operand each : {of_factors, of_shifts})
      constants[each - of_factors] =
          spec_ != nullptr ? axis_of_constants(*spec_, each, dst.name) : constant_axis;
    whole.count = dst.extent;
    bool has_blocks = false;
    for (const Operand each : all_operands) {
      whole.tops[each] = axes[each]->digits.size() - 1;
      whole.slots[each] = axes[each]->first;
      has_blocks = has_blocks || whole.tops[each] != 0;
    }
    return has_blocks;
  }

  RESTRIDE_COLD RESTRIDE_NOINLINE bool emit(const Distances& offsets) const {
    return sink_(simplified(offsets, loops_));
  }

  RESTRIDE_COLD void add_innermost_loop(const Piece& piece, Distances& offsets) {
    for (const Operand each : all_operands) offsets[each] += piece.slots[each] * piece.stride(each);
    add_loop(piece, piece.count, 1);
  }

  RESTRIDE_COLD bool cut(int index, const Piece& piece) {
    int64_t period = 1;
    Operand coarsest = of_src;
    for (const Operand each : all_operands) {
      period = saturating_product(period / gcd(period, piece.place(each)), piece.place(each));
      if (piece.tops[each] != 0 &&
          (piece.tops[coarsest] == 0 || piece.place(each) > piece.place(coarsest)))
        coarsest = each;
    }
    if (piece.tops[coarsest] == 0) {
      Distances offsets = piece.offsets;
      add_innermost_loop(piece, offsets);
      return end_loop(next_axis(index + 1, offsets));
    }

    const int64_t slot = piece.slots[coarsest];
    const int64_t head = lesser(piece.count, round_up(slot, piece.place(coarsest)) - slot);
    const int64_t periods = (piece.count - head) / period;
    if (periods < 2) return cut_at_blocks(index, piece, coarsest);
    if (!cut_at_blocks(index, piece.part(0, head), coarsest)) return false;
    add_loop(piece, periods, period);
    const int64_t done = head + periods * period;
    return end_loop(cut_at_blocks(index, piece.part(head, period), coarsest)) &&
           cut_at_blocks(index, piece.part(done, piece.count - done), coarsest);
  }

  RESTRIDE_COLD bool cut_at_blocks(int index, const Piece& piece, Operand coarsest) {
    const int64_t place = piece.place(coarsest);
    for (int64_t done = 0; done < piece.count;) {
      const int64_t slot = piece.slots[coarsest] + done;
      Piece block = piece.part(done, lesser(place - slot % place, piece.count - done));
      block.offsets[coarsest] += slot / place * piece.stride(coarsest);
      block.slots[coarsest] = slot % place;
      --block.tops[coarsest];
      if (!cut(index, block)) return false;
      done += block.count;
    }
    return true;
  }

  // Each of its iterations goes so many slots further.
  RESTRIDE_COLD void add_loop(const Piece& piece, int64_t count, int64_t slots) {
    NestLoop& loop = loops_.grow();
    loop.count = count;
    for (const Operand each : all_operands)
      loop.steps[each] = slots / piece.place(each) * piece.stride(each);
  }

  bool end_loop(bool goes_on) {
    loops_.pop_back();
    return goes_on;
  }

  const Conversion& conversion_;
  const TransformSpec* spec_;
  Sink<Nest> sink_;
  NestLoops loops_;  // Of the pieces that are being cut, outermost first.
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
