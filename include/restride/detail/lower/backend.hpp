// What a device's library gives the core. The core checks the arguments first.
#pragma once

#include "restride/plan.hpp"

namespace restride {

template <class Void>
struct BasicImage;
struct Packing;

namespace detail {

struct Backend {
  // Finishes a plan whose layouts and options have been taken.
  Status (*plan)(PlanState& plan);
  Status (*run)(const PlanState& plan, const void* src, void* dst, const StreamState& stream);
  // Returns the main strategy, and describes the plan if `out` is given.
  const char* (*describe)(const PlanState& plan, std::string* out);
  // `batch` is a plan from the batch's layout to itself, for its geometry, device and padding.
  Status (*pack)(const BasicImage<const void>* images, const PlanState& batch, void* dst,
                 const Packing& packing, const StreamState& stream);
};

inline constexpr StreamState default_stream{};

inline namespace RESTRIDE_ISA {

inline const Backend* backend_of(const Device& device) { return Access::state(device).backend; }

inline Text text_of(const Device& device) {
  return device == Device::cpu() ? text("cpu") : text("cuda:{}", {device.index()});
}

inline const StreamState& stream_of(const Executor& executor) {
  const StreamState* given = Access::stream(executor);
  return given != nullptr ? *given : default_stream;
}

// Running on the CPU instead would crash on the GPU's pointers.
inline Status check_not_a_stream(const Executor& executor) {
  if (Access::stream(executor) == nullptr) return {};
  return fail(StatusCode::invalid_argument,
              "a stream was given, but both sides are on the CPU; mark a GPU's memory with "
              ".on(Device::cuda())");
}

}  // namespace RESTRIDE_ISA
}  // namespace detail
}  // namespace restride
