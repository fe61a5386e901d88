// The table of this tier's resizing kernels.
#pragma once

#include "restride/detail/cpu/resize/kernels/plain.hpp"
#include "restride/detail/cpu/resize/kernels/vertical.hpp"
#include "restride/detail/cpu/resize/kernels/yuv.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {
namespace resizing {

#if RESTRIDE_TIER_IS(portable)

inline constexpr ResizeKernels kernels{
    {plain_kernels<passes::Pillow>, plain_kernels<passes::OpenCvLinear>,
     plain_kernels<passes::OpenCvCubic>},
    nullptr};

#else

#if RESTRIDE_HAS_BYTE_SHUFFLE
inline constexpr PassKernels linear_kernels{two_taps, two_rows, takes_two_taps};
#else
inline constexpr PassKernels linear_kernels{many_taps<passes::OpenCvLinear>, two_rows,
                                            fixed::lanes};
#endif

inline constexpr ResizeKernels kernels{
    {{many_taps<passes::Pillow>, many_rows<passes::Pillow>, fixed::lanes},
     linear_kernels,
     {many_taps<passes::OpenCvCubic>, many_rows<passes::OpenCvCubic>, fixed::lanes}},
    convert_yuv};

#endif

}  // namespace resizing
}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
