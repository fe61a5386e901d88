// Nest: the kernel for 4-bit elements and block scales.
//
// A thread takes eight consecutive elements of the destination at a time, and so writes whole
// bytes. To transpose narrow elements it needs no shared memory. It loads a word from each of eight
// rows of the source, and each of its steps takes the next element out of every word:
//
//     word of lane 0:  a0 a1 a2 ...        step 0:  a0 b0 c0 ...
//     word of lane 1:  b0 b1 b2 ...   ->   step 1:  a1 b1 c1 ...
#pragma once

#include "cuda/kernels/codec.hpp"
#include "cuda/kernels/nest_operand.hpp"
#include "cuda/kernels/walk.hpp"
#include "restride/detail/lower/nests/nest.hpp"

namespace restride::detail::gpu {

// With more, the lists would not fit among a launch's parameters.
inline constexpr Index max_listed_constants = 128;

enum class NestFormula { move, cast, affine, quantise_by_product, quantise_by_quotient };

struct NestJob {
  NestOperand operands[4];
  Walk<max_nest_loops> data;       // From a thread to its source and destination,
  Walk<max_nest_loops> constants;  // and to its factors and shifts.
  Index lanes;
  Index steps;
  bool turns_words;  // The source's steps lie within a word.
  NestFormula formula;
  bool saturates;
  bool is_integer;  // Of the result.
  std::int32_t lowest;
  std::int32_t highest;
  std::int32_t padding;  // For write_lanes().
  float lists[2][max_listed_constants];
};

// The bits of the two sides' elements, or 0 for any. Deciding about them again on every step would
// take a third of the instructions, so the commonest jobs have kernels of their own.
template <Index SrcBits, Index DstBits>
struct NestKernel {
  static constexpr bool is_general = SrcBits == 0;
  static constexpr Index most_threads = block_threads;
  using Table = NoTable;
  using Floats = float[nest_lanes];
  using Words = Word[nest_lanes];

  static bool can_take(const NestJob& job) {
    const NestOperand& src = job.operands[of_src];
    const NestOperand& dst = job.operands[of_dst];
    return src.bits == SrcBits && dst.bits == DstBits && dst.is_vector &&
           (src.is_vector || job.turns_words) && job.formula == formula_of(job) &&
           (SrcBits == DstBits || job.is_integer == is_integer(job));
  }

  RESTRIDE_ANYWHERE static NestFormula formula_of(const NestJob& job) {
    if (is_general) return job.formula;
    if (SrcBits == DstBits) return NestFormula::move;
    return SrcBits < DstBits ? NestFormula::affine : NestFormula::quantise_by_quotient;
  }

  RESTRIDE_ANYWHERE static bool is_integer(const NestJob& job) {
    return is_general ? job.is_integer : SrcBits > DstBits;
  }

  template <Operand Side>
  RESTRIDE_DEVICE static NestOperand side_of(const NestJob& job) {
    NestOperand side = job.operands[Side];
    if (is_general) return side;
    side.bits = Side == of_src ? SrcBits : DstBits;
    side.is_vector = true;
    return side;
  }

  template <Operand Constants>
  RESTRIDE_DEVICE static void read_constants(const NestJob& job, Address at, Floats& values) {
    const NestOperand& operand = job.operands[Constants];
    const auto read_some = [&](auto& some) {
      constexpr Index count = sizeof some / sizeof(float);
      if (operand.bits == 0) {
        return unrolled<count>([&](Index i) {
          const Index entry = static_cast<Index>(moved(at, i * operand.lane_step));
          some[i] = as_computed(job.lists[Constants - of_factors][entry % max_listed_constants]);
        });
      }
      Word raw[count];
      if constexpr (count == nest_lanes) {
        operand.is_vector ? read_vector(operand.bits, at, raw)
                          : read_lanes(operand, at, job.lanes, raw);
      } else {
        read_lanes(operand, at, 1, raw);
      }
      decode_lanes(operand, raw, some);
    };
    if (operand.lane_step != 0) return read_some(values);
    float one[1] = {};
    read_some(one);
    unrolled<nest_lanes>([&](Index i) { values[i] = one[0]; });
  }

