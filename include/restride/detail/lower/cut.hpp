// Cuts a range of elements into works.
//
// Along one axis, both sides' offsets repeat with a period: the least common multiple of their
// outermost blocks. Whole periods become a loop. Whatever is shorter is cut where the side with the
// larger blocks starts a new one; inside each piece that side's outermost digit is constant, so the
// same rule applies with one digit less. C = 43 from 8c to 16c gives
//
//     2 x (2 x 8)  +  8  +  3
//
// and blocks of 32 to blocks of 48 give k x (32 + 16 + 16 + 32) and a remainder. Each piece of one
// axis is combined with each piece of the next, so awkward blocks can give thousands of works.
//
// The works come in a fixed order, which numbers all the elements. A part of a run takes an equal
// stretch of those numbers. How many elements a piece stands for is known before it is cut, so the
// part jumps over everything that is not its own.
#pragma once

#include "restride/detail/lower/simplify.hpp"
#include "restride/detail/lower/work.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// `count` consecutive slots of one axis on each side.
struct AxisRange {
  const Axis* src;
  const Axis* dst;
  int64_t src_slot;
  int64_t dst_slot;
  int64_t count;
  int64_t tail_bytes;  // For the works that hold the last slot.
  bool has_channels;   // Its loops become the works' channels, and not part of their boxes.
};

using AxisRanges = FixedVector<AxisRange, max_rank>;

// Over all parts, the works' portions cover each combination of the ranges' slots exactly once.
class Cutter {
 public:
  // `seed` has no loops. The works add to its offsets, and keep the rest.
  Cutter(const AxisRanges& ranges, const Work& seed, Part part, Sink<Work> sink)
      : ranges_(ranges), seed_(seed), sink_(sink) {
    int64_t elements = 1;
    for (int axis = ranges.size() - 1; axis >= 0; --axis) {
      later_elements_[axis] = elements;
      elements *= ranges[axis].count;
    }
    const Interval mine = share_of(elements, part);
    begin_ = mine.begin;
    end_ = mine.begin + mine.count;
  }

  // Returns false if the sink asked to stop.
  bool run() {
    const Box& box = seed_.box;
    if (begin_ != end_)
      next_axis(
          0, {box.src_offset_bytes, box.dst_offset_bytes, box.tail_bytes, seed_.channels.first, 1});
    return !was_stopped_;
  }

 private:
  // What the axes so far have contributed.
  struct Start {
    int64_t src_bytes;
    int64_t dst_bytes;
    int64_t tail_bytes;
    int64_t channel;
    int64_t iterations;  // Of the loops so far.
  };

  // A slot on one side, counted within the digits up to `top`; those above are already constant.
  struct Cursor {
    const Axis* axis;
    int top;
    int64_t slot;

    int64_t place() const { return place_of(*axis, top); }
    int64_t stride_bytes() const { return axis->digits[top].stride_bytes; }
    Cursor plus(int64_t slots) const { return {axis, top, slot + slots}; }

    // Fixes the top digit at its present value.
    Cursor descend(int64_t& offset_bytes) const {
      const int64_t digit = divide_down(slot, place());
      offset_bytes += digit * stride_bytes();
      return {axis, top - 1, slot - digit * place()};
    }
  };

  // Part of an axis's range.
  struct Piece {
    Cursor src;
    Cursor dst;
    int64_t first;  // Counted from the start of the range.
    int64_t count;
    bool has_tail;

    Piece part(int64_t begin, int64_t length) const {
      return {src.plus(begin), dst.plus(begin), first + begin, length,
              has_tail && begin + length == count};
    }
    bool is_one_loop() const { return src.top == 0 && dst.top == 0; }
    bool src_is_coarser() const { return dst.top == 0 || src.place() > dst.place(); }
    const Cursor& coarser() const { return src_is_coarser() ? src : dst; }
  };

  Piece whole_axis(int axis) const {
    const AxisRange& range = ranges_[axis];
    return {{range.src, range.src->digits.size() - 1, range.src_slot},
            {range.dst, range.dst->digits.size() - 1, range.dst_slot},
            0,
            range.count,
            range.tail_bytes != 0};
  }

  // This and the functions below return false once there is no more to do.
  bool next_axis(int axis, Start start) {
    const int earlier_loops = loops_.size();
    for (; axis < ranges_.size() && whole_axis(axis).is_one_loop(); ++axis)
      add_innermost_loop(axis, whole_axis(axis), start);
    const bool go_on = axis == ranges_.size() ? emit(start) : cut(axis, whole_axis(axis), start);
    loops_.truncate(earlier_loops);
    return go_on;
  }

  void add_loop(int axis, const Loop& loop, int64_t slot_step, Start& start) {
    loops_.push_back({loop, ranges_[axis].has_channels ? slot_step : 0});
    start.iterations *= loop.count;
  }

