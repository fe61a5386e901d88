// What the launches for images and for frames both need to know of their batch.
#pragma once

#include "cuda/kernels/tensor_axis.hpp"
#include "cuda/plan/host_table.hpp"
#include "restride/detail/lower/batch.hpp"

namespace restride::detail::gpu {

inline const Axis& axis_of(const Target& batch, char name) {
  return axis_or_constant(batch.to, name);
}

// Of the batch's first element, but for the slots along N, C, H and W.
inline int64_t origin_bytes_of(const Target& batch) {
  int64_t offset_bytes = batch.to.offset_bytes;
  for (const Axis& other : batch.to.axes) {
    if (std::string_view("NCHW").find(other.name) == std::string_view::npos)
      offset_bytes += slot_offset_bytes(other, other.first);
  }
  return offset_bytes;
}

// The bits that are set in any stride of these axes.
inline Address stride_bits(const Target& batch, std::string_view axes) {
  Address bits = 0;
  for (const char name : axes) {
    for (const Digit& digit : axis_of(batch, name).digits)
      bits |= static_cast<Address>(digit.stride_bytes);
  }
  return bits;
}

inline void set_axis(const Axis& axis, TensorAxis& result) {
  result.end = static_cast<Index>(axis.extent);
  result.first_slot = static_cast<Index>(axis.first);
  if (axis.digits.size() == 1 && axis.extent > 1) result.step_bytes = axis.digits[0].stride_bytes;
  for (const Digit& digit : axis.digits) result.slots.add({digit.size, 0, digit.stride_bytes});
}

// In both of these, `recipe` is in the tensor's order. `alpha` is for pictures that have none.
inline void set_channels(const Target& batch, const Recipe& recipe, TensorChannel* channels,
                         std::uint64_t& alpha) {
  const Axis& axis = axis_of(batch, 'C');
  for (int c = 0; c < axis.extent; ++c) {
    channels[c] = {slot_offset_bytes(axis, axis.first + c), border_element(batch, recipe, c)};
    if (is_alpha(batch, c)) alpha = constant_element(recipe, c);
  }
}

inline void fill_table(const Recipe& recipe, const Target& batch, HostTable& table) {
  Channels channels;
  channels.src_count = channels.group.count = axis_of(batch, 'C').extent;
  fill_table(recipe, channels, table);
}

}  // namespace restride::detail::gpu