  RESTRIDE_DEVICE static void encode(const NestJob& job, const Floats& values, const Floats& shifts,
                                     Words& raw) {
    const NestOperand dst = side_of<of_dst>(job);
    if (is_integer(job)) {
      const Word mask = ~Word{0} >> (32 - dst.bits);
      const bool quantises = formula_of(job) >= NestFormula::quantise_by_product;
      unrolled<nest_lanes>([&](Index i) {
        const float shifted = quantises ? std::nearbyint(values[i]) + shifts[i] : values[i];
        raw[i] =
            static_cast<Word>(most(least(round_to_i32(shifted), job.highest), job.lowest)) & mask;
      });
    } else if (dst.bits == 4) {
      map_each(values, raw, [](float value) {
        return SmallFloats<ScalarLanes>::narrow<UnpackedFloat4>(
            bit_cast<Word>(value), overflow_pattern<UnpackedFloat4>(true));
      });
    } else {
      with_float_encoder<HardwareHalves>(dst.kind, dst.bits / 8, job.saturates,
                                         [&](auto encoder) { map_each(values, raw, encoder); });
    }
  }

  RESTRIDE_DEVICE static void convert(const NestJob& job, const Floats& factors,
                                      const Floats& shifts, Words& raw) {
    Floats values = {};
    decode_lanes(side_of<of_src>(job), raw, values);
    if (formula_of(job) == NestFormula::affine) {
      unrolled<nest_lanes>([&](Index i) { values[i] = (values[i] - shifts[i]) * factors[i]; });
    } else if (formula_of(job) == NestFormula::quantise_by_product) {
      unrolled<nest_lanes>([&](Index i) { values[i] *= factors[i]; });
    } else if (formula_of(job) == NestFormula::quantise_by_quotient) {
      unrolled<nest_lanes>([&](Index i) { values[i] /= factors[i]; });
    }
    encode(job, values, shifts, raw);
  }

  RESTRIDE_DEVICE static void run_thread(const NestJob& job, Index index) {
    const NestOperand src = side_of<of_src>(job);
    const NestOperand dst = side_of<of_dst>(job);
    const Offsets data = job.data.locate(index);
    Address src_at = moved(src.first, data.src_bytes);
    Address dst_at = moved(dst.first, data.dst_bytes);
    Address factors_at = job.operands[of_factors].first;
    Address shifts_at = job.operands[of_shifts].first;
    const bool has_constants = formula_of(job) >= NestFormula::affine;
    if (has_constants) {
      const Offsets constants = job.constants.locate(index);
      factors_at = moved(factors_at, constants.src_bytes);
      shifts_at = moved(shifts_at, constants.dst_bytes);
    }

    Words words = {};
    if (job.turns_words) {
      const Index halves = src.bits == 4 ? 1 : 0;
      unrolled<nest_lanes>(
          [&](Index i) { words[i] = load<Word>(moved(src_at, i * src.lane_step) >> halves); });
    }
    const Word src_mask = ~Word{0} >> (32 - src.bits);
    Floats factors = {};
    Floats shifts = {};
    looped(job.steps, [&](Index step) {
      Words raw;
      if (job.turns_words) {
        unrolled<nest_lanes>([&](Index i) { raw[i] = words[i] >> step * src.bits & src_mask; });
      } else {
        src.is_vector ? read_vector(src.bits, src_at, raw)
                      : read_lanes(src, src_at, job.lanes, raw);
        src_at = moved(src_at, src.step);
      }
      if (formula_of(job) != NestFormula::move) {
        const int64_t factors_step = job.operands[of_factors].step;
        const int64_t shifts_step = job.operands[of_shifts].step;
        if (has_constants && (step == 0 || factors_step != 0))
          read_constants<of_factors>(job, factors_at, factors);
        if (has_constants && (step == 0 || shifts_step != 0))
          read_constants<of_shifts>(job, shifts_at, shifts);
        factors_at = moved(factors_at, factors_step);
        shifts_at = moved(shifts_at, shifts_step);
        convert(job, factors, shifts, raw);
      }
      dst.is_vector ? write_vector(dst.bits, dst_at, raw)
                    : write_lanes(dst, dst_at, job.lanes, job.padding, raw);
      dst_at = moved(dst_at, dst.step);
    });
  }

  RESTRIDE_DEVICE static void run(const NestJob& job, const Table& /*table*/) {
    for_each_thread([&job](Index thread) {
      const Index index = block_index() * block_threads + thread;
      if (index < job.data.count()) run_thread(job, index);
    });
  }
};

template <class Visit>
void with_kernel(const NestJob& job, const Elements& /*elements*/, Visit visit) {
  const auto visit_first_that_can = [&](auto... kernels) {
    return ((kernels.can_take(job) && (visit(kernels), true)) || ...);
  };
  if (!visit_first_that_can(NestKernel<4, 4>(), NestKernel<4, 16>(), NestKernel<4, 32>(),
                            NestKernel<8, 16>(), NestKernel<8, 32>(), NestKernel<16, 4>(),
                            NestKernel<32, 4>()))
    visit(NestKernel<0, 0>());
}

}  // namespace restride::detail::gpu
