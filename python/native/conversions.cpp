// Plans, and running them on borrowed arrays.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "array.hpp"
#include "bindings.hpp"
#include "restride/owning_plan.hpp"
#include "restride/rearrange.hpp"
#include "running.hpp"

namespace restride::python {
namespace {

using namespace nb::literals;
using NamedSizes = std::vector<std::pair<std::string, int64_t>>;

AxisSizes axis_sizes_of(const NamedSizes& named) {
  AxisSizes sizes;
  for (const auto& [name, size] : named) sizes.push_back({name, size});
  return sizes;
}

OwningPlan plan_by_name(const Layout& from, const Layout& to, const HeldTransform* held,
                        double padding) {
  Options options;
  if (padding != 0) options.padding = Padding::value(padding);
  return checked(OwningPlan(held != nullptr ? make_plan(from, to, held->transform, options)
                                            : make_plan(from, to, options)));
}

OwningPlan plan_by_pattern(const Layout& from, const Layout& to, const HeldTransform* held,
                           const std::string& pattern, const NamedSizes& named) {
  const AxisSizes sizes = axis_sizes_of(named);
  return checked(OwningPlan(held != nullptr ? make_plan(from, to, pattern, sizes, held->transform)
                                            : make_plan(from, to, pattern, sizes)));
}

void run_plan(const OwningPlan& plan, const Array& source, const Array& result, int threads,
              std::uintptr_t stream) {
  run_on(source.gpu, threads, stream,
         [&](const Executor& executor) { return plan.run(source.data, result.data, executor); });
}

void run_many(const OwningPlan& plan,
              const std::vector<std::pair<const Array*, const Array*>>& pairs, int threads,
              std::uintptr_t stream) {
  std::vector<const void*> sources;
  std::vector<void*> destinations;
  for (const auto& [source, result] : pairs) {
    sources.push_back(source->data);
    destinations.push_back(result->data);
  }
  run_on(pairs.at(0).first->gpu, threads, stream, [&](const Executor& executor) {
    return plan.run_many(sources.data(), destinations.data(), static_cast<int64_t>(pairs.size()),
                         executor);
  });
}

// Runs a plan again on NumPy arrays like those of its last run. The Python that this spares takes
// as long as converting 100 KB, once a conversion has pushed the interpreter out of the cache.
class Shortcut {
 public:
  Shortcut(const OwningPlan& plan, nb::handle source, nb::handle result)
      : plan_(plan), source_(side_of(source)), result_(side_of(result)) {}

  // False, with nothing written, if either array differs.
  bool try_to_run(nb::handle source_object, nb::handle result_object, int threads) const {
    if (!has_dtype_of(source_, source_object) || !has_dtype_of(result_, result_object))
      return false;
    const Array source(Array::Buffer(), source_object);
    const Array result(Array::Buffer(), result_object);
    if (!(source.arrangement == source_.arrangement && result.arrangement == result_.arrangement &&
          result.is_writable))
      return false;
    // A small plan keeps the GIL: getting it back from another thread can take milliseconds.
    plan_.max_parts() == 1 ? require(plan_.run(source.data, result.data))
                           : run_plan(plan_, source, result, threads, 0);
    return true;
  }

 private:
  struct Side {
    nb::object dtype;
    Arrangement arrangement;
  };

  Side side_of(nb::handle array) const {
    return {array.attr(dtype_name_), Array(Array::Buffer(), array).arrangement};
  }

  bool has_dtype_of(const Side& side, nb::handle array) const {
    return nb::getattr(array, dtype_name_).is(side.dtype);
  }

  nb::object dtype_name_ = nb::steal(PyUnicode_InternFromString("dtype"));
  const OwningPlan& plan_;
  Side source_;
  Side result_;
};

}  // namespace

void bind_conversions(nb::module_& module) {
  module.def("rearranged",
             [](const Layout& from, const std::string& pattern, const NamedSizes& sizes) {
               return checked(rearranged(from, pattern, axis_sizes_of(sizes)));
             });

  nb::class_<OwningPlan>(module, "Plan")
      .def_static("by_name", &plan_by_name, "source"_a, "result"_a, "transform"_a.none(),
                  "padding"_a)
      .def_static("by_pattern", &plan_by_pattern, "source"_a, "result"_a, "transform"_a.none(),
                  "pattern"_a, "sizes"_a)
      .def_prop_ro("max_parts", [](const OwningPlan& plan) { return plan.max_parts(); })
      .def("describe", [](const OwningPlan& plan) { return plan.describe(); })
      .def("run", &run_plan)
      .def("run_many", &run_many);

  nb::class_<Shortcut>(module, "Shortcut")
      .def(nb::init<const OwningPlan&, nb::handle, nb::handle>(), nb::keep_alive<1, 2>())
      .def("try_to_run", &Shortcut::try_to_run);
}

}  // namespace restride::python
