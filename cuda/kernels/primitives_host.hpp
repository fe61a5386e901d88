// kernel.hpp's primitives for a host compiler. What is only declared here, an executor defines. The
// library itself never runs a kernel on the host, and links without one.
#pragma once

#include <cmath>

#define RESTRIDE_DEVICE inline
#define RESTRIDE_DEVICE_UNROLLED
#define RESTRIDE_DEVICE_ROLLED

namespace restride::detail::gpu {

enum class Operation { load, store, load_shared, store_shared };

namespace executor {

Index thread_count();
void begin_thread(Index thread);
void end_phase();
void access(Operation operation, Address address, void* value, Index bytes);
// Stands for the steps of all the loops that the running thread is in.
extern std::uint64_t loop_position;

}  // namespace executor

// An address is a multiple of the size of T.
template <class T>
T load(Address address) {
  T value;
  executor::access(Operation::load, address, &value, sizeof value);
  return value;
}

template <class T>
void store(Address address, T value) {
  executor::access(Operation::store, address, &value, sizeof value);
}

template <class T>
T load_shared(Index offset) {
  T value;
  executor::access(Operation::load_shared, offset, &value, sizeof value);
  return value;
}

template <class T>
void store_shared(Index offset, T value) {
  executor::access(Operation::store_shared, offset, &value, sizeof value);
}

Index block_index();
void barrier();

template <class Phase>
void for_each_thread(const Phase& phase) {
  for (Index thread = 0; thread < executor::thread_count(); ++thread) {
    executor::begin_thread(thread);
    phase(thread);
  }
  executor::end_phase();
}

template <class Step>
void in_step(Index index, Step& step) {
  const std::uint64_t outer = executor::loop_position;
  executor::loop_position = outer * 1021 + index + 1;
  step(index);
  executor::loop_position = outer;
}

// Returns its argument. On the GPU it keeps the compiler from working the address out in another
// way, such as before a loop, which takes more instructions and two registers for each access.
inline Address as_computed(Address address) { return address; }

// The same for a byte that has been widened. Knowing that it is small, the compiler would pick
// conversions for narrow integers, which run at a quarter of the rate.
inline Word as_computed(Word word) { return word; }

// The same for a float that is made from bits, or taken apart into them. The compiler would
// otherwise keep the values of every other dtype's path as integers too, with a move at each end.
inline float as_computed(float value) { return value; }

// a * b + c, rounded once.
inline float multiply_add(float a, float b, float c) { return std::fma(a, b, c); }

inline Word high_product(Word a, Word b) { return static_cast<Word>(std::uint64_t{a} * b >> 32); }

// Each nibble of `selector` picks one of the eight bytes.
Word permute_bytes(Word low, Word high, Word selector);

// These round to nearest even. An integer saturates, and NaN becomes 0.
std::int32_t round_to_i32(float value);
float from_half(Word bits);
// Two results in one word. That instruction runs at four times the rate of the one for a single.
Word to_halves(float low, float high);
Word to_bfloats(float low, float high);

}  // namespace restride::detail::gpu
