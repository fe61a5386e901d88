// From a conversion that needs nests to those, and to ordinary works for all that is whole bytes:
// the padding, and a move whose two sides pair their 4-bit elements alike.
#pragma once

#include "restride/detail/lower/fill.hpp"
#include "restride/detail/lower/lower.hpp"
#include "restride/detail/lower/nests/cut.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// The half byte of padding that follows a 4-bit axis of odd extent, if the rest is whole bytes.
RESTRIDE_COLD inline Tail half_byte_tail(const Geometry& to) {
  for (const Axis& axis : to.axes) {
    const bool is_packed = axis.digits[0].stride_bytes == 1 && axis.digits[0].size > 1;
    // The half byte after an odd block belongs to the next one.
    const bool has_odd_blocks = axis.digits.size() > 1 && axis.digits[0].size % 2 != 0;
    if (is_packed && !has_odd_blocks && (axis.first + axis.extent) % 2 != 0 &&
        axis.pad_after % 2 != 0)
      return {axis.name, 1};
  }
  return no_tail;
}

// False for a view that its strides or its size show to be part of something larger.
RESTRIDE_COLD inline bool is_whole_buffer(const Geometry& to) {
  for (const Axis& axis : to.axes) {
    const int64_t stride = axis.digits.back().stride_bytes;
    // with_strides() gives an axis of extent 1 the stride 0.
    if (stride == 0 || stride > to.size_bytes) return false;
  }
  return element_count(to) == to.size_bytes;
}

// `box` counts halves of bytes. Each run becomes whole bytes, and so gains a half if it is odd.
// Returns false if the runs do not all start on a byte.
RESTRIDE_COLD inline bool to_whole_bytes(Box& box) {
  int64_t all_bits = box.src_offset_bytes | box.dst_offset_bytes;
  box.src_offset_bytes /= 2;
  box.dst_offset_bytes /= 2;
  box.unit_bytes = (box.unit_bytes + 1) / 2;
  for (Loop& loop : box.loops) {
    all_bits |= loop.src_step_bytes | loop.dst_step_bytes;
    loop = {loop.count, loop.src_step_bytes / 2, loop.dst_step_bytes / 2};
  }
  return all_bits % 2 == 0;
}

class NestLowering {
 public:
  NestLowering(const Conversion& conversion, Sink<Nest> nests, Sink<Work> works)
      : conversion_(conversion),
        packs_(has_4_bits(conversion.to.dtype)),
        tail_(packs_ ? half_byte_tail(conversion.to) : no_tail),
        nests_(nests),
        works_(works) {}

  // Together, the nests and the works write each element once, and each slot of the padding once if
  // that is written. Returns false if a sink asked to stop, or if a nest would not be paired.
  RESTRIDE_COLD bool run() const {
    if (element_count(conversion_.to) == 0) return true;
    const auto take_nest = [&](const Nest& nest) { return packs_ ? pack(nest) : nests_(nest); };
    const auto take_fill = [&](const Work& work) { return packs_ ? fill(work) : works_(work); };
    return NestCutter(conversion_, take_nest).run() &&
           (!conversion_.padding.is_written ||
            lower_padding(conversion_.to, tail_, whole_run, take_fill));
  }

 private:
  RESTRIDE_COLD RESTRIDE_NOINLINE bool pack(const Nest& given) const {
    Nest nest = given;
    if (find_loop(nest, of_dst, 1) < 0) nest.loops.insert(0, {1, {{0, 1, 0, 0}}});
    if (!is_paired(nest, of_dst, 0)) return false;
    const NestLoop& run = nest.loops[0];
    // A tensor with an odd number of elements has half a byte to spare at its end.
    const bool ends_buffer = is_whole_buffer(conversion_.to) && nest.loops.size() == 1 &&
                             nest.offsets[of_dst] + run.count == conversion_.to.size_bytes;
    nest.pads_odd_runs = conversion_.padding.is_written && (tail_.slots != 0 || ends_buffer);
    const bool keeps_pairs =
        conversion_.recipe == nullptr && run.steps[of_src] == 1 && is_paired(nest, of_src, 0);
    if (!keeps_pairs) return nests_(nest);

    const int64_t paired = run.count & -2;
    if (paired != 0 && !move_pairs(nest)) return false;
    skip(nest, 0, paired);
    return run.count == 0 || nests_(nest);
  }

  RESTRIDE_COLD RESTRIDE_NOINLINE bool move_pairs(const Nest& nest) const {
    Work work;
    Box& box = work.box;
    box.src_offset_bytes = nest.offsets[of_src];
    box.dst_offset_bytes = nest.offsets[of_dst];
    box.unit_bytes = nest.loops[0].count & -2;
    for (int i = 1; i < nest.loops.size(); ++i) {
      const NestLoop& loop = nest.loops[i];
      box.loops.push_back({loop.count, loop.steps[of_src], loop.steps[of_dst]});
    }
    to_whole_bytes(box);
    simplify(box);
    return works_(work);
  }

  // An odd run of padding lies beside elements whose run is odd too, and so ends in a tail.
  RESTRIDE_COLD bool fill(Work work) const {
    Box& box = work.box;
    box.unit_bytes = take_run(box);
    if ((box.unit_bytes % 2 != 0 && tail_.slots == 0) || !to_whole_bytes(box)) return false;
    box.loops.insert(0, {box.unit_bytes, 0, 1});
    box.unit_bytes = 1;
    simplify(box);
    return works_(work);
  }

  const Conversion& conversion_;
  bool packs_;
  Tail tail_;
  Sink<Nest> nests_;
  Sink<Work> works_;
};

inline bool lower_to_nests(const Conversion& conversion, Sink<Nest> nests, Sink<Work> works) {
  return NestLowering(conversion, nests, works).run();
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
