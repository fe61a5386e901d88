// Converts runs of elements by a recipe: with one kernel, or with a chain of them through L1.
#pragma once

#include <cstring>

#include "restride/detail/cpu/arena.hpp"
#include "restride/detail/cpu/staged/cast_kernel.hpp"

namespace restride::detail {

// One kernel of the chain.
struct CastLink {
  CastKernel kernel;
  CastSettings settings;
  int pass;  // Whose constants it gets.
};

struct Caster {
  // The longest is three exact passes between 64-bit types: three links, one, and three more.
  FixedVector<CastLink, 7> links;
  int64_t src_bytes;
  int64_t dst_bytes;
  bool reads_backwards;       // It obeys Runs::backwards.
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

  // `constants` has an entry for each pass.
  RESTRIDE_INLINE void run(const Runs& runs, const Constants* constants) const {
    const CastLink& link = caster_.links[0];
    if (caster_.links.size() == 1 && runs.count >= min_cast_run)
      return link.kernel(runs, link.settings, constants[0]);
    run_through_buffers(runs, constants);
  }

 private:
  RESTRIDE_NOINLINE void run_through_buffers(const Runs& runs, const Constants* constants) const {
    for (int64_t i = 0; i < runs.repeat.count; ++i) {
      Runs run = shifted(runs, i * runs.repeat.src_step_bytes, i * runs.repeat.dst_step_bytes);
      run.repeat = {1, 0, 0};
      run.count < min_cast_run ? run_short(run, constants) : run_long(run, constants);
    }
  }

  // The last piece is shifted back, if it would be too short for a kernel.
  void run_long(const Runs& run, const Constants* constants) const {
    for (int64_t done = 0; done < run.count; done += chain_elements) {
      const int64_t first = lesser(done, run.count - min_cast_run);
      const int64_t count = lesser(chain_elements, run.count - first);
      const int64_t src_first = run.backwards ? run.count - first - count : first;
      Runs piece = shifted(run, src_first * caster_.src_bytes, first * caster_.dst_bytes);
      piece.count = count;
      if (run.lanes != nullptr) piece.phase = first % run.lanes->period;
      run_links(piece, constants);
    }
  }

  // Zeros make the run up to the length that a kernel needs.
  void run_short(const Runs& run, const Constants* constants) const {
    RESTRIDE_ASSERT(!run.backwards);
    Byte* const src = buffers_[1];
    Byte* const dst = buffers_[(caster_.links.size() - 1) % 2];
    std::memset(src, 0, to_size(min_cast_run * caster_.src_bytes));
    std::memcpy(src, run.src, to_size(run.count * caster_.src_bytes));
    Runs padded{src, dst, min_cast_run};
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
      runs.later_dst = is_last ? piece.later_dst : runs.dst;
      runs.prefetches = piece.prefetches && (i == 0 || is_last);
      link.kernel(runs, link.settings, constants[link.pass]);
      runs = {runs.dst, nullptr, piece.count};
    }
  }

  const Caster& caster_;
  Byte* buffers_[2];
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
