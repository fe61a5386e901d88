// Views of Eigen's tensors, matrices, maps and blocks, in either storage order. Nothing is copied.
//
// `axes` names the indices in the order you would write them: tensor(n, c, h, w) is "NCHW" whether
// it is stored by rows or by columns.
#pragma once

#include <Eigen/Core>
#include <type_traits>

#include "restride/view.hpp"

namespace restride {

template <>
struct DTypeOf<Eigen::half> {
  static constexpr DType value = dtype::f16;
};

template <>
struct DTypeOf<Eigen::bfloat16> {
  static constexpr DType value = dtype::bf16;
};

namespace detail {

// Eigen 5 gives m(2, seq(1, 7, 3)) a data(), but its rowStride() and colStride() can be wrong.
template <class Matrix, class = void>
inline constexpr bool is_indexed_view = false;
template <class Matrix>
inline constexpr bool
    is_indexed_view<Matrix, std::void_t<decltype(std::declval<const Matrix&>().rowIncrement())>> =
        true;

template <class Matrix>
using NestedIn = std::decay_t<decltype(std::declval<const Matrix&>().nestedExpression())>;

template <class Matrix, class = void>
inline constexpr bool wraps_indexed_view = false;
template <class Matrix>
inline constexpr bool wraps_indexed_view<Matrix, std::void_t<NestedIn<Matrix>>> =
    is_indexed_view<NestedIn<Matrix>> || wraps_indexed_view<NestedIn<Matrix>>;

inline namespace RESTRIDE_ISA {

// From row to row, and from column to column.
template <class Matrix>
IntList strides_of_matrix(const Matrix& matrix) {
  static_assert(!wraps_indexed_view<Matrix>,
                "Eigen can get the strides of a block or transpose of an IndexedView wrong; view "
                "the IndexedView, and crop that");
  if constexpr (is_indexed_view<Matrix>) {
    return {matrix.rowIncrement() * matrix.nestedExpression().rowStride(),
            matrix.colIncrement() * matrix.nestedExpression().colStride()};
  } else {
    return {matrix.rowStride(), matrix.colStride()};
  }
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

inline namespace RESTRIDE_ISA {

/// Tensor, TensorFixedSize or TensorMap.
template <class Tensor, int Rank = static_cast<int>(std::decay_t<Tensor>::NumIndices),
          class Element = std::remove_pointer_t<decltype(std::declval<Tensor&>().data())>>
detail::ViewOf<Element> view(Tensor&& tensor, const Format& axes) {
  constexpr bool by_rows = static_cast<int>(std::decay_t<Tensor>::Layout) == Eigen::RowMajor;
  int64_t extents[Rank + 1] = {};
  int64_t strides[Rank + 1] = {};
  int64_t stride = 1;
  for (int i = 0; i < Rank; ++i) {
    const int axis = by_rows ? Rank - 1 - i : i;
    extents[axis] = static_cast<int64_t>(tensor.dimensions()[static_cast<unsigned>(axis)]);
    strides[axis] = stride;
    stride *= extents[axis];
  }
  return view(tensor.data(), axes, IntList(extents, Rank)).with_strides(IntList(strides, Rank));
}

/// Matrix, Array, Map, Ref, Block, Transpose or IndexedView: any expression with data(). `axes`
/// names the row index and then the column index; one letter will do for a vector.
template <class Matrix, class = decltype(std::declval<Matrix&>().rowStride()),
          class Element = std::remove_pointer_t<decltype(std::declval<Matrix&>().data())>>
detail::ViewOf<Element> view(Matrix&& matrix, const Format& axes) {
  const IntList strides = detail::strides_of_matrix(matrix);
  if (std::decay_t<Matrix>::IsVectorAtCompileTime && axes.text().size() == 1)
    return view(matrix.data(), axes, {matrix.size()})
        .with_strides({strides[matrix.rows() == 1 ? 1 : 0]});
  return view(matrix.data(), axes, {matrix.rows(), matrix.cols()}).with_strides(strides);
}

}  // namespace RESTRIDE_ISA
}  // namespace restride
