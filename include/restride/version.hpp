#pragma once

// CMake reads the project's version from here.
#define RESTRIDE_VERSION_MAJOR 0
#define RESTRIDE_VERSION_MINOR 1
#define RESTRIDE_VERSION_PATCH 0
