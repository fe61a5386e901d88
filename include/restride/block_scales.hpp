#pragma once

#include "restride/detail/element/block_constants.hpp"
#include "restride/format.hpp"

namespace restride {

template <class Void>
class BasicView;

/// The scales and zero points of a tensor that is quantised in blocks, as in ONNX's QuantizeLinear
/// with a block_size. They are for Transform::quantise() and Transform::dequantise().
///
///     BlockScales(view(scales, "KN", {k / 32, n}), 'K', 32).with_zero_point(8)
///
/// A view's axes are matched with the tensor's by name, and may have any plain strides. Along
/// `axis` it has an element for each block, and the last block may be short. Along any other it has
/// one for each index, or just one for them all.
///
/// The views' memory must be on the tensor's device. It is never copied, not even by an OwningPlan:
/// each run reads what is there at that time.
class BlockScales {
  // First, since clang cannot evaluate a member template that is defined after its use.
  template <class Void>
  RESTRIDE_PER_ISA static constexpr detail::ConstantTensor tensor_of(const BasicView<Void>& view) {
    const auto& layout = view.layout();
    detail::ConstantTensor tensor{true, nullptr, view.data(), layout.dtype(), layout.device()};
    if (!layout.ok()) {
      tensor.flaw = "has failed; its status() says why";
      return tensor;
    }
    auto geometry = detail::Access::state(layout).geometry;
    tensor.offset = geometry.offset_bytes;
    for (auto& axis : geometry.axes) {
      canonicalise(axis, tensor.offset);
      if (axis.digits.size() != 1) tensor.flaw = "is blocked; convert it to a plain format first";
      tensor.names[tensor.rank] = axis.name;
      tensor.extents[tensor.rank] = axis.extent;
      tensor.strides[tensor.rank++] = axis.digits[0].stride_bytes;
    }
    return tensor;
  }

 public:
  /// The scales are f32, f16, bf16, f8e4m3fn, f8e5m2, or f8e8m0fnu as in the MX formats. With a
  /// block of 1, this is a scale for each channel that can lie on a GPU.
  template <class Void>
  RESTRIDE_PER_ISA constexpr BlockScales(const BasicView<Void>& scales, char axis, int64_t block)
      : state_{detail::upper_case(axis), block, tensor_of(scales), {}, 0} {}

  /// The same zero point for every block. Without this or the next, it is 0.
  [[nodiscard]] RESTRIDE_PER_ISA constexpr BlockScales with_zero_point(double zero_point) const {
    BlockScales result = *this;
    result.state_.zero_points = {};
    result.state_.zero_point = zero_point;
    return result;
  }

  /// Integers of 4, 8 or 16 bits. To dequantise, they may also be floats.
  template <class Void>
  [[nodiscard]] RESTRIDE_PER_ISA constexpr BlockScales with_zero_points(
      const BasicView<Void>& zero_points) const {
    BlockScales result = with_zero_point(0);
    result.state_.zero_points = tensor_of(zero_points);
    return result;
  }

 private:
  friend struct detail::Access;
  detail::BlockConstants state_;
};

}  // namespace restride
