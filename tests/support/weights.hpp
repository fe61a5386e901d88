// Random conversions of 4-bit elements and with block scales, and what each must give. The oracle
// goes element by element through the models' lists of offsets.
#pragma once

#include <optional>

#include "support/buffer.hpp"
#include "support/tensor_model.hpp"

namespace restride::test {

// A model of a 4-bit tensor is that of a u8 one, whose offsets then count halves of bytes.
struct StoredTensor {
  StoredTensor(TensorModel shape, DType type, Random& random);

  // The pointer for a view, if the bytes have been put at `copy`.
  template <class Byte>
  Byte* pointer(Byte* copy) const {
    return copy - first_byte;
  }

  TensorModel model;
  DType dtype;
  int64_t first_byte;
  Bytes bytes;  // Its whole span.
};

struct WeightCase {
  enum class Kind { move, cast, affine, dequantise, quantise };

  // The pointers are to copies of the bytes of `scales` and `zero_points`.
  Plan plan(Device device, Options options, const std::uint8_t* scale_bytes,
            const std::uint8_t* zero_point_bytes) const;

  // Whether each row of a 4-bit destination starts on a byte, by a rule so plain that the library
  // may accept more.
  bool must_be_accepted() const;

  // Empty if `result` is what the destination's bytes should have become.
  std::string fault_of(const Bytes& result) const;
  std::string description() const;

  Kind kind;
  StoredTensor src;
  StoredTensor dst;
  char axis;
  int64_t block;
  std::optional<StoredTensor> scales;
  std::optional<StoredTensor> zero_points;
  std::vector<float> factors;  // For whichever of those is missing.
  std::vector<float> shifts;
  bool is_exact;
  std::optional<int> padding;  // None if it is kept.
};

WeightCase random_weight_case(Random& random);

// A matrix with round sides and blocks of 32, as models have them, which the fastest kernels take.
// A move always transposes it.
WeightCase usual_weight_case(Random& random, WeightCase::Kind kind, DType from, DType to,
                             int64_t pitch = 0);

}  // namespace restride::test
