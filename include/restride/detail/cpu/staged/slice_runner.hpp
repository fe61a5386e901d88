// Runs a staged step.
#pragma once

#include <cstring>

#include "restride/detail/cpu/move/odometer.hpp"
#include "restride/detail/cpu/staged/slice_constants.hpp"
#include "restride/detail/cpu/staged/stager.hpp"
#include "restride/detail/element/scalar.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class SliceRunner {
 public:
  static int64_t scratch_bytes(const StagedRun& run) {
    const auto for_move = [](const MoveStep* move) {
      return move != nullptr ? move->scratch_bytes : 0;
    };
    return Arena::room_for<Byte>(run.step.src.stage_bytes) +
           Arena::room_for<Byte>(run.step.dst.stage_bytes) +
           SliceConstants::scratch_bytes(run.step, run.recipe) +
           greater(2 * chain_buffer_bytes(run.caster, run.step.run_length),
                   greater(for_move(run.read), for_move(run.write)));
  }

  SliceRunner(const StagedRun& run, const Buffers& buffers)
      : run_(run),
        step_(run.step),
        buffers_(buffers),
        src_stage_(buffers_.scratch.take<Byte>(step_.src.stage_bytes)),
        dst_stage_(buffers_.scratch.take<Byte>(step_.dst.stage_bytes)),
        constants_(step_, run.recipe, buffers_.scratch),
        chain_(run.caster, step_.run_length, buffers_.scratch) {}

  // The work items are the slices of the first group of channels, then those of the next.
  void run(Interval items) {
    const int64_t group_slices = iteration_count(step_.slices);
    for (int64_t item = items.begin, end = item + items.count; item < end;) {
      const int64_t group = item < group_slices ? 0 : item / group_slices;
      const int64_t first = item - group * group_slices;
      const int64_t count = lesser(group_slices - first, end - item);
      run_group(group, {first, count});
      item += count;
    }
    if (run_.schedule.streams) run_.kernels.fence_streams();
  }

 private:
  void run_group(int64_t group, Interval slices) {
    const Byte* src = buffers_.src + step_.src_offset_bytes;
    Byte* dst = buffers_.dst + step_.dst_offset_bytes;
    int64_t first_channel = step_.first_channel;
    for (const ChannelLoop& loop : step_.groups) {
      const int64_t index = group % loop.count;
      group /= loop.count;
      src += index * loop.src_step_bytes;
      dst += index * loop.dst_step_bytes;
      first_channel += index * loop.channel_step;
    }
    constants_.load(first_channel);
    for (int64_t i = 0; step_.has_channel_map && i < step_.channel_count; ++i) {
      if (source_plane(i) < 0)
        constant_elements_[i] = constant_element(run_.recipe, first_channel + i);
    }

    const bool streams = streams_result(run_);
    Odometer position(step_.slices, slices.begin);
    for (int64_t done = 0; done < slices.count; ++done) {
      const Byte* from = src + position.src_bytes;
      Byte* to = dst + position.dst_bytes;
      position.advance();
      Runs runs{run_.read != nullptr ? src_stage_ : from, run_.write != nullptr ? dst_stage_ : to,
                step_.run_length, step_.src_step_bytes};
      runs.src += step_.src_start_bytes;
      // Without this, memory would stand idle while a slice is being rearranged.
      if (run_.schedule.prefetches_next_src && step_.src.can_prefetch_next_slice)
        runs.src_ahead_bytes =
            distance(run_.read != nullptr ? src_stage_ : from, src + position.src_bytes);
      if (run_.schedule.prefetches_next_dst && !streams && step_.dst.can_prefetch_next_slice)
        runs.dst_ahead_bytes = distance(runs.dst, dst + position.dst_bytes);
      runs.streams = casts_stream(run_);
      runs.repeat = step_.repeat;
      runs.lanes = constants_.lanes();
      if (run_.read != nullptr)
        run_stage_move(*run_.read, {from, src_stage_, buffers_.fill, buffers_.scratch});
      if (run_.schedule.prefetches_next_src) prefetch_src_rows(src + position.src_bytes);
      // A stage keeps its constant planes from one slice to the next.
      cast_planes(runs, run_.write == nullptr || done == 0);
      if (run_.write != nullptr)
        run_stage_move(*run_.write, {dst_stage_, to, buffers_.fill, buffers_.scratch});
    }
  }

  static std::uintptr_t distance(const Byte* from, const Byte* to) {
    return reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
  }

  RESTRIDE_INLINE void prefetch_src_rows(const Byte* slice) const {
    for (int64_t row = 0; row < step_.src_rows.count; ++row) {
      const Byte* begin = slice + row * step_.src_rows.src_step_bytes;
      for (int64_t i = 0; i < step_.src_row_bytes; i += line_bytes) RESTRIDE_PREFETCH_L2(begin + i);
      RESTRIDE_PREFETCH_L2(begin + step_.src_row_bytes - 1);
    }
  }

  // Negative for a plane that has no source.
  int64_t source_plane(int64_t plane) const {
    if (!step_.has_channel_map) return plane;
    return source_channel(run_.recipe, step_.first_channel + plane) - step_.src_first;
  }

  // `runs` starts as those of the first plane's first call.
  RESTRIDE_INLINE void cast_planes(Runs& runs, bool fills_constant_planes) const {
    const int64_t calls = iteration_count(step_.runs);
    const Runs start = runs;
    for (int64_t plane = 0; plane < SliceConstants::plane_count(step_); ++plane) {
      const int64_t source = source_plane(plane);
      if (source < 0 && !fills_constant_planes) continue;
      Odometer position(step_.runs, 0);
      for (int64_t call = 0; call < calls; ++call, position.advance()) {
        const int64_t src_bytes =
            greater(source, 0) * step_.src.plane_step_bytes + position.src_bytes;
        const int64_t dst_bytes = plane * step_.dst.plane_step_bytes + position.dst_bytes;
        runs.src = start.src + src_bytes;
        runs.dst = start.dst + dst_bytes;
        source < 0 ? fill(runs, constant_elements_[plane])
                   : chain_.run(runs, constants_.of_plane(plane));
      }
    }
  }

  RESTRIDE_NOINLINE void fill(const Runs& runs, ElementBits element) const {
    const int64_t element_bytes = run_.caster.dst_bytes;
    const int64_t run_bytes = runs.count * element_bytes;
    for (int64_t i = 0; i < runs.repeat.count; ++i) {
      Byte* dst = runs.dst + i * runs.repeat.dst_step_bytes;
      write_bits(dst, element_bytes, element);
      for (int64_t done = element_bytes; done < run_bytes; done *= 2)
        std::memcpy(dst + done, dst, to_size(lesser(done, run_bytes - done)));
    }
  }

  const StagedRun& run_;
  const StagedStep& step_;
  // Once this object is made, what is left of the scratch is for the moves and the chain by turns.
  Buffers buffers_;
  Byte* src_stage_;
  Byte* dst_stage_;
  SliceConstants constants_;
  CastChain chain_;
  ElementBits constant_elements_[max_rank];  // A channel map has no more entries.
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