  void add_innermost_loop(int axis, const Piece& piece, Start& start) {
    start.src_bytes += piece.src.slot * piece.src.stride_bytes();
    start.dst_bytes += piece.dst.slot * piece.dst.stride_bytes();
    if (piece.has_tail) start.tail_bytes = ranges_[axis].tail_bytes;
    if (ranges_[axis].has_channels) start.channel = piece.first;
    add_loop(axis, {piece.count, piece.src.stride_bytes(), piece.dst.stride_bytes()}, 1, start);
  }

  bool cut(int axis, const Piece& piece, Start start) {
    if (piece.is_one_loop()) {
      add_innermost_loop(axis, piece, start);
      const bool go_on = next_axis(axis + 1, start);
      loops_.pop_back();
      return go_on;
    }

    const int64_t src_place = piece.src.place();
    const int64_t dst_place = piece.dst.place();
    const int64_t period = saturating_product(src_place / gcd(src_place, dst_place), dst_place);
    const Cursor& coarse = piece.coarser();
    const int64_t head = lesser(piece.count, round_up(coarse.slot, coarse.place()) - coarse.slot);
    // The tail follows the last slot alone, so that slot cannot be part of a repeated period.
    const int64_t periods = (piece.count - head - (piece.has_tail ? 1 : 0)) / period;
    if (periods < 2) return cut_at_blocks(axis, piece, start);

    if (!cut_at_blocks(axis, piece.part(0, head), start)) return false;
    Start repeated = start;
    add_loop(axis,
             {periods, period / src_place * piece.src.stride_bytes(),
              period / dst_place * piece.dst.stride_bytes()},
             period, repeated);
    const bool go_on = cut_at_blocks(axis, piece.part(head, period), repeated);
    loops_.pop_back();
    const int64_t done = head + periods * period;
    return go_on && cut_at_blocks(axis, piece.part(done, piece.count - done), start);
  }

  bool cut_at_blocks(int axis, const Piece& piece, const Start& start) {
    const Cursor& edge = piece.coarser();
    for (int64_t done = skip_earlier_parts(axis, piece, start); done < piece.count;) {
      const int64_t room = edge.place() - (edge.slot + done) % edge.place();
      Piece block = piece.part(done, lesser(room, piece.count - done));
      Start inside = start;
      if (piece.src_is_coarser()) {
        block.src = block.src.descend(inside.src_bytes);
      } else {
        block.dst = block.dst.descend(inside.dst_bytes);
      }
      if (!cut(axis, block, inside)) return false;
      done += block.count;
    }
    return true;
  }

  // Passes over the piece's blocks that lie wholly before this part. Returns their slots.
  int64_t skip_earlier_parts(int axis, const Piece& piece, const Start& start) {
    if (position_ >= begin_) return 0;
    const int64_t slot_elements = start.iterations * later_elements_[axis];
    const Cursor& edge = piece.coarser();
    int64_t slots = lesser((begin_ - position_) / slot_elements, piece.count);
    if (slots != piece.count) slots = greater(slots - (edge.slot + slots) % edge.place(), 0);
    position_ += slots * slot_elements;
    return slots;
  }

  RESTRIDE_NOINLINE bool emit(const Start& start) {
    Work work;
    Box& box = work.box;
    box.src_offset_bytes = start.src_bytes;
    box.dst_offset_bytes = start.dst_bytes;
    box.unit_bytes = seed_.box.unit_bytes;
    box.tail_bytes = start.tail_bytes;
    box.fills = seed_.box.fills;
    take_loops(start, work);
    simplify(box);

    const int64_t elements = start.iterations;
    work.portion = {greater(begin_ - position_, 0), lesser(end_ - position_, elements), elements};
    RESTRIDE_ASSERT(work.portion.begin < work.portion.end);
    position_ += elements;
    was_stopped_ = !sink_(work);
    return !was_stopped_ && position_ < end_;
  }

  // The innermost loop of the channels' axis is their group.
  void take_loops(const Start& start, Work& work) const {
    Channels& channels = work.channels;
    channels.first = start.channel;
    channels.group = seed_.channels.group;
    channels.src_first = seed_.channels.src_first;
    channels.src_count = seed_.channels.src_count;
    for (int i = 0; i < loops_.size(); ++i) {
      const ChannelLoop& loop = loops_[i];
      if (loop.channel_step == 0) {
        work.box.loops.push_back(loop);
      } else if (i + 1 < loops_.size() && loops_[i + 1].channel_step != 0) {
        channels.more_groups.push_back(loop);
      } else {
        channels.group = loop;
        channels.src_first = start.channel;
        channels.src_count = loop.count;
      }
    }
  }

  const AxisRanges& ranges_;
  const Work& seed_;
  Sink<Work> sink_;
  FixedVector<ChannelLoop, max_loops> loops_;  // Of the pieces that are being cut, outermost first.
  int64_t later_elements_[max_rank];           // The product of the counts after each axis.
  // In the numbering of all the elements: this part's stretch, and the next work's first.
  int64_t begin_;
  int64_t end_;
  int64_t position_ = 0;
  bool was_stopped_ = false;
};

RESTRIDE_NOINLINE inline bool cut(const AxisRanges& ranges, const Work& seed, Part part,
                                  Sink<Work> sink) {
  return Cutter(ranges, seed, part, sink).run();
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
