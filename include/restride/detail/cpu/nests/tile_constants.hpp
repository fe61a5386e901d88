// A tile's factors or its shifts: decoded once to f32, and then given a lane for each element of a
// row.
#pragma once

#include "restride/detail/cpu/nests/tile_side.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class TileConstants {
 public:
  // Kernels may touch a batch past the end of a list.
  static constexpr int64_t capacity = max_row_elements + min_cast_run;

  // `rows` is the tile's loops. This operand's steps in them become those among the decoded values.
  RESTRIDE_COLD TileConstants(const TransformSpec& spec, Operand operand, int row_loops,
                              CastFinder find, NestLoops& rows, Arena& scratch)
      : spec_(spec),
        operand_(operand),
        tensor_(tensor_of(spec, operand)),
        decode_(find(CastKind::in_f32, unpacked(tensor_.dtype), dtype::f32)),
        spread_(find(CastKind::spread, dtype::f32, dtype::f32)),
        values_(scratch.take<float>(capacity)),
        row_length_(count_of(rows, 0, row_loops)),
        row_values_(distinct_count(rows, row_loops, operand)) {
    std::memset(values_, 0, capacity * sizeof(float));
    NestLoops varying;
    for (int i = 0; i < rows.size(); ++i) {
      if (rows[i].steps[operand] != 0) {
        varying.push_back(rows[i]);
        rows[i].steps[operand] = count_;
        count_ *= rows[i].count;
      }
      if (i < row_loops) row_.push_back({rows[i].count, rows[i].steps[operand], 0});
      if (i < row_loops && count_ == 1) repeats_ *= rows[i].count;
    }
    int64_t steps[max_nest_loops];
    read_ = box_to_stage(varying, operand, tensor_.is_set ? tensor_.dtype.bytes : 1, false, steps);
  }

  // For the tile at this offset.
  RESTRIDE_NOINLINE void load(int64_t offset, const MoveKernels& kernels, Arena scratch) {
    spread_first_ = -1;
    if (has_loaded_ && offset == loaded_offset_) return;
    has_loaded_ = true;
    loaded_offset_ = offset;
    if (!tensor_.is_set) return load_list(offset);
    const auto* memory = static_cast<const Byte*>(tensor_.data);
    const int64_t bytes = tensor_.dtype.bytes;
    Byte* const raw = scratch.take<Byte>(capacity * bytes);
    std::memset(raw, 0, to_size(min_cast_run * bytes));
    if (has_4_bits(tensor_.dtype)) {
      unpack_box(read_, memory, offset, raw, sign_bit_of(tensor_.dtype), kernels);
    } else {
      copy_box(read_, memory + offset, raw);
    }
    decode_({raw, reinterpret_cast<Byte*>(values_), greater(count_, min_cast_run), bytes},
            plain_cast, {});
  }

  // For the row whose values begin at `first`. `lanes` has the capacity, and is the same memory
  // throughout a tile.
  RESTRIDE_INLINE const float* lanes_of_row(int64_t first, float* lanes) {
    if (row_values_ == row_length_) return values_ + first;
    if (first != spread_first_) spread(values_ + first, lanes);
    spread_first_ = first;
    return lanes;
  }

  const float* values() const { return values_; }

  // As ListSteps has it, or -1 if a row's values follow no such rule.
  int block_bits() const {
    if (row_values_ == row_length_) return 0;
    if (row_values_ == 1) return log2_of(max_row_elements);
    const bool has_blocks = repeats_ * row_values_ == row_length_ && is_power_of_two(repeats_);
    return has_blocks && repeats_ >= min_cast_run ? log2_of(repeats_) : -1;
  }

 private:
  RESTRIDE_COLD void load_list(int64_t offset) {
    Odometer position(read_.loops, 0);
    for (int64_t done = 0; done < count_; done += read_.unit_bytes, position.advance()) {
      for (int64_t i = 0; i < read_.unit_bytes; ++i)
        values_[done + i] = constant_of(spec_, operand_, offset + position.src_bytes + i);
    }
  }

  RESTRIDE_NOINLINE void spread(const float* values, float* lanes) const {
    if (repeats_ * row_values_ == row_length_) {
      Runs runs{reinterpret_cast<const Byte*>(values), reinterpret_cast<Byte*>(lanes), repeats_, 0};
      runs.repeat.count = row_values_;
      return spread_(runs, plain_cast, {});
    }
    Odometer position(row_, 0);
    for (int64_t i = 0; i < row_length_; ++i, position.advance())
      lanes[i] = values[position.src_bytes];
  }

  const TransformSpec& spec_;
  Operand operand_;
  const ConstantTensor& tensor_;
  CastKernel decode_;
  CastKernel spread_;
  float* values_;
  int64_t row_length_;
  int64_t row_values_;   // How many different ones a row has.
  int64_t repeats_ = 1;  // How many of its elements have the first.
  int64_t count_ = 1;    // The tile's values.
  Loops row_;            // Their source steps are among the values.
  Box read_;
  bool has_loaded_ = false;
  int64_t loaded_offset_ = 0;
  int64_t spread_first_ = -1;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
