// Finds a tier's resizing kernels. They are apart from its others, so that a program which resizes
// nothing links none.
#pragma once

#include "restride/detail/cpu/resize/kernel_table.hpp"
#include "restride/tier.hpp"

#ifndef RESTRIDE_HAS_BUILT_TIERS
#include "restride/detail/cpu/resize/kernels/all.hpp"
#endif

namespace restride::detail {

#ifdef RESTRIDE_HAS_BUILT_TIERS

// Defined in src/tiers/choose_resizing.cpp, for a tier that is available.
const ResizeKernels& find_resizing(Tier tier);

#else

inline namespace RESTRIDE_ISA {

inline const ResizeKernels& find_resizing(Tier /*tier*/) { return resizing::kernels; }

}  // namespace RESTRIDE_ISA

#endif

}  // namespace restride::detail
