#pragma once

#include "restride/detail/base/compiler.h"

// CMake reads the project's version from these three lines.
#define RESTRIDE_VERSION_MAJOR 0
#define RESTRIDE_VERSION_MINOR 2
#define RESTRIDE_VERSION_PATCH 0

#define RESTRIDE_VERSION_STRING              \
  RESTRIDE_STRINGIFY(RESTRIDE_VERSION_MAJOR) \
  "." RESTRIDE_STRINGIFY(RESTRIDE_VERSION_MINOR) "." RESTRIDE_STRINGIFY(RESTRIDE_VERSION_PATCH)
