// From a work to the launch that does it soonest.
#pragma once

#include <optional>

#include "cuda/plan/estimate.hpp"

namespace restride::detail::gpu {

// Each fills in a launch of its kernel and returns the estimate, or nothing if it does not apply.
std::optional<double> prepare_tile(const PlacedWork& work, Launch& launch);
std::optional<double> prepare_narrow(const PlacedWork& work, Launch& launch);
std::optional<double> prepare_byte_tile(const PlacedWork& work, Launch& launch);
std::optional<double> prepare_scalar_tile(const PlacedWork& work, Launch& launch);
std::optional<double> prepare_rows(const PlacedWork& work, Launch& launch);

// The last, with so many elements to an access.
double prepare_rows_of_lanes(const PlacedWork& work, int64_t lanes, Launch& launch);

// Takes `preferred` if that is not null and fits. Otherwise it takes the first strategy whose
// estimate is near a copy's, or failing that the cheapest.
void choose(const PlacedWork& work, const char* preferred, Launch& launch);

// What a strategy is for, in a phrase.
const char* purpose_of(const char* strategy);

// For tests and benchmarks.
inline constexpr const char* strategy_names[] = {"tile", "narrow", "byte tile", "scalar tile",
                                                 "rows"};

}  // namespace restride::detail::gpu
