// A nest: nested loops over four operands. It is to weights what a box is to other tensors.
//
// A box cannot say two things that weights need. Their elements may be half a byte, and their
// constants may change along every loop. So a conversion with either is lowered to nests, in which
// the constants are stepped through just as the source and the destination are.
#pragma once

#include "restride/detail/base/sink.hpp"
#include "restride/detail/element/four_bits.hpp"
#include "restride/detail/lower/conversion.hpp"

namespace restride::detail {

// The factors are the scales, and the shifts are the offsets or zero points.
enum Operand { of_src, of_dst, of_factors, of_shifts };
inline constexpr Operand all_operands[] = {of_src, of_dst, of_factors, of_shifts};

// One number for each operand. It counts bytes, or halves of them for 4-bit elements, or else the
// entries of a list of Values.
struct Distances {
  int64_t of[4];

  constexpr int64_t& operator[](Operand operand) { return of[operand]; }
  constexpr int64_t operator[](Operand operand) const { return of[operand]; }

  RESTRIDE_PER_ISA constexpr void add(const Distances& steps, int64_t times) {
    for (int i = 0; i < 4; ++i) of[i] += times * steps.of[i];
  }
};

struct NestLoop {
  int64_t count;
  Distances steps;
};

// Of the source and the destination together. Cutting takes some stack for each.
inline constexpr int max_nest_blocks = 6;
// One for each axis and each block, one for the scales' blocks, and those that a back end adds.
inline constexpr int max_nest_loops = max_rank + max_nest_blocks + 1 + 6;
using NestLoops = FixedVector<NestLoop, max_nest_loops>;

// With a 4-bit destination, a nest is paired: each run of elements there starts on a byte. No byte
// thus belongs to two runs, and threads can write whole bytes.
struct Nest {
  Distances offsets;
  NestLoops loops;
  // A run of odd length ends in half a byte. The other half gets the padding, or is left as it is.
  bool pads_odd_runs;
};

inline namespace RESTRIDE_ISA {

inline bool needs_nests(const Geometry& from, const Geometry& to, const TransformSpec* spec) {
  return has_4_bits(from.dtype) || has_4_bits(to.dtype) ||
         (spec != nullptr && has_block_scales(*spec));
}

inline bool needs_nests(const Conversion& conversion) {
  const Recipe* recipe = conversion.recipe;
  return needs_nests(conversion.from, conversion.to, recipe != nullptr ? &recipe->spec : nullptr);
}

inline const ConstantTensor& tensor_of(const TransformSpec& spec, Operand constants) {
  return constants == of_factors ? spec.blocks.scales : spec.blocks.zero_points;
}

inline const Values& list_of(const TransformSpec& spec, Operand constants) {
  return constants == of_factors ? spec.actions[0].factor : spec.actions[0].shift;
}

// An entry of that list, as it goes into the formula. Each element of a nest becomes either
// (x - shift) * factor, or if it is quantised, round(x * factor) + shift. An exact one divides.
inline float constant_of(const TransformSpec& spec, Operand constants, int64_t entry) {
  const Action& action = spec.actions[0];
  const double value = list_of(spec, constants)[entry];
  const bool is_inverted =
      constants == of_factors && action.kind == Action::Kind::quantise && !action.exact;
  return static_cast<float>(is_inverted ? quotient(1, value) : value);
}

// The position of the loop along which an operand's step is this, or -1.
inline int find_loop(const Nest& nest, Operand operand, int64_t step) {
  for (int i = 0; i < nest.loops.size(); ++i) {
    if (nest.loops[i].steps[operand] == step) return i;
  }
  return -1;
}

// Whether a 4-bit operand is at the start of a byte whenever the loop `along` is at its start.
inline bool is_paired(const Nest& nest, Operand operand, int along) {
  int64_t bits = nest.offsets[operand];
  for (int i = 0; i < nest.loops.size(); ++i) bits |= i != along ? nest.loops[i].steps[operand] : 0;
  return bits % 2 == 0;
}

// Leaves out the first iterations of one loop.
inline void skip(Nest& nest, int loop, int64_t count) {
  nest.offsets.add(nest.loops[loop].steps, count);
  nest.loops[loop].count -= count;
}

inline Nest rest_of(Nest nest, int loop, int64_t first) {
  skip(nest, loop, first);
  return nest;
}

// Leaves the loop `count` iterations, and adds a last one that repeats those. The iterations that
// are left over are dropped.
inline void split_loop(Nest& nest, int loop, int64_t count) {
  NestLoop outer{nest.loops[loop].count / count, {}};
  outer.steps.add(nest.loops[loop].steps, count);
  nest.loops[loop].count = count;
  if (outer.count > 1) nest.loops.push_back(outer);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
