// restride.h, in terms of the C++ API.
#include <memory>
#include <new>
#include <optional>

#include "c_arguments.hpp"
#include "restride/convert.hpp"
#include "restride/owning_plan.hpp"
#include "restride/restride.h"

// NOLINTNEXTLINE(readability-identifier-naming): C's name.
struct restride_plan {
  restride::OwningPlan plan;
};

namespace restride::detail {
namespace {

static_assert(RESTRIDE_MAX_RANK == max_rank && row_of(dtype::c128).c_code == RESTRIDE_C128 &&
              row_of(dtype::f8e8m0fnu).c_code == RESTRIDE_F8E8M0FNU &&
              row_of(dtype::f4e2m1fn).c_code == RESTRIDE_F4E2M1FN);
static_assert(RESTRIDE_DEVICE_ERROR == static_cast<int>(StatusCode::device_error) &&
              RESTRIDE_OUT_OF_MEMORY == static_cast<int>(StatusCode::out_of_memory));
static_assert(RESTRIDE_STORES_STREAMING == static_cast<int>(Stores::streaming));
static_assert(RESTRIDE_CONSTANT_CHANNEL == Transform::constant_channel);

struct Chain {
  const restride_transform* transforms;
  int count;
};

// A conversion's arguments as the C++ API takes them.
struct Request {
  Request(const restride_layout* source, const restride_layout* destination)
      : from(layout_of(source)), to(layout_of(destination)) {}

  Status read(Chain chain, const restride_options* given) {
    if (given != nullptr) RESTRIDE_TRY(read_options(*given, to, options));
    RESTRIDE_TRY(check_count("length of the chain", chain.count, max_actions));
    RESTRIDE_TRY(check_list("transforms", chain.transforms, chain.count));
    if (given != nullptr && given->transform != nullptr) {
      if (chain.count != 0)
        return fail(StatusCode::invalid_argument,
                    "with a chain, the options can have no transform");
      chain = {given->transform, 1};
    }
    for (int i = 0; i < chain.count; ++i) {
      Transform next = Transform::cast();
      RESTRIDE_TRY(read_transform(chain.transforms[i], next));
      transform = transform ? transform->then(next) : next;
    }
    return {};
  }

  Layout from;
  Layout to;
  Options options;
  std::optional<Transform> transform;
};

Status convert_once(const void* src, const restride_layout* from, void* dst,
                    const restride_layout* to, const restride_options* options) {
  Request request(from, to);
  RESTRIDE_TRY(request.read({}, options));
  const ConstView source(src, request.from);
  const View destination(dst, request.to);
  return request.transform ? convert(source, destination, *request.transform, request.options)
                           : convert(source, destination, request.options);
}

Status create_plan(const restride_layout* from, const restride_layout* to, Chain chain,
                   const restride_options* options, restride_plan** plan) {
  if (plan == nullptr) return is_null("place for the plan");
  *plan = nullptr;
  Request request(from, to);
  RESTRIDE_TRY(request.read(chain, options));
  const Plan borrowing = request.transform
                             ? Plan(request.from, request.to, *request.transform, request.options)
                             : Plan(request.from, request.to, request.options);
  std::unique_ptr<restride_plan> made(new (std::nothrow) restride_plan{OwningPlan(borrowing)});
  if (!made) return fail(StatusCode::out_of_memory, "no memory for the plan");
  RESTRIDE_TRY(made->plan.status());
  *plan = made.release();
  return {};
}

}  // namespace
}  // namespace restride::detail

using restride::detail::is_null;
using restride::detail::report;

const char* restride_version() { return RESTRIDE_VERSION_STRING; }

restride_dtype restride_dlpack_dtype(uint8_t code, uint8_t bits, uint16_t lanes) {
  const restride::DType type = restride::detail::dtype_of_dlpack(code, bits, lanes);
  if (restride::detail::has_name(type)) return restride::detail::row_of(type).c_code;
  return bits * lanes % 8 == 0 ? RESTRIDE_OPAQUE(type.bytes) : 0;
}

