// Checks a Transform that has block scales, or that reads or writes 4-bit elements.
#pragma once

#include "restride/detail/lower/backend.hpp"
#include "restride/detail/lower/check_transform.hpp"
#include "restride/detail/lower/nests/nest.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

// Nests compute in f32 alone.
RESTRIDE_COLD inline bool is_within_f32(DType type) {
  return has_4_bits(type) || (is_real(type) && way_of(type, dtype::f32, false, false) == Way::f32);
}

RESTRIDE_COLD inline Status check_constant_tensor(const TransformSpec& spec, Operand constants,
                                                  const Geometry& to, Device device) {
  const ConstantTensor& tensor = tensor_of(spec, constants);
  const char* name = constants == of_factors ? "scales" : "zero points";
  if (tensor.flaw != nullptr)
    return fail(StatusCode::invalid_argument, "the view of the {} {}", {name, tensor.flaw});
  if (tensor.device != device) {
    return fail(StatusCode::mismatch, "the {} are on {}, but the tensor is on {}",
                {name, text_of(tensor.device), text_of(device)});
  }
  for (int i = 0; i < tensor.rank; ++i) {
    const char axis = tensor.names[i];
    const int64_t extent = axis_or_constant(to, axis).extent;
    const int64_t block = axis == spec.blocks.axis ? spec.blocks.block : 1;
    // Along the blocks' axis, a lone element is more likely a wrong block size than meant for all.
    if (tensor.extents[i] == divide_up(extent, block) || (tensor.extents[i] == 1 && block == 1))
      continue;
    return fail(StatusCode::mismatch, "axis {}: the {} have {}, but {} in blocks of {} needs {}",
                {axis, name, tensor.extents[i], extent, block, divide_up(extent, block)});
  }
  if (tensor.data != nullptr || element_count(to) == 0) return {};
  return fail(StatusCode::invalid_argument, "the pointer to the {} is null", {name});
}

RESTRIDE_COLD inline Status check_block_scales(const TransformSpec& spec, const Geometry& to,
                                               Device device) {
  const BlockConstants& blocks = spec.blocks;
  if (blocks.block < 1 || blocks.block > max_bytes) {
    return fail(StatusCode::invalid_argument, "the scales' block is {}; it must be from 1 to {}",
                {blocks.block, max_bytes});
  }
  if (find_axis(to, blocks.axis) < 0) {
    return fail(StatusCode::mismatch, "the blocks are along axis {}, but the destination has {}",
                {blocks.axis, axis_names(to)});
  }
  RESTRIDE_TRY(check_constant_tensor(spec, of_factors, to, device));
  const auto is_small_float = [](DType type) {
    return is_within_f32(type) && number_of(type) == Number::floating;
  };
  if (!is_small_float(blocks.scales.dtype) && blocks.scales.dtype != dtype::f8e8m0fnu) {
    return fail(StatusCode::unsupported,
                "scales are f32, f16, bf16, f8e4m3fn, f8e5m2 or f8e8m0fnu, not {}",
                {text_of(blocks.scales.dtype)});
  }
  if (!blocks.zero_points.is_set) return {};

  RESTRIDE_TRY(check_constant_tensor(spec, of_shifts, to, device));
  const DType type = blocks.zero_points.dtype;
  if (spec.actions[0].kind == Action::Kind::dequantise
          ? is_within_f32(type)
          : is_integer(unpacked(type)) && type.bytes <= 2 && is_integer(unpacked(to.dtype)))
    return {};
  return fail(StatusCode::unsupported, "zero points of {} do not suit a destination of {}",
              {text_of(type), text_of(to.dtype)});
}

// Once this passes, the pair can be cut into nests.
RESTRIDE_COLD inline Status check_nested_transform(const TransformSpec& spec, const Geometry& from,
                                                   const Geometry& to, Device device,
                                                   Lifetime lifetime) {
  using Kind = Action::Kind;
  const Action& action = spec.actions[0];
  if (spec.flaw != nullptr) return fail(StatusCode::unsupported, spec.flaw);
  if (spec.action_count != 1 || spec.map.is_set || action.kind == Kind::normalise ||
      action.kind == Kind::denormalise) {
    return fail(StatusCode::unsupported,
                "4-bit elements and block scales take one cast, affine, quantise or dequantise, "
                "with no channel map");
  }
  const bool quantises = action.kind == Kind::quantise;
  if (!is_within_f32(from.dtype) || !is_within_f32(to.dtype) ||
      way_of(from.dtype, to.dtype, false, quantises) != Way::f32) {
    return fail(StatusCode::unsupported,
                "4-bit elements and block scales are computed in f32, which {} to {} cannot be",
                {text_of(from.dtype), text_of(to.dtype)});
  }
  RESTRIDE_TRY(check_axes(from, to));
  if (has_block_scales(spec)) RESTRIDE_TRY(check_block_scales(spec, to, device));

  const ListContext context{spec.axis, axis_or_constant(to, spec.axis).extent, lifetime};
  if (quantises && is_4_bit_integer(to.dtype)) {
    RESTRIDE_TRY(check_values(action.shift, "zero point", context,
                              "an integer that the destination can hold",
                              [&](double value) { return holds(to.dtype, value); }));
  }
  return check_action(action, from.dtype, unpacked(to.dtype), context);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
