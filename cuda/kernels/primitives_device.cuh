// kernel.hpp's primitives on the GPU. primitives_host.hpp says what each does.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define RESTRIDE_DEVICE __device__ __forceinline__
#define RESTRIDE_DEVICE_UNROLLED _Pragma("unroll")
#define RESTRIDE_DEVICE_ROLLED _Pragma("unroll 1")

namespace restride::detail::gpu {

extern __shared__ uint4 shared_memory[];

// A struct may be copied in pieces, but a built-in vector is one instruction.
template <class T>
using Native = std::conditional_t<sizeof(T) == chunk_bytes, uint4, T>;

template <class T>
RESTRIDE_DEVICE Native<T>* in_global(Address address) {
  return static_cast<Native<T>*>(__cvta_global_to_generic(address));
}

template <class T>
RESTRIDE_DEVICE Native<T>* in_shared(Index offset) {
  return reinterpret_cast<Native<T>*>(reinterpret_cast<char*>(shared_memory) + offset);
}

RESTRIDE_DEVICE Chunk from_native(uint4 value) { return {{value.x, value.y, value.z, value.w}}; }
RESTRIDE_DEVICE uint4 to_native(Chunk chunk) {
  return {chunk.words[0], chunk.words[1], chunk.words[2], chunk.words[3]};
}
template <class T>
RESTRIDE_DEVICE T from_native(T value) {
  return value;
}
template <class T>
RESTRIDE_DEVICE T to_native(T value) {
  return value;
}

template <class T>
RESTRIDE_DEVICE T load(Address address) {
  return from_native(*in_global<T>(address));
}
template <class T>
RESTRIDE_DEVICE void store(Address address, T value) {
  *in_global<T>(address) = to_native(value);
}
template <class T>
RESTRIDE_DEVICE T load_shared(Index offset) {
  return from_native(*in_shared<T>(offset));
}
template <class T>
RESTRIDE_DEVICE void store_shared(Index offset, T value) {
  *in_shared<T>(offset) = to_native(value);
}

RESTRIDE_DEVICE Index block_index() { return blockIdx.x; }
RESTRIDE_DEVICE void barrier() { __syncthreads(); }

template <class Phase>
RESTRIDE_DEVICE void for_each_thread(Phase phase) {
  phase(Index{threadIdx.x});
}

template <class Step>
RESTRIDE_DEVICE void in_step(Index index, Step& step) {
  step(index);
}

RESTRIDE_DEVICE Address as_computed(Address address) {
  asm volatile("" : "+l"(address));
  return address;
}

RESTRIDE_DEVICE Word as_computed(Word word) {
  asm("" : "+r"(word));
  return word;
}

RESTRIDE_DEVICE float as_computed(float value) {
  asm("" : "+f"(value));
  return value;
}

RESTRIDE_DEVICE float multiply_add(float a, float b, float c) { return __fmaf_rn(a, b, c); }
RESTRIDE_DEVICE Word high_product(Word a, Word b) { return __umulhi(a, b); }
RESTRIDE_DEVICE Word permute_bytes(Word low, Word high, Word selector) {
  return __byte_perm(low, high, selector);
}
RESTRIDE_DEVICE std::int32_t round_to_i32(float value) { return __float2int_rn(value); }
RESTRIDE_DEVICE float from_half(Word bits) {
  return __half2float(__ushort_as_half(static_cast<std::uint16_t>(bits)));
}
RESTRIDE_DEVICE Word to_halves(float low, float high) {
  return bit_cast<Word>(__floats2half2_rn(low, high));
}
RESTRIDE_DEVICE Word to_bfloats(float low, float high) {
  return bit_cast<Word>(__floats2bfloat162_rn(low, high));
}

}  // namespace restride::detail::gpu
