// Transforms, which the package's Python builds anew for each plan.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "array.hpp"
#include "bindings.hpp"
#include "restride/view.hpp"

namespace restride::python {
namespace {

// Constants come as the bytes of an array of doubles.
Values hold(const nb::bytes& doubles, HeldTransform& holder) {
  const auto list = std::make_shared<std::vector<double>>(doubles.size() / sizeof(double));
  if (!list->empty()) std::memcpy(list->data(), doubles.data(), list->size() * sizeof(double));
  holder.constants.push_back(list);
  return {list->data(), static_cast<int64_t>(list->size())};
}

HeldTransform make_transform(const std::string& kind, const nb::bytes& first_constants,
                             const nb::bytes& second_constants, Units units, char axis) {
  HeldTransform held{Transform::cast(), {}};
  const Values first = hold(first_constants, held);
  const Values second = hold(second_constants, held);
  if (kind == "affine") held.transform = Transform::affine(first, second, axis);
  if (kind == "normalise") held.transform = Transform::normalise(first, second, units, axis);
  if (kind == "denormalise") held.transform = Transform::denormalise(first, second, units, axis);
  if (kind == "quantise") held.transform = Transform::quantise(first, second, axis);
  if (kind == "dequantise") held.transform = Transform::dequantise(first, second, axis);
  return held;
}

// It refers to the arrays' memory, which the caller keeps borrowed.
HeldTransform by_blocks(const std::string& kind, char axis, int64_t block, double zero_point,
                        const std::vector<std::pair<const Array*, Layout>>& tensors) {
  const auto view_of = [&](std::size_t i) {
    return ConstView(tensors.at(i).first->data, tensors.at(i).second);
  };
  BlockScales blocks = BlockScales(view_of(0), axis, block).with_zero_point(zero_point);
  if (tensors.size() > 1) blocks = blocks.with_zero_points(view_of(1));
  return {kind == "quantise" ? Transform::quantise(blocks) : Transform::dequantise(blocks), {}};
}

HeldTransform chained(HeldTransform first, const HeldTransform& next) {
  first.transform = first.transform.then(next.transform);
  first.constants.insert(first.constants.end(), next.constants.begin(), next.constants.end());
  return first;
}

}  // namespace

void bind_transforms(nb::module_& module) {
  nb::enum_<Units>(module, "Units")
      .value("zero_to_one", Units::zero_to_one)
      .value("pixels", Units::pixels);
  nb::enum_<PixelFormat>(module, "PixelFormat")
      .value("grey", PixelFormat::grey)
      .value("rgb", PixelFormat::rgb)
      .value("bgr", PixelFormat::bgr)
      .value("rgba", PixelFormat::rgba)
      .value("bgra", PixelFormat::bgra)
      .value("argb", PixelFormat::argb);
  module.def("channel_count", [](PixelFormat format) { return channel_count(format); });

  using Held = HeldTransform;
  nb::class_<Held>(module, "Transform")
      .def(nb::new_(&make_transform))
      .def_static("by_blocks", &by_blocks)
      .def("then", &chained)
      .def("exact",
           [](const Held& held) {
             return Held{held.transform.exact(), held.constants};
           })
      .def("saturate",
           [](const Held& held, bool saturates) {
             return Held{held.transform.saturate(saturates), held.constants};
           })
      .def("map_channels",
           [](const Held& held, const std::vector<int64_t>& sources, double constant) {
             return Held{held.transform.channels(sources, constant), held.constants};
           })
      .def("convert_pixels", [](const Held& held, PixelFormat from, PixelFormat to) {
        return Held{held.transform.channels(from, to), held.constants};
      });
}

}  // namespace restride::python
