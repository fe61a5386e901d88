// Single-file mode: the compiled library's short builds, with nothing to link.
//
// Define RESTRIDE_COMPILED for every file of your program, and give it one file with just this:
//
//     #include <restride/implementation.hpp>
//
// That file's compiler flags choose the one tier, as they do for the header-only library.
#pragma once

#ifdef RESTRIDE_ISA
#error "restride/implementation.hpp must come before restride's other headers"
#endif

#ifndef RESTRIDE_COMPILED
#define RESTRIDE_COMPILED
#endif
#define RESTRIDE_IMPLEMENTATION

#include "restride/detail/api/convert.hpp"
#include "restride/detail/api/convert_transform.hpp"
#include "restride/detail/api/cpu.hpp"
#include "restride/detail/api/frames.hpp"
#include "restride/detail/api/image.hpp"
#include "restride/detail/api/layout.hpp"
#include "restride/detail/api/pack_plan.hpp"
#include "restride/detail/api/permute.hpp"
#include "restride/detail/api/plan.hpp"
#include "restride/detail/api/plan_transform.hpp"
#include "restride/detail/api/rearrange.hpp"
#include "restride/detail/api/rearrange_transform.hpp"
#include "restride/detail/api/run_many.hpp"
#include "restride/detail/api/tuning.hpp"
