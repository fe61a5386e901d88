// What a cast kernel is given. It is plain data, the same for every tier.
#pragma once

#include "restride/detail/element/formula.hpp"
#include "restride/detail/lower/box.hpp"

namespace restride::detail {

// No kernel handles more elements at once than this, and none takes a shorter run.
inline constexpr int64_t min_cast_run = 32;

inline constexpr int64_t max_gathered_step = 4;

// Constants for a run in which the channels take turns. Element i has entry (phase + i) % period.
// Both lists go on for min_cast_run entries past the period, so a vector can be loaded from any.
struct LaneConstants {
  const float* offsets;
  const float* scales;
  int64_t period;  // At least min_cast_run.
};

// How CastKind::dequantise_rows steps through one of those lists.
struct ListSteps {
  int64_t row_step;
  // Element i of a row has entry i >> block_bits. That is 0, or enough for whole batches.
  int block_bits;
};

struct RowConstants : LaneConstants {
  ListSteps offset_steps;
  ListSteps scale_steps;
};

// Runs of elements to convert. They are consecutive in the destination.
struct Runs {
  const Byte* src;
  Byte* dst;
  int64_t count;
  // One element, unless the Caster says that its first kernel can go backwards or gather.
  int64_t src_step_bytes;
  // If not 0, the way to runs of the same shape that will be needed soon, perhaps in another
  // buffer. They are prefetched along the way.
  std::uintptr_t src_ahead_bytes = 0;
  std::uintptr_t dst_ahead_bytes = 0;
  Loop repeat = {1, 0, 0};  // Short runs go many to a call.
  // Only the kernels of CastKind::in_f32 and gathering obey all the rest.
  bool streams = false;  // Then a run is whole lines and whole batches. The caller fences.
  const LaneConstants* lanes = nullptr;  // In place of one offset and one scale.
  int64_t phase = 0;
};

// What a kernel needs that is the same for every channel. Each kind reads only its own. It has no
// default values: their constructor would be one symbol for all instruction sets.
struct CastSettings {
  Scaling scaling;
  double divisor;
  bool saturates;
  int64_t lowest;
  int64_t highest;
  std::uint64_t operand;  // An addend, a mask or an element, as CastKind says.
};

inline constexpr CastSettings plain_cast{Scaling::none, 1, true, 0, 0, 0};

enum class CastKind {
  copy,           // `operand` bytes for each element.
  in_f32,         // The formula, from or to f32, and between a few other pairs.
  gathering,      // The same from bytes that are 2 to max_gathered_step apart, in either direction.
  integers,       // Clamps from `lowest` to `highest`, then adds `operand`.
  to_bool,        // Whether any of the bits in `operand` is set.
  from_bool,      // `operand` or 0.
  nearest_float,  // To f32 or f64.
  odd_float,      // The same, rounded to odd, on the way to a narrower float.
  formula_in_f64,
  // These three are for nests, and kernels/block_scales.hpp says what they do.
  dequantise_rows,
  quantise_by_lane,
  spread,
  f64_to_integer,
};

using CastKernel = void (*)(const Runs& runs, const CastSettings& settings,
                            const Constants& constants);

// One tier's kernels. It gives null for a pair that a kind does not have.
using CastFinder = CastKernel (*)(CastKind kind, DType from, DType to);

inline namespace RESTRIDE_ISA {

// The same runs further on.
RESTRIDE_INLINE Runs shifted(Runs runs, int64_t src_bytes, int64_t dst_bytes) {
  runs.src += src_bytes;
  runs.dst += dst_bytes;
  return runs;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
