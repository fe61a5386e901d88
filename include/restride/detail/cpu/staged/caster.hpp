// Converts runs of elements by a recipe: with one kernel, or with a chain of them through L1.
#pragma once

#include <cstring>

#include "restride/detail/cpu/arena.hpp"
#include "restride/detail/cpu/move/matrix.hpp"
#include "restride/detail/cpu/staged/cast_kernel.hpp"

namespace restride::detail {

// One kernel of the chain.
struct CastLink {
  CastKernel kernel;
  CastSettings settings;
  int dst_bytes;
  int pass;  // Whose constants it gets.
};

struct Caster {
  // The longest is three exact passes between 64-bit types: three links, one, and three more.
  FixedVector<CastLink, 7> links;
  int64_t src_bytes;
  int64_t dst_bytes;
  CastKernel gathering;  // For bytes that are not consecutive, in place of the first link; or null.
  bool reads_backwards;
  bool streams;               // It obeys Runs::streams.
  bool takes_lane_constants;  // It obeys Runs::lanes.
};

inline namespace RESTRIDE_ISA {

// A chain takes this many elements through all its links at a time. More would spread the cost of
// the calls, and fewer would let the source's misses overlap the later links' work.
inline constexpr int64_t chain_elements = 256;

// For each of the two buffers that a chain goes back and forth between.
inline int64_t chain_buffer_bytes(const Caster& caster, int64_t run_length) {
  const bool is_short = run_length < min_cast_run;
  return 8 * (is_short ? min_cast_run : caster.links.size() > 1 ? chain_elements : 0);
}

class CastChain {
 public:
  CastChain(const Caster& caster, int64_t run_length, Arena scratch)
      : caster_(caster),
        buffers_{scratch.take<Byte>(chain_buffer_bytes(caster, run_length)),
                 scratch.take<Byte>(chain_buffer_bytes(caster, run_length))} {}

  // `constants` has an entry for each pass. Runs that are to stream may have any length and
  // alignment.
  RESTRIDE_INLINE void run(const Runs& runs, const Constants* constants) const {
    if (caster_.links.size() == 1 && runs.count >= min_cast_run && !runs.streams)
      return first_kernel(runs)(runs, caster_.links[0].settings, constants[0]);
    run_one_by_one(runs, constants);
  }

 private:
  // Casts that stream give elements of at most 4 bytes.
  static constexpr int64_t max_end_bytes = greater(4 * min_cast_run, line_bytes);

  CastKernel first_kernel(const Runs& runs) const {
    return magnitude(runs.src_step_bytes) == caster_.src_bytes ? caster_.links[0].kernel
                                                               : caster_.gathering;
  }

  RESTRIDE_NOINLINE void run_one_by_one(const Runs& runs, const Constants* constants) const {
    for (int64_t i = 0; i < runs.repeat.count; ++i) {
      Runs run = shifted(runs, i * runs.repeat.src_step_bytes, i * runs.repeat.dst_step_bytes);
      run.repeat = {1, 0, 0};
      run.count < min_cast_run ? run_short(run, constants) : run_long(run, constants);
    }
  }

  // Only whole lines stream. What lies before and after them gets ordinary stores.
  void run_long(const Runs& run, const Constants* constants) const {
    const int size = log2_of(caster_.dst_bytes);
    const int64_t skipped_bytes = -bytes_past_line(run.dst) & (line_bytes - 1);
    const int64_t begin = skipped_bytes >> size;
    const int64_t count = (run.count - begin) & -greater(min_cast_run, line_bytes >> size);
    if (!run.streams || count <= 0 || begin << size != skipped_bytes)
      return run_part(run, 0, run.count, false, constants);
    run_end(run, 0, begin, constants);
    run_part(run, begin, begin + count, true, constants);
    run_end(run, begin + count, run.count, constants);
  }

  // An ordinary store to a line that is also streamed would wait for memory. So these few elements
  // are cast elsewhere, together with those that make up a kernel's least run.
  void run_end(const Runs& run, int64_t begin, int64_t end, const Constants* constants) const {
    if (begin == end) return;
    const int64_t first = lesser(begin, run.count - min_cast_run);
    Byte cast[max_end_bytes];
    Runs piece{run.src + first * run.src_step_bytes, cast, greater(end - first, min_cast_run),
               run.src_step_bytes};
    piece.lanes = run.lanes;
    if (run.lanes != nullptr) piece.phase = first % run.lanes->period;
    RESTRIDE_ASSERT(piece.count * caster_.dst_bytes <= max_end_bytes);
    run_links(piece, constants);
    std::memcpy(run.dst + begin * caster_.dst_bytes, cast + (begin - first) * caster_.dst_bytes,
                to_size((end - begin) * caster_.dst_bytes));
  }

  // A piece that is too short for a kernel takes in some elements of its neighbour.
  void run_part(const Runs& run, int64_t begin, int64_t end, bool streams,
                const Constants* constants) const {
    const int64_t most = caster_.links.size() == 1 ? run.count : chain_elements;
    for (int64_t done = begin; done < end; done += most) {
      const int64_t first = lesser(done, run.count - min_cast_run);
      Runs piece = shifted(run, first * run.src_step_bytes, first * caster_.dst_bytes);
      piece.count = greater(lesser(done + most, end) - first, min_cast_run);
      piece.streams = streams;
      if (run.lanes != nullptr) piece.phase = first % run.lanes->period;
      run_links(piece, constants);
    }
  }

  // Zeros make the run up to the length that a kernel needs.
  void run_short(const Runs& run, const Constants* constants) const {
    RESTRIDE_ASSERT(run.src_step_bytes == caster_.src_bytes);
    Byte* const src = buffers_[1];
    Byte* const dst = buffers_[(caster_.links.size() - 1) % 2];
    std::memset(src, 0, to_size(min_cast_run * caster_.src_bytes));
    std::memcpy(src, run.src, to_size(run.count * caster_.src_bytes));
    Runs padded{src, dst, min_cast_run, caster_.src_bytes};
    padded.lanes = run.lanes;
    run_links(padded, constants);
    std::memcpy(run.dst, dst, to_size(run.count * caster_.dst_bytes));
  }

  void run_links(const Runs& piece, const Constants* constants) const {
    Runs runs = piece;
    for (int i = 0; i < caster_.links.size(); ++i) {
      const CastLink& link = caster_.links[i];
      const bool is_last = i + 1 == caster_.links.size();
      runs.dst = is_last ? piece.dst : buffers_[i % 2];
      runs.dst_ahead_bytes = is_last ? piece.dst_ahead_bytes : 0;
      runs.streams = is_last && piece.streams;
      runs.lanes = link.settings.scaling != Scaling::none ? piece.lanes : nullptr;
      runs.phase = piece.phase;
      (i == 0 ? first_kernel(runs) : link.kernel)(runs, link.settings, constants[link.pass]);
      runs = {runs.dst, nullptr, piece.count, link.dst_bytes};
    }
  }

  const Caster& caster_;
  Byte* buffers_[2];
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
