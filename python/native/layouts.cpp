// Layouts, for the package's Python to plan with.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "bindings.hpp"
#include "restride/dtype_info.hpp"
#include "restride/format_info.hpp"
#include "restride/plan.hpp"
#include "running.hpp"

namespace restride::python {
namespace {

using Integers = std::vector<int64_t>;

nb::dict extents_by_axis(const Layout& layout) {
  nb::dict extents;
  for (int i = 0; i < layout.rank(); ++i)
    extents[nb::cast(layout.axis_name(i))] = layout.extent(layout.axis_name(i));
  return extents;
}

auto dimensions_of(const Layout& layout, const std::string& format) {
  std::vector<std::tuple<char, int64_t, int64_t>> dimensions;
  for (const PhysicalAxis& each : physical_axes(layout, format))
    dimensions.emplace_back(each.axis, each.size, each.place);
  return dimensions;
}

}  // namespace

DType dtype_named(const std::string& name, int64_t bytes) {
  return dtype::named(name).value_or(dtype::opaque(bytes));
}

void bind_layouts(nb::module_& module) {
  nb::class_<DType>(module, "DType")
      .def(nb::new_(&dtype_named))
      .def_prop_ro("is_real", &dtype::is_real)
      .def_prop_ro("is_integer", &dtype::is_integer)
      .def_prop_ro("full_scale", &dtype::full_scale);
  nb::dict sizes;
  for (const DType type : dtype::all()) {
    if (dtype::bits(type) >= 8) sizes[dtype::name(type).c_str()] = type.bytes;
  }
  module.attr("dtype_sizes") = sizes;
  module.attr("max_rank") = max_rank;

  nb::class_<Layout>(module, "Layout")
      .def(nb::new_([](DType type, const std::string& format, const Integers& extents) {
        return checked(Layout(type, format, extents));
      }))
      .def_static("of_physical_shape",
                  [](DType type, const std::string& format, const Integers& shape) {
                    return checked(layout_of_physical_shape(type, format, shape));
                  })
      .def_prop_ro("extents", &extents_by_axis)
      .def_prop_ro("size_bytes", &Layout::size_bytes)
      .def("dimensions", &dimensions_of)
      .def("in_format", [](const Layout& layout,
                           const std::string& format) { return checked(layout.as(format)); })
      .def("on", [](const Layout& layout, int gpu) { return layout.on(device_of(gpu)); })
      .def("with_physical_strides",
           [](const Layout& layout, const std::string& format, const Integers& byte_strides) {
             return checked(with_physical_strides(layout, format, byte_strides));
           });

  module.def("check_permutation", [](const Integers& shape, const Integers& axes) {
    require(make_plan(1, shape, axes).status());
  });
}

}  // namespace restride::python