restride_code restride_size_bytes(const restride_layout* layout, int64_t* bytes,
                                  restride_error* error) {
  if (bytes == nullptr) return report(is_null("place for the size"), error);
  const restride::Layout checked = restride::detail::layout_of(layout);
  *bytes = checked.size_bytes();
  return report(checked.status(), error);
}

restride_code restride_convert(const void* src, const restride_layout* from, void* dst,
                               const restride_layout* to, const restride_options* options,
                               restride_error* error) {
  return report(restride::detail::convert_once(src, from, dst, to, options), error);
}

restride_code restride_permute(const void* src, void* dst, int64_t element_bytes, int32_t rank,
                               const int64_t* shape, const int64_t* axes, restride_error* error) {
  const restride::Status checked =
      restride::detail::check_count("rank", rank, restride::max_permuted_rank);
  if (!checked.ok()) return report(checked, error);
  if (rank != 0 && (shape == nullptr || axes == nullptr))
    return report(is_null(shape == nullptr ? "shape" : "list of axes"), error);
  return report(restride::permute(src, dst, element_bytes, restride::IntList(shape, rank),
                                  restride::IntList(axes, rank)),
                error);
}

restride_code restride_plan_create(const restride_layout* from, const restride_layout* to,
                                   const restride_options* options, restride_plan** plan,
                                   restride_error* error) {
  return report(restride::detail::create_plan(from, to, {}, options, plan), error);
}

restride_code restride_plan_create_chain(const restride_layout* from, const restride_layout* to,
                                         const restride_transform* transforms, int32_t count,
                                         const restride_options* options, restride_plan** plan,
                                         restride_error* error) {
  return report(restride::detail::create_plan(from, to, {transforms, count}, options, plan), error);
}

void restride_plan_destroy(restride_plan* plan) { delete plan; }

restride_code restride_plan_run(const restride_plan* plan, const void* src, void* dst,
                                restride_error* error) {
  return restride_plan_run_part(plan, src, dst, 0, 1, error);
}

int32_t restride_plan_max_parts(const restride_plan* plan) {
  return plan != nullptr ? plan->plan.max_parts() : 1;
}

restride_code restride_plan_run_part(const restride_plan* plan, const void* src, void* dst,
                                     int32_t part, int32_t parts, restride_error* error) {
  if (plan == nullptr) return report(is_null("plan"), error);
  return report(plan->plan.run_part(src, dst, part, parts), error);
}

restride_code restride_plan_run_many(const restride_plan* plan, const void* const* sources,
                                     void* const* destinations, int64_t count,
                                     const restride_stream* stream, restride_error* error) {
  if (plan == nullptr) return report(is_null("plan"), error);
  if (stream == nullptr) return report(plan->plan.run_many(sources, destinations, count), error);
  return report(
      plan->plan.run_many(sources, destinations, count, restride::detail::stream_of(*stream)),
      error);
}

int64_t restride_plan_device_workspace_bytes(const restride_plan* plan) {
  return plan != nullptr ? plan->plan.device_workspace_bytes() : 0;
}

int64_t restride_plan_host_workspace_bytes(const restride_plan* plan) {
  return plan != nullptr ? plan->plan.host_workspace_bytes() : 0;
}

restride_code restride_plan_run_on_stream(const restride_plan* plan, const void* src, void* dst,
                                          const restride_stream* stream, restride_error* error) {
  if (plan == nullptr || stream == nullptr)
    return report(is_null(plan == nullptr ? "plan" : "stream"), error);
  return report(plan->plan.run(src, dst, restride::detail::stream_of(*stream)), error);
}

size_t restride_plan_describe(const restride_plan* plan, char* text, size_t capacity) {
  const std::string whole = plan != nullptr ? plan->plan.describe() : "";
  if (text != nullptr && capacity != 0) text[whole.copy(text, capacity - 1)] = '\0';
  return whole.size();
}
