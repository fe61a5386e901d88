#include "random_data.hpp"

#include <algorithm>
#include <cstring>
#include <random>

namespace restride::bench {
namespace {

// Read as floats of any width these are ordinary numbers, since peers may change a NaN's bits.
void fill_randomly(std::uint8_t* data, std::size_t bytes) {
  std::mt19937_64 random(bytes);
  for (std::size_t i = 0; i + 8 <= bytes; i += 8) {
    const std::uint64_t word = (random() & 0xBFFF'BFFF'BFFF'BFFF) | 0x2000'2000'2000'2000;
    std::memcpy(data + i, &word, sizeof word);
  }
}

// Of the size that a model gives, so that few of them saturate.
void fill_with_activations(std::uint8_t* data, std::size_t bytes) {
  std::mt19937 random(static_cast<unsigned>(bytes));
  std::uniform_real_distribution<float> activation(-2.5F, 2.5F);
  std::generate_n(reinterpret_cast<float*>(data), bytes / sizeof(float),
                  [&] { return activation(random); });
}

}  // namespace

void fill_source(const Workload& workload, std::uint8_t* data, std::size_t bytes) {
  if (workload.converts() && workload.from.dtype() == dtype::f32)
    return fill_with_activations(data, bytes);
  fill_randomly(data, bytes);
}

}  // namespace restride::bench
