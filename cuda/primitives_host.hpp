// kernel.hpp's primitives for a host compiler. What is only declared here, an executor defines. The
// library itself never runs a kernel on the host, and links without one.
#pragma once

#define RESTRIDE_DEVICE inline
#define RESTRIDE_DEVICE_UNROLLED
#define RESTRIDE_DEVICE_ROLLED

namespace restride::detail::gpu {

enum class Operation { load, store, load_shared, store_shared };

namespace executor {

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
  for (Index thread = 0; thread < block_threads; ++thread) {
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

inline Word high_product(Word a, Word b) { return static_cast<Word>(std::uint64_t{a} * b >> 32); }

// Each nibble of `selector` picks one of the eight bytes.
Word permute_bytes(Word low, Word high, Word selector);

// These round to nearest even. An integer saturates, and NaN becomes 0.
std::int32_t round_to_i32(float value);
float from_half(Word bits);
Word to_half(float value);
Word to_bfloat(float value);

}  // namespace restride::detail::gpu
