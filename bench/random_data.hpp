#pragma once

#include "workload.hpp"

namespace restride::bench {

// Random numbers that suit a workload's source.
void fill_source(const Workload& workload, std::uint8_t* data, std::size_t bytes);

}  // namespace restride::bench
