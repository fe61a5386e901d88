// From a thread's flat index to its offsets: several nested loops, counted as one.
#pragma once

#include "cuda/kernels/kernel.hpp"
#include "restride/detail/lower/box.hpp"

namespace restride::detail::gpu {

// Divides numbers below 2^31 by a product and a shift, since a GPU has no division instruction.
class Divisor {
 public:
  Divisor() = default;

  explicit Divisor(int64_t value) : value_(static_cast<Index>(value)), shift_(0) {
    while (int64_t{1} << shift_ < value) ++shift_;
    multiplier_ = static_cast<Word>(divide_up(int64_t{1} << (31 + shift_), value));
  }

  struct Result {
    Index quotient;
    Index remainder;
  };

  RESTRIDE_DEVICE Index quotient(Index number) const {
    return high_product(2 * number, multiplier_) >> shift_;
  }

  RESTRIDE_DEVICE Result divide(Index number) const {
    return {quotient(number), number - quotient(number) * value_};
  }

  RESTRIDE_DEVICE Index quotient_rounded_up(Index number) const {
    return quotient(number + value_ - 1);
  }

  RESTRIDE_ANYWHERE Index value() const { return value_; }

 private:
  Index value_;
  Index shift_;
  Word multiplier_;
};

// Gives the counter of one of several nested loops from their flat index.
struct Counter {
  Divisor period;  // The iterations of all the loops inside it.
  Divisor count;

  RESTRIDE_DEVICE Index at(Index index) const {
    return count.divide(period.quotient(index)).remainder;
  }
};

struct Offsets {
  int64_t src_bytes;
  int64_t dst_bytes;
};

// Gives the offsets of up to Capacity nested loops from their flat index.
//
// It needs no remainders. Each time the index reaches a multiple of a loop's period, that loop
// takes a step and the one inside it goes back to its start. The two together are the loop's jump,
// and so an offset is the sum of (index / period) * jump over the loops. For 3 rows of 4 elements:
//
//     offset = index * element_step + (index / 4) * (row_step - 4 * element_step)
template <Index Capacity>
class Walk {
 public:
  // Adds a loop around those that it has, and returns the loop's counter.
  Counter add(const Loop& loop) {
    const Divisor period(count_);
    if (loop.count > 1) {
      jumps_[size_++] = {period, static_cast<Address>(loop.src_step_bytes) - src_reach_,
                         static_cast<Address>(loop.dst_step_bytes) - dst_reach_};
      count_ *= static_cast<Index>(loop.count);
      src_reach_ = static_cast<Address>(loop.count) * static_cast<Address>(loop.src_step_bytes);
      dst_reach_ = static_cast<Address>(loop.count) * static_cast<Address>(loop.dst_step_bytes);
    }
    return {period, Divisor(loop.count)};
  }

  RESTRIDE_ANYWHERE Index count() const { return count_; }

  RESTRIDE_DEVICE Offsets locate(Index index) const {
    Address src = index * jumps_[0].src_bytes;
    Address dst = index * jumps_[0].dst_bytes;
    add_jumps<1>(index, src, dst);
    return {static_cast<int64_t>(src), static_cast<int64_t>(dst)};
  }

 private:
  // Unsigned, since the terms may wrap around although their sum does not.
  struct Jump {
    Divisor period;
    Address src_bytes;
    Address dst_bytes;
  };

  // An unused jump is 0. Adding it costs about as much as a branch, so only every other loop tests
  // for the end.
  template <Index Loop>
  RESTRIDE_DEVICE void add_jumps(Index index, Address& src, Address& dst) const {
    if constexpr (Loop < Capacity) {
      if (Loop % 2 == 0 && Loop >= size_) return;
      const Index times = jumps_[Loop].period.quotient(index);
      src += times * jumps_[Loop].src_bytes;
      dst += times * jumps_[Loop].dst_bytes;
      add_jumps<Loop + 1>(index, src, dst);
    }
  }

  Index size_ = 0;
  Index count_ = 1;
  Address src_reach_ = 0;  // How far the outermost loop so far has gone when it ends.
  Address dst_reach_ = 0;
  Jump jumps_[Capacity] = {};
};

// A work's loops, and one more for cutting one of them in two.
inline constexpr Index max_walk_loops = max_loops + 1;

// A walk in which a thread locates itself once, and then visits several elements that lie a
// constant step apart. Locating takes dozens of instructions, and a step at most two.
//
// One of the loops is cut into strips. The threads of a strip lie side by side, and step through it
// together. With strips of 4 threads and 3 steps, the threads that take that loop's elements are
//
//     0 1 2 3 0 1 2 3 0 1 2 3   4 5 6 7 4 5 6 7 4 5 6 7   8 9 10 11 8 9
struct StripWalk {
  // How many of its steps a thread has inside the loop. Only the last strip can be short.
  RESTRIDE_DEVICE Index steps_at(Index index) const {
    if (strip.at(index) + 1 != strip.count.value()) return steps;
    return in_strip.count.quotient_rounded_up(last_strip_length -
                                              least(in_strip.at(index), last_strip_length));
  }

  Walk<max_walk_loops> threads;
  Counter in_strip;
  Counter strip;
  Index steps;
  Index last_strip_length;
  int64_t src_step_bytes;
  int64_t dst_step_bytes;
};

}  // namespace restride::detail::gpu
