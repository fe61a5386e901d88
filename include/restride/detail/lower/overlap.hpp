// Decides whether two strided sets of bytes meet, or one meets itself.
//
// Comparing spans would refuse the left and right halves of one image. The exact question is
// whether a sum of strides, each taken a bounded number of times, can land in a window. That is
// hard in general, but trying the largest stride first leaves one or two choices at each level for
// every layout met in practice. The search gives up after a fixed number of steps.
#pragma once

#include "restride/detail/lower/lower.hpp"

namespace restride::detail {

enum class Overlap { no, yes, undecided };

inline namespace RESTRIDE_ISA {

// The sums of `stride * k`, with each k from 0 to its own bound.
class StrideSums {
 public:
  // Adds k from `low` to `high` times a stride of either sign.
  void add(int64_t stride, int64_t low, int64_t high) {
    base_ += stride * (stride < 0 ? high : low);
    if (stride == 0 || low == high) return;
    for (Summand& known : summands_) {
      if (known.stride != magnitude(stride)) continue;
      known.bound += high - low;
      return;
    }
    summands_.insert_sorted({magnitude(stride), high - low, 0, 0},
                            [](const Summand& a, const Summand& b) { return a.stride < b.stride; });
  }

  // Whether some sum lies in [low, high].
  Overlap reaches(int64_t low, int64_t high) {
    int64_t reach = 0;
    int64_t divisor = 0;
    for (Summand& summand : summands_) {
      summand.reach_below = reach;
      reach += summand.stride * summand.bound;
      summand.divisor = divisor = gcd(summand.stride, divisor);
    }
    if (!search(summands_.size() - 1, low - base_, high - base_)) return Overlap::no;
    return steps_left_ < 0 ? Overlap::undecided : Overlap::yes;
  }

 private:
  struct Summand {
    int64_t stride;
    int64_t bound;
    int64_t reach_below;  // The largest sum of the smaller strides.
    int64_t divisor;      // Of this stride and all smaller ones.
  };

  // Also true when out of steps.
  RESTRIDE_COLD bool search(int level, int64_t low, int64_t high) {
    if (high < 0) return false;
    if (low <= 0 || --steps_left_ < 0) return true;
    if (level < 0) return false;
    const Summand& summand = summands_[level];
    if (round_up(low, summand.divisor) > high) return false;
    const int64_t fewest = divide_up(greater(low - summand.reach_below, 0), summand.stride);
    for (int64_t k = lesser(summand.bound, high / summand.stride); k >= fewest; --k) {
      if (search(level - 1, low - k * summand.stride, high - k * summand.stride)) return true;
    }
    return false;
  }

  FixedVector<Summand, max_rank * max_digits> summands_;
  int64_t base_ = 0;
  int64_t steps_left_ = int64_t{1} << 20;
};

// Two elements share a byte if their indices differ, first in some digit, by amounts whose strides
// sum to less than an element.
inline Status check_distinct(const Geometry& to) {
  struct NamedDigit {
    int64_t size;
    int64_t stride_bytes;
    char axis;
  };
  FixedVector<NamedDigit, max_rank * max_digits> digits;
  // Backwards, since they are then usually sorted already.
  for (int i = to.axes.size() - 1; i >= 0; --i) {
    const Axis& axis = to.axes[i];
    if (axis.extent == 0) return {};
    for (const Digit& digit : axis.digits) {
      if (digit.size == 1) continue;
      digits.insert_sorted(
          {digit.size, magnitude(digit.stride_bytes), axis.name},
          [](const NamedDigit& a, const NamedDigit& b) { return a.stride_bytes < b.stride_bytes; });
    }
  }

  const int64_t element_bytes = to.dtype.bytes;
  int64_t inner_bytes = element_bytes;
  for (int i = 0; i < digits.size(); ++i) {
    const NamedDigit& digit = digits[i];
    if (digit.stride_bytes < inner_bytes) {
      StrideSums differences;
      differences.add(digit.stride_bytes, 1, digit.size - 1);
      for (int j = 0; j < i; ++j) {
        differences.add(digits[j].stride_bytes, 1 - digits[j].size, digits[j].size - 1);
      }
      const Overlap overlap = differences.reaches(1 - element_bytes, element_bytes - 1);
      if (overlap != Overlap::no) {
        return fail(
            StatusCode::overlap,
            "destination elements {} each other: axis {} has a stride of {} bytes",
            {overlap == Overlap::yes ? "overlap" : "may overlap", digit.axis, digit.stride_bytes});
      }
    }
    inner_bytes += (digit.size - 1) * digit.stride_bytes;
  }
  return {};
}

// `distance_bytes` is the destination's pointer minus the source's.
RESTRIDE_COLD inline Overlap boxes_meet(const Box& read, const Box& written,
                                        int64_t distance_bytes) {
  StrideSums sums;
  for (const Loop& loop : read.loops) sums.add(loop.dst_step_bytes, 0, loop.count - 1);
  for (const Loop& loop : written.loops) sums.add(-loop.dst_step_bytes, 0, loop.count - 1);
  const int64_t gap = distance_bytes + written.dst_offset_bytes - read.dst_offset_bytes;
  return sums.reaches(gap - read.unit_bytes + 1, gap + written.unit_bytes - 1);
}

RESTRIDE_COLD inline Status buffers_overlap(Overlap overlap, int64_t distance_bytes) {
  return fail(StatusCode::overlap,
              "source and destination {} (their pointers are {} bytes apart); use another buffer",
              {overlap == Overlap::yes ? "overlap" : "may overlap", magnitude(distance_bytes)});
}

// For buffers whose spans intersect.
RESTRIDE_NOINLINE inline Status check_disjoint(const Geometry& from, const Geometry& to,
                                               bool fill_padding, int64_t distance_bytes) {
  if (has_4_bits(from.dtype) || has_4_bits(to.dtype))
    return buffers_overlap(Overlap::undecided, distance_bytes);
  Overlap overlap = Overlap::no;
  for_each_box(from, false, [&](const Box& read) {
    return for_each_box(to, fill_padding, [&](const Box& written) {
      overlap = boxes_meet(read, written, distance_bytes);
      return overlap == Overlap::no;
    });
  });
  if (overlap == Overlap::no) return {};
  return buffers_overlap(overlap, distance_bytes);
}

RESTRIDE_INLINE int64_t distance_of(const void* from, const void* to) {
  return static_cast<int64_t>(std::uint64_t{reinterpret_cast<std::uintptr_t>(to)} -
                              std::uint64_t{reinterpret_cast<std::uintptr_t>(from)});
}

// The second's pointer is `distance_bytes` after the first's.
RESTRIDE_INLINE bool spans_meet(ByteRange first, ByteRange second, int64_t distance_bytes) {
  return distance_bytes < first.end - second.begin && distance_bytes > first.begin - second.end;
}

RESTRIDE_INLINE Status check_buffers(const Geometry& from, ByteRange src_span, const void* src,
                                     const Geometry& to, ByteRange dst_span, const void* dst,
                                     bool fill_padding) {
  const int64_t distance = distance_of(src, dst);
  if (!spans_meet(src_span, dst_span, distance)) return {};
  return check_disjoint(from, to, fill_padding, distance);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
