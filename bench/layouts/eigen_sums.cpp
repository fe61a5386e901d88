// The sum of each channel, as batch normalisation needs it, written as an Eigen user would for each
// layout. All are the same thing at different widths: blocks of (pixels x channels in a block).
#include "layouts/consumers.hpp"

#ifdef RESTRIDE_BENCH_EIGEN

#include <Eigen/Core>

namespace restride::bench {
namespace {

template <class T>
Route sums_route(const ConstView& tensor, void* result, int64_t block) {
  using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  const Layout& layout = tensor.layout();
  const int64_t images = layout.extent('N');
  const int64_t pixels = layout.extent('H') * layout.extent('W');
  const int64_t slots = (layout.extent('C') + block - 1) / block * block;
  return [=, data = static_cast<const T*>(tensor.data()), ones = Vector(Vector::Ones(pixels))] {
    Eigen::Map<Vector> sums(static_cast<T*>(result), slots);
    sums.setZero();
    for (int64_t first = 0; first < images * slots; first += block) {
      if (block == 1) {
        sums[first % slots] += Eigen::Map<const Vector>(data + first * pixels, pixels).sum();
      } else {
        // A product with ones is vectorised across the channels, which rowwise() is not.
        sums.segment(first % slots, block).noalias() +=
            Eigen::Map<const Matrix>(data + first * pixels, block, pixels) * ones;
      }
    }
  };
}

// 0 for a layout of another kind.
int64_t channels_in_a_block(const Layout& layout) {
  const auto is = [&](const std::string& format) {
    return layout.matches(format) && layout.as(format).size_bytes() == layout.size_bytes();
  };
  if (is("NCHW")) return 1;
  if (is("NHWC")) return layout.extent('C');
  for (int64_t block = 2; block <= 64; ++block) {
    if (is("NCHW" + std::to_string(block) + "c")) return block;
  }
  return 0;
}

}  // namespace

Prepared prepare_channel_sums(const ConstView& tensor, void* result, int /*threads*/) {
  const int64_t block = channels_in_a_block(tensor.layout());
  const DType type = tensor.layout().dtype();
  if (block == 0 || (type != dtype::f32 && type != dtype::f64))
    return {{}, "only for f32 and f64 in NCHW, NHWC and NCHW<n>c"};
  return {type == dtype::f32 ? sums_route<float>(tensor, result, block)
                             : sums_route<double>(tensor, result, block),
          Eigen::SimdInstructionSetsInUse()};
}

}  // namespace restride::bench

#else

restride::bench::Prepared restride::bench::prepare_channel_sums(const ConstView& /*tensor*/,
                                                                void* /*result*/, int /*threads*/) {
  return {{}, "built without Eigen"};
}

#endif
