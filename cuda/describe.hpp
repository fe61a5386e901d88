#pragma once

#include <string>

#include "cuda/plan/placed_work.hpp"

namespace restride::detail::gpu {

// As Backend::describe(), for a conversion within one GPU.
const char* describe_launches(const Conversion& conversion, int gpu, const LaunchChoices& choices,
                              std::string* out);

}  // namespace restride::detail::gpu
