#pragma once

#include "cuda/kernels/cast_table.hpp"
#include "restride/detail/element/recipe.hpp"

namespace restride::detail::gpu {

// How many channels one launch can have the constants of.
int64_t max_table_channels(const Recipe& recipe);

// For a group of no more channels than that. Their sources are counted from the group's first.
void fill_table(const Recipe& recipe, const Channels& channels, HostTable& table);

}  // namespace restride::detail::gpu
