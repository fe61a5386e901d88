// The parts of restride._native, which python/restride/_native.pyi describes.
//
// The module is private to the package. It trusts the package's Python to give each plan the arrays
// that it was made for, and leaves to it whatever is done only once for a plan.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <string>
#include <vector>

#include "restride/transform.hpp"

namespace restride::python {

namespace nb = nanobind;

// A Transform with the long lists of constants that it refers to.
struct HeldTransform {
  Transform transform;
  std::vector<std::shared_ptr<const std::vector<double>>> constants;
};

// Any name that the library does not know stands for elements of that size, which are only moved.
DType dtype_named(const std::string& name, int64_t bytes);

void bind_arrays(nb::module_& module);
void bind_layouts(nb::module_& module);
void bind_transforms(nb::module_& module);
void bind_conversions(nb::module_& module);
void bind_images(nb::module_& module);
void bind_running(nb::module_& module);

}  // namespace restride::python
