// An earlier release as a contender, so that a change can be timed beside it in one process. Its
// shared library is reached through the C API, which never changes.
#include <dlfcn.h>
#include <restride/restride.h>

#include <memory>

#include "cli/errors.hpp"
#include "contenders.hpp"

namespace restride::bench {
namespace {

void* library = nullptr;

template <class Function>
Function* find_function(const char* name) {
  void* found = dlsym(library, name);
  if (found == nullptr) throw cli::Failure(std::string("the release's library has no ") + name);
  return reinterpret_cast<Function*>(found);
}

// `format` must outlive the result.
restride_layout c_layout_of(const Layout& layout, const std::string& format) {
  const Layout in_order = layout.as(format);
  restride_layout result{};
  result.dtype = detail::row_of(layout.dtype()).c_code;
  result.format = format.c_str();
  result.rank = in_order.rank();
  for (int i = 0; i < result.rank; ++i) result.extents[i] = in_order.extents()[i];
  return result;
}

Routes released_routes(const Job& job) {
  const Workload& workload = job.workload;
  const std::string from_format =
      workload.from_format.empty() ? workload.from.format() : workload.from_format;
  const std::string to_format =
      workload.to_format.empty() ? workload.to.format() : workload.to_format;
  // A restride_layout cannot mirror or repeat an axis of a format.
  if (from_format.empty() || to_format.empty() ||
      from_format.find_first_of("~*") != std::string::npos)
    return {};
  const restride_layout from = c_layout_of(workload.from, from_format);
  const restride_layout to = c_layout_of(workload.to, to_format);

  const std::vector<double> offsets(workload.offsets.begin(), workload.offsets.end());
  const std::vector<double> scales(workload.scales.begin(), workload.scales.end());
  const int32_t swapped[] = {2, 1, 0};
  restride_transform affine{};
  affine.kind = RESTRIDE_AFFINE;
  affine.offsets = offsets.data();
  affine.scales = scales.data();
  affine.offset_count = affine.scale_count = static_cast<int64_t>(scales.size());
  affine.channels = workload.swaps_channels ? swapped : nullptr;
  affine.channel_count = workload.swaps_channels ? 3 : 0;
  restride_options options{};
  options.transform = workload.converts() ? &affine : nullptr;

  restride_plan* made = nullptr;
  restride_error error{};
  if (find_function<decltype(restride_plan_create)>("restride_plan_create")(
          &from, &to, &options, &made, &error) != RESTRIDE_OK)
    throw cli::Failure("the release refuses " + workload.name + ": " + error.message);
  const std::shared_ptr<restride_plan> plan(
      made, find_function<decltype(restride_plan_destroy)>("restride_plan_destroy"));
  const int parts =
      std::min(job.threads,
               find_function<decltype(restride_plan_max_parts)>("restride_plan_max_parts")(made));
  return {
      [=, run_part = find_function<decltype(restride_plan_run_part)>("restride_plan_run_part")] {
        parallel_ranges(parts, parts, [&](int64_t part, int64_t /*end*/) {
          run_part(plan.get(), job.src, job.dst, static_cast<int32_t>(part), parts, nullptr);
        });
      }};
}

}  // namespace

Contender released_contender(const std::string& path) {
  library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw cli::Failure(dlerror());
  return {"released", find_function<decltype(restride_version)>("restride_version")(),
          released_routes};
}

}  // namespace restride::bench
