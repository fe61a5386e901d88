// Cuts a range of elements into boxes.
//
// Along one axis, both sides' offsets repeat with a period: the least common multiple of their
// outermost blocks. Whole periods become a loop. Whatever is shorter is cut where the side with the
// larger blocks starts a new one; inside each part that side's outermost digit is constant, so the
// same rule applies with one digit less. C = 43 from 8c to 16c gives
//
//     2 x (2 x 8)  +  8  +  3
//
// and blocks of 32 to blocks of 48 give k x (32 + 16 + 16 + 32) and a remainder. Each piece of one
// axis is combined with each piece of the next. Boxes are handed over as they are found, so their
// number needs no bound and no heap.
#pragma once

#include "restride/detail/layout/geometry.hpp"
#include "restride/detail/lower/simplify.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// A non-owning reference to a callable that takes items, and returns false to stop.
template <class Item>
class Sink {
 public:
  template <class Callable>
  Sink(const Callable& callable)
      : callable_(&callable), call_([](const void* erased, const Item& item) -> bool {
          return (*static_cast<const Callable*>(erased))(item);
        }) {}

  bool operator()(const Item& item) const { return call_(callable_, item); }

 private:
  const void* callable_;
  bool (*call_)(const void*, const Item&);
};

using BoxSink = Sink<Box>;

// `count` consecutive slots of one axis on each side.
struct AxisRange {
  const Axis* src;
  const Axis* dst;
  int64_t src_slot;
  int64_t dst_slot;
  int64_t count;
  int64_t tail_bytes;  // For the boxes that hold the last slot.
};

using AxisRanges = FixedVector<AxisRange, max_rank>;

class Cutter {
 public:
  // `seed` gives the offsets, the unit and whether the boxes fill.
  Cutter(const AxisRanges& ranges, Box& seed, BoxSink sink)
      : ranges_(ranges), box_(seed), sink_(sink) {}

  // Returns false if the sink asked to stop.
  bool run() { return next_axis(0, {box_.src_offset_bytes, box_.dst_offset_bytes, 0}); }

 private:
  // What the axes so far have contributed.
  struct Start {
    int64_t src_bytes;
    int64_t dst_bytes;
    int64_t tail_bytes;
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
      offset_bytes += slot / place() * stride_bytes();
      return {axis, top - 1, slot % place()};
    }
  };

  struct Span {
    Cursor src;
    Cursor dst;
    int64_t count;
    bool has_tail;

    Span part(int64_t begin, int64_t length) const {
      return {src.plus(begin), dst.plus(begin), length, has_tail && begin + length == count};
    }
  };

  bool next_axis(int axis, Start start) {
    if (axis == ranges_.size()) return emit(start);
    const AxisRange& range = ranges_[axis];
    const Cursor src{range.src, range.src->digits.size() - 1, range.src_slot};
    const Cursor dst{range.dst, range.dst->digits.size() - 1, range.dst_slot};
    return cut(axis, {src, dst, range.count, range.tail_bytes != 0}, start);
  }

  static bool src_is_coarser(const Span& span) {
    return span.dst.top == 0 || span.src.place() > span.dst.place();
  }

  bool cut(int axis, const Span& span, Start start) {
    if (span.count == 0) return true;
    if (span.src.top == 0 && span.dst.top == 0) {
      start.src_bytes += span.src.slot * span.src.stride_bytes();
      start.dst_bytes += span.dst.slot * span.dst.stride_bytes();
      if (span.has_tail) start.tail_bytes = ranges_[axis].tail_bytes;
      box_.loops.push_back({span.count, span.src.stride_bytes(), span.dst.stride_bytes()});
      const bool go_on = next_axis(axis + 1, start);
      box_.loops.pop_back();
      return go_on;
    }

    const int64_t src_place = span.src.place();
    const int64_t dst_place = span.dst.place();
    const int64_t period = saturating_product(src_place / gcd(src_place, dst_place), dst_place);
    const Cursor& coarse = src_is_coarser(span) ? span.src : span.dst;
    const int64_t head = lesser(span.count, round_up(coarse.slot, coarse.place()) - coarse.slot);
    // The tail follows the last slot alone, so that slot cannot be part of a repeated period.
    const int64_t periods = (span.count - head - (span.has_tail ? 1 : 0)) / period;
    if (periods < 2) return cut_at_blocks(axis, span, start);

    if (!cut_at_blocks(axis, span.part(0, head), start)) return false;
    box_.loops.push_back({periods, period / src_place * span.src.stride_bytes(),
                          period / dst_place * span.dst.stride_bytes()});
    const bool go_on = cut_at_blocks(axis, span.part(head, period), start);
    box_.loops.pop_back();
    const int64_t done = head + periods * period;
    return go_on && cut_at_blocks(axis, span.part(done, span.count - done), start);
  }

  bool cut_at_blocks(int axis, const Span& span, const Start& start) {
    for (int64_t done = 0; done < span.count;) {
      const Cursor& edge = src_is_coarser(span) ? span.src : span.dst;
      const int64_t room = edge.place() - (edge.slot + done) % edge.place();
      Span part = span.part(done, lesser(room, span.count - done));
      Start inside = start;
      if (src_is_coarser(span)) {
        part.src = part.src.descend(inside.src_bytes);
      } else {
        part.dst = part.dst.descend(inside.dst_bytes);
      }
      if (!cut(axis, part, inside)) return false;
      done += part.count;
    }
    return true;
  }

  bool emit(const Start& start) const {
    Box box;
    box.src_offset_bytes = start.src_bytes;
    box.dst_offset_bytes = start.dst_bytes;
    box.unit_bytes = box_.unit_bytes;
    box.tail_bytes = start.tail_bytes;
    box.fills = box_.fills;
    for (const Loop& loop : box_.loops) box.loops.push_back(loop);
    simplify(box);
    return sink_(box);
  }

  const AxisRanges& ranges_;
  Box& box_;
  BoxSink sink_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
