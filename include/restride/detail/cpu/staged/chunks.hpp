// Cuts a box of pixels into chunks that fit in L1, and says how each gets to the cast and back.
//
// A cast wants contiguous runs of one channel. A side that has them is used as it is. Any other
// goes through a stage, where the chunk lies as dense planes, and an ordinary box moves it there or
// back. Runs follow the side with the wider elements, so it is the narrower ones that get
// rearranged: u8 pixels are deinterleaved and then widened, and f32 planes are narrowed and then
// interleaved.
#pragma once

#include "restride/detail/cpu/move/step.hpp"
#include "restride/detail/lower/channels.hpp"

namespace restride::detail {

// A chunk's size on its wider side, which is seldom the staged one. Larger chunks have longer runs,
// and smaller ones keep the narrower side's stage in L1.
inline constexpr int64_t chunk_stage_bytes = int64_t{32} * 1024;
// A side with shorter runs than this is better staged.
inline constexpr int64_t min_direct_run = 32;

struct Chunking {
  // One side as the cast sees it.
  struct Route {
    bool staged;
    // The cast's own offsets cover about the lines of a chunk in memory, so it can prefetch the
    // next. That holds without a stage, and for a chunk that is one piece of memory.
    bool is_foreseeable;
    int64_t plane_step_bytes;
    Box move;  // For a staged side: from the source to its stage, or from the stage to the
               // destination.
  };

