// From a thread's flat index to its offsets: several loops counted as one, in mixed radix.
#pragma once

#include "cuda/kernel.hpp"
#include "restride/lower/box.hpp"

namespace restride::detail::gpu {

// Divides numbers below 2^31 by a product and a shift, since a GPU has no division instruction.
class Divisor {
 public:
  Divisor() = default;

  explicit Divisor(int64_t value) : value_(static_cast<Index>(value)), shift_(0) {
    while (int64_t{1} << shift_ < value) ++shift_;
    multiplier_ = static_cast<Word>((((int64_t{1} << shift_) - value) << 32) / value + 1);
  }

  struct Result {
    Index quotient;
    Index remainder;
  };

  RESTRIDE_DEVICE Result divide(Index number) const {
    const Index quotient = (high_product(number, multiplier_) + number) >> shift_;
    return {quotient, number - quotient * value_};
  }

  RESTRIDE_ANYWHERE Index value() const { return value_; }

 private:
  Index value_;
  Index shift_;
  Word multiplier_;
};

// A loop of a box. The one that counts a transform's channels says so.
struct WorkLoop : Loop {
  bool is_channel;
};

using WorkLoops = FixedVector<WorkLoop, max_loops>;

// Some of a kernel's loops, innermost first.
struct Walk {
  Index first;
  Index end;
  Index count;  // Of all their iterations.
};

struct Place {
  int64_t src_bytes;
  int64_t dst_bytes;
  Index channel;
  Index innermost;  // The index in the walk's first loop.
};

// The loops of all of a kernel's walks.
template <Index Capacity = max_loops>
class Digits {
 public:
  Walk add(const WorkLoops& loops) {
    Walk walk{size_, size_, 1};
    for (const WorkLoop& loop : loops) {
      digits_[size_++] = {Divisor(loop.count), loop.is_channel ? 1U : 0U, loop.src_step_bytes,
                          loop.dst_step_bytes};
      walk = {walk.first, size_, walk.count * static_cast<Index>(loop.count)};
    }
    return walk;
  }

  RESTRIDE_DEVICE Place locate(Walk walk, Index index) const {
    Place place{};
    RESTRIDE_DEVICE_ROLLED
    for (Index i = walk.first; i < walk.end; ++i) {
      const Digit& digit = digits_[i];
      const Divisor::Result split = digit.count.divide(index);
      place.src_bytes += split.remainder * digit.src_step_bytes;
      place.dst_bytes += split.remainder * digit.dst_step_bytes;
      place.channel += split.remainder * digit.channel_step;
      if (i == walk.first) place.innermost = split.remainder;
      index = split.quotient;
    }
    return place;
  }

 private:
  struct Digit {
    Divisor count;
    Index channel_step;
    int64_t src_step_bytes;
    int64_t dst_step_bytes;
  };

  Digit digits_[Capacity];
  Index size_;
};

inline int64_t count_of(const WorkLoops& loops) {
  int64_t count = 1;
  for (const WorkLoop& loop : loops) count *= loop.count;
  return count;
}

}  // namespace restride::detail::gpu
