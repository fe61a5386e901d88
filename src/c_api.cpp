// restride.h, in terms of the C++ API.
#include <cstdio>
#include <memory>
#include <new>
#include <optional>

#include "restride/convert.hpp"
#include "restride/owning_plan.hpp"
#include "restride/restride.h"

// NOLINTNEXTLINE(readability-identifier-naming): C's name.
struct restride_plan {
  restride::OwningPlan plan;
};

namespace restride::detail {
namespace {

static_assert(RESTRIDE_MAX_RANK == max_rank && row_of(dtype::c128)->c_code == RESTRIDE_C128 &&
              row_of(dtype::f8e8m0fnu)->c_code == RESTRIDE_F8E8M0FNU);
static_assert(RESTRIDE_DEVICE_ERROR == static_cast<int>(StatusCode::device_error) &&
              RESTRIDE_OUT_OF_MEMORY == static_cast<int>(StatusCode::out_of_memory));
static_assert(RESTRIDE_STORES_STREAMING == static_cast<int>(Stores::streaming));
static_assert(RESTRIDE_CONSTANT_CHANNEL == Transform::constant_channel);

restride_code report(const Status& status, restride_error* error) {
  if (!status.ok() && error != nullptr)
    std::snprintf(error->message, sizeof error->message, "%s", status.message());
  return static_cast<restride_code>(status.code());
}

Status is_null(const char* what) {
  return fail(StatusCode::invalid_argument, "the {} is null", {what});
}

Status unknown(const char* what, int value) {
  return fail(StatusCode::invalid_argument, "there is no {} with the number {}", {what, value});
}

Status check_count(const char* what, int count, int most = max_rank) {
  if (count >= 0 && count <= most) return {};
  return fail(count < 0 ? StatusCode::invalid_argument : StatusCode::unsupported,
              "the {} is {}; it must be from 0 to {}", {what, count, most});
}

Status check_reserved(const void* reserved) {
  if (reserved == nullptr) return {};
  return fail(StatusCode::unsupported,
              "a reserved field is set, which only a later release can read");
}

// The format's own layout tells which axis is which.
Layout with_rules(const Layout& plain, Format format, const restride_layout& given) {
  bool has_rules = false;
  for (int i = 0; plain.ok() && i < given.rank; ++i) {
    const char axis = plain.axis_name(i);
    if (given.pad_multiples[i] != 0) format = format.pad(axis, given.pad_multiples[i]);
    if (given.pitches_bytes[i] != 0) format = format.pitch(axis, given.pitches_bytes[i]);
    has_rules = has_rules || given.pad_multiples[i] != 0 || given.pitches_bytes[i] != 0;
  }
  return has_rules ? plain.as(format) : plain;
}

Layout layout_of(const restride_layout* given) {
  if (given == nullptr || given->format == nullptr)
    return Layout(is_null(given == nullptr ? "layout" : "format"));
  if (const Status rank = check_count("rank", given->rank); !rank.ok()) return Layout(rank);
  if (given->reserved != nullptr) return Layout(check_reserved(given->reserved));
  const NamedDType* named =
      find_dtype([&](const NamedDType& row) { return row.c_code == given->dtype; });
  if (given->dtype >= 0 && named == nullptr) return Layout(unknown("dtype", given->dtype));
  const DType type = named != nullptr ? named->dtype : dtype::opaque(-int64_t{given->dtype});
  Device device = Device::cpu();
  if (given->device.backend != nullptr) {
    Access::state(device) = {Device::Kind::cuda, given->device.index,
                             static_cast<const DeviceBackend*>(given->device.backend)};
  } else if (given->device.index != 0) {
    return Layout(fail(StatusCode::invalid_argument,
                       "the device has only an index; use restride_cuda_device()"));
  }
  const Format format(given->format, given->block);
  const Layout dense =
      with_rules(Layout(type, format, IntList(given->extents, given->rank)), format, *given)
          .on(device);
  return given->has_byte_strides
             ? dense.with_byte_strides(IntList(given->byte_strides, given->rank))
             : dense;
}

Status read_options(const restride_options& given, const Layout& to, Options& options) {
  RESTRIDE_TRY(check_reserved(given.reserved));
  if (given.stores < 0 || given.stores > RESTRIDE_STORES_STREAMING)
    return unknown("kind of stores", given.stores);
  options.stores = static_cast<Stores>(given.stores);
  if (given.keeps_padding) options.padding = Padding::keep();
  if (given.padding_value == nullptr || !to.ok()) return {};
  if (given.keeps_padding)
    return fail(StatusCode::invalid_argument, "padding cannot both be kept and have a value");
  auto& padding = Access::state(options.padding);
  const int64_t bytes = to.dtype().bytes;
  if (!is_power_of_two(bytes) || to_size(bytes) > sizeof padding.bytes) {
    return fail(StatusCode::unsupported, "a padding value has 1, 2, 4, 8 or 16 bytes, not {}",
                {bytes});
  }
  padding.has_value = true;
  padding.dtype = to.dtype();
  std::memcpy(padding.bytes, given.padding_value, to_size(bytes));
  return {};
}

Status check_list(const char* what, const void* list, int64_t count) {
  if (count >= 0 && (count == 0) == (list == nullptr)) return {};
  return fail(StatusCode::invalid_argument, "the {} are {}, but their count is {}",
              {what, list == nullptr ? "null" : "given", count});
}

Status read_values(const char* what, const double* numbers, int64_t count, Values& values) {
  RESTRIDE_TRY(check_list(what, numbers, count));
  if (count != 0) values = Values(numbers, count);
  return {};
}

Status read_transform(const restride_transform& given, Transform& transform) {
  Values offsets = 0;
  Values scales = 1;
  RESTRIDE_TRY(read_values("offsets", given.offsets, given.offset_count, offsets));
  RESTRIDE_TRY(read_values("scales", given.scales, given.scale_count, scales));
  RESTRIDE_TRY(check_count("length of the channel map", given.channel_count));
  RESTRIDE_TRY(check_list("channels", given.channels, given.channel_count));
  RESTRIDE_TRY(check_reserved(given.reserved));
  const int kind = given.kind & ~RESTRIDE_NO_SATURATION;
  if (kind == RESTRIDE_CAST && (given.offsets != nullptr || given.scales != nullptr))
    return fail(StatusCode::invalid_argument,
                "a cast takes no constants; set the transform's kind");
  if ((kind == RESTRIDE_NORMALISE || kind == RESTRIDE_DENORMALISE) &&
      given.units != RESTRIDE_UNITS_ZERO_TO_ONE && given.units != RESTRIDE_UNITS_PIXELS) {
    return fail(StatusCode::invalid_argument,
                "a mean needs its units: RESTRIDE_UNITS_ZERO_TO_ONE or RESTRIDE_UNITS_PIXELS");
  }
  const Units units = given.units == RESTRIDE_UNITS_PIXELS ? Units::pixels : Units::zero_to_one;
  const char axis = given.axis != 0 ? given.axis : 'C';
  switch (kind) {
    case RESTRIDE_CAST: Access::state(transform).axis = upper_case(axis); break;
    case RESTRIDE_AFFINE: transform = Transform::affine(offsets, scales, axis); break;
    case RESTRIDE_NORMALISE: transform = Transform::normalise(offsets, scales, units, axis); break;
    case RESTRIDE_DENORMALISE:
      transform = Transform::denormalise(offsets, scales, units, axis);
      break;
    case RESTRIDE_QUANTISE: transform = Transform::quantise(scales, offsets, axis); break;
    case RESTRIDE_DEQUANTISE: transform = Transform::dequantise(scales, offsets, axis); break;
    default: return unknown("kind of transform", given.kind);
  }
  transform = transform.saturate(kind == given.kind);
  if (given.exact) transform = transform.exact();
  if (given.channel_count != 0)
    transform = transform.channels(IntList(given.channels, given.channel_count), given.constant);
  return {};
}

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
  if (bits * lanes % 8 != 0) return 0;
  const restride::DType type = restride::detail::dtype_of_dlpack(code, bits, lanes);
  const restride::detail::NamedDType* named = restride::detail::row_of(type);
  return named != nullptr ? named->c_code : RESTRIDE_OPAQUE(type.bytes);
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
  const restride::Stream executor =
      restride::Stream(stream->handle)
          .with_device_workspace(stream->device_workspace, stream->device_workspace_bytes)
          .with_host_workspace(stream->host_workspace, stream->host_workspace_bytes);
  return report(plan->plan.run(src, dst, executor), error);
}

size_t restride_plan_describe(const restride_plan* plan, char* text, size_t capacity) {
  const std::string whole = plan != nullptr ? plan->plan.describe() : "";
  if (text != nullptr && capacity != 0) text[whole.copy(text, capacity - 1)] = '\0';
  return whole.size();
}