  int64_t src_offset_bytes;
  int64_t dst_offset_bytes;
  Loops chunks;
  int64_t pixels;  // In one chunk.
  int64_t run_length;
  // The runs of one channel of a chunk, with steps as the cast sees them. It does the first loop.
  Loop repeat;
  Loops runs;
  Route src;
  Route dst;
};

inline namespace RESTRIDE_ISA {

class Chunker {
 public:
  Chunker(const Box& pixels, const ChannelGroup& group, int64_t src_bytes, int64_t dst_bytes)
      : box_(pixels), group_(group), src_bytes_(src_bytes), dst_bytes_(dst_bytes) {
    choose_extents();
  }

  // Where a chunk does not divide a loop, the remainder gets a Chunking of its own.
  template <class Visit>
  void for_each_chunking(Visit visit) const {
    int ragged = 0;  // A bit for each loop with a remainder. There are at most two.
    for (int i = 0; i < box_.loops.size(); ++i)
      ragged |= (box_.loops[i].count % extents_[i] != 0 ? 1 : 0) << i;
    int remainders = 0;
    do {
      Chunking chunking;
      build(remainders, chunking);
      visit(chunking);
      remainders = (remainders - ragged) & ragged;  // The next subset.
    } while (remainders != 0);
  }

 private:
  using StepOf = int64_t Loop::*;

  // The loop that would lengthen one side's contiguous pieces, or -1, and those pieces' bytes so
  // far.
  int next_loop(StepOf step, int64_t pixel_bytes, int64_t& piece_bytes) const {
    int next = -1;
    for (int i = 0; i < box_.loops.size(); ++i) {
      if (extents_[i] == box_.loops[i].count) continue;
      if (next < 0 || magnitude(box_.loops[i].*step) < magnitude(box_.loops[next].*step)) next = i;
    }
    piece_bytes = pixel_bytes;
    for (int i = 0; next >= 0 && i < box_.loops.size(); ++i) {
      if (magnitude(box_.loops[i].*step) <= magnitude(box_.loops[next].*step))
        piece_bytes *= extents_[i];
    }
    return next;
  }

  // Doubles whichever side has the shorter pieces, until the stages are full.
  void choose_extents() {
    const int64_t dst_planes = group_.dst.count + group_.tail_slots;
    const int64_t most_pixels =
        chunk_stage_bytes / greater(group_.src.count * src_bytes_, dst_planes * dst_bytes_);
    const auto pixel_bytes = [](const ChannelGroup::Range& channels, int64_t bytes) {
      return magnitude(channels.step_bytes) == bytes ? greater(channels.count, 1) * bytes : bytes;
    };
    for (int i = 0; i < box_.loops.size(); ++i) extents_[i] = 1;
    for (int64_t pixels = 1;;) {
      int64_t src_piece = 0;
      int64_t dst_piece = 0;
      const int for_src =
          next_loop(&Loop::src_step_bytes, pixel_bytes(group_.src, src_bytes_), src_piece);
      const int for_dst =
          next_loop(&Loop::dst_step_bytes, pixel_bytes(group_.dst, dst_bytes_), dst_piece);
      const int loop = src_piece < dst_piece ? for_src : for_dst;
      if (loop < 0) return;
      const int64_t extent = lesser(2 * extents_[loop], box_.loops[loop].count);
      pixels = pixels / extents_[loop] * extent;
      if (pixels > most_pixels) return;
      extents_[loop] = extent;
    }
  }

  // How many of a chunk's first loops are contiguous on one side; -1 if that side needs a stage.
  static int direct_loops(const Loops& loops, StepOf step, int64_t element_bytes) {
    int count = 0;
    int64_t length = 1;
    while (count < loops.size() && loops[count].*step == length * element_bytes)
      length *= loops[count++].count;
    return length >= min_direct_run || count == loops.size() ? count : -1;
  }

  // `remainders` has a bit for each loop whose remainder is meant.
  void build(int remainders, Chunking& out) const {
    out.src_offset_bytes = box_.src_offset_bytes + group_.src.offset_bytes;
    out.dst_offset_bytes = box_.dst_offset_bytes + group_.dst.offset_bytes;
    const StepOf leading = src_bytes_ > dst_bytes_ ? &Loop::src_step_bytes : &Loop::dst_step_bytes;
    const auto inner_first = [=](const Loop& a, const Loop& b) {
      return magnitude(a.*leading) < magnitude(b.*leading);
    };
    Loops inner;
    for (int i = 0; i < box_.loops.size(); ++i) {
      Loop loop = box_.loops[i];
      const int64_t whole = loop.count / extents_[i];
      if ((remainders >> i & 1) != 0) {
        out.src_offset_bytes += whole * extents_[i] * loop.src_step_bytes;
        out.dst_offset_bytes += whole * extents_[i] * loop.dst_step_bytes;
        loop.count %= extents_[i];
      } else {
        loop.count = extents_[i];
        if (whole > 1) {
          out.chunks.insert_sorted(
              {whole, loop.count * loop.src_step_bytes, loop.count * loop.dst_step_bytes},
              inner_first);
        }
      }
      if (loop.count > 1) inner.insert_sorted(loop, inner_first);
    }
    out.pixels = iteration_count(inner);
    route(inner, out);
  }

  void route(const Loops& inner, Chunking& out) const {
    const int src_loops = group_.src.count == 0
                              ? inner.size()
                              : direct_loops(inner, &Loop::src_step_bytes, src_bytes_);
    const int dst_loops = direct_loops(inner, &Loop::dst_step_bytes, dst_bytes_);
    out.src.staged = src_loops < 0;
    out.dst.staged = dst_loops < 0;
    out.src.plane_step_bytes = out.src.staged ? out.pixels * src_bytes_ : group_.src.step_bytes;
    out.dst.plane_step_bytes = out.dst.staged ? out.pixels * dst_bytes_ : group_.dst.step_bytes;
    Box& gather = out.src.move;
    Box& scatter = out.dst.move;
    gather.unit_bytes = src_bytes_;
    scatter.unit_bytes = dst_bytes_;
    gather.loops.push_back(
        {greater(group_.src.count, 1), group_.src.step_bytes, out.pixels * src_bytes_});
    scatter.loops.push_back(
        {group_.dst.count + group_.tail_slots, out.pixels * dst_bytes_, group_.dst.step_bytes});

    out.run_length = 1;
    int64_t place = 1;  // Of this loop in a stage's plane.
    for (int i = 0; i < inner.size(); place *= inner[i++].count) {
      const Loop& loop = inner[i];
      gather.loops.push_back({loop.count, loop.src_step_bytes, place * src_bytes_});
      scatter.loops.push_back({loop.count, place * dst_bytes_, loop.dst_step_bytes});
      if ((out.src.staged || i < src_loops) && (out.dst.staged || i < dst_loops)) {
        out.run_length *= loop.count;
      } else {
        out.runs.push_back({loop.count, out.src.staged ? place * src_bytes_ : loop.src_step_bytes,
                            out.dst.staged ? place * dst_bytes_ : loop.dst_step_bytes});
      }
    }
    out.repeat = out.runs.empty() ? Loop{1, 0, 0} : out.runs.remove(0);
    out.src.is_foreseeable = !out.src.staged || is_compact(gather, &Loop::src_step_bytes);
    out.dst.is_foreseeable = !out.dst.staged || is_compact(scatter, &Loop::dst_step_bytes);
    simplify(gather);
    simplify(scatter);
  }

  static bool is_compact(const Box& box, StepOf step) {
    int64_t span_bytes = box.unit_bytes;
    for (const Loop& loop : box.loops) span_bytes += (loop.count - 1) * magnitude(loop.*step);
    return span_bytes <= 2 * iteration_count(box.loops) * box.unit_bytes;
  }

  const Box& box_;
  const ChannelGroup& group_;
  int64_t src_bytes_;
  int64_t dst_bytes_;
  int64_t extents_[max_loops];  // Of a chunk, along each of the box's loops.
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
