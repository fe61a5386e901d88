// The subcommands of restride-images. Each prints a summary, or throws one of cli/errors.hpp.
#pragma once

#include "settings.hpp"

namespace restride::images {

void pack_command(const Request& request);
void unpack_command(const Request& request);

}  // namespace restride::images
