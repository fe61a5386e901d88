#include "bindings.hpp"
#include "restride/version.h"

// NOLINTNEXTLINE(readability-identifier-naming,performance-unnecessary-value-param): the macro's.
NB_MODULE(_native, module) {
  using namespace restride::python;
  // A daemon thread that outlives the interpreter keeps its arrays and plans, and that is no leak.
  nb::set_leak_warnings(false);
  module.attr("version") =
      nb::str("{}.{}.{}")
          .format(RESTRIDE_VERSION_MAJOR, RESTRIDE_VERSION_MINOR, RESTRIDE_VERSION_PATCH);
  bind_arrays(module);
  bind_layouts(module);
  bind_transforms(module);
  bind_conversions(module);
  bind_images(module);
  bind_running(module);
}
