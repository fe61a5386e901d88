// What a conversion must meet to be lowered to nests, whether or not it has a transform.
#pragma once

#include "restride/detail/lower/nests/lower.hpp"
#include "restride/detail/lower/overlap.hpp"
#include "restride/detail/lower/padding.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Both halves of each byte get the padding value.
RESTRIDE_COLD inline Status make_4_bit_fill(const Padding& padding, const TransformSpec* spec,
                                            DType to, Fill& fill) {
  const auto& given = Access::state(padding);
  std::uint32_t bits = given.bytes[0];
  if (given.dtype != to) {
    RESTRIDE_TRY(make_fill(padding, spec, dtype::f32, fill));
    const auto value = read_element<float>(fill.bytes);
    if (!is_finite(value) ||
        !(to == dtype::f4e2m1fn ? value >= -6 && value <= 6 : holds(to, value)))
      return fail(StatusCode::mismatch, "{} cannot hold the padding value", {text_of(to)});
    bits = to == dtype::f4e2m1fn
               ? SmallFloats<ScalarLanes>::narrow<UnpackedFloat4>(
                     bit_cast<std::uint32_t>(value), overflow_pattern<UnpackedFloat4>(true))
               : static_cast<std::uint32_t>(static_cast<int>(value));
  }
  fill.is_written = given.is_written;
  repeat_element((bits & 0x0F) * 0x11, dtype::u8, fill);
  return {};
}

// Once this passes, lower_to_nests() stops only if a sink asks it to.
RESTRIDE_COLD inline Status check_nests_exist(const Conversion& conversion) {
  int blocks = 0;
  for (const Axis& axis : conversion.to.axes)
    blocks += axis.digits.size() + axis_or_constant(conversion.from, axis.name).digits.size() - 2;
  if (blocks > max_nest_blocks) {
    return fail(StatusCode::unsupported,
                "with 4-bit elements or block scales the two layouts may have {} blocks, not {}",
                {max_nest_blocks, blocks});
  }
  const auto accept = [](const auto& /*nest or work*/) { return true; };
  if (!has_4_bits(conversion.to.dtype) || lower_to_nests(conversion, accept, accept)) return {};
  return fail(
      StatusCode::unsupported,
      "a row of the {} destination would start in the middle of a byte: along its innermost "
      "axis, crops and all blocks must be even, and an odd extent needs Format::pad(axis, 2)",
      {text_of(conversion.to.dtype)});
}

RESTRIDE_COLD inline ByteRange byte_span_of(const ConstantTensor& tensor) {
  ByteRange span{tensor.offset, tensor.offset + tensor.dtype.bytes};
  for (int i = 0; i < tensor.rank; ++i)
    (tensor.strides[i] < 0 ? span.begin : span.end) += (tensor.extents[i] - 1) * tensor.strides[i];
  return in_whole_bytes(span, tensor.dtype);
}

// A destination must keep clear of the whole span of each tensor of constants.
RESTRIDE_COLD inline Status check_constants_apart(const TransformSpec& spec, const void* dst,
                                                  ByteRange dst_span) {
  for (const Operand constants : {of_factors, of_shifts}) {
    const ConstantTensor& tensor = tensor_of(spec, constants);
    if (tensor.is_set &&
        spans_meet(byte_span_of(tensor), dst_span, distance_of(tensor.data, dst))) {
      return fail(StatusCode::overlap, "the destination overlaps the {}; use another buffer",
                  {constants == of_factors ? "scales" : "zero points"});
    }
  }
  return {};
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
