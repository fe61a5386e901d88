// A conversion between the CPU and a GPU: convert, copy, convert, with either conversion left out
// where it can be.
//
// The bus is some fifty times slower than the GPU's memory, so what crosses it, the wire, is like
// whichever side has fewer bytes. If that side has gaps or padding, the wire is a dense copy of it.
#pragma once

#include <optional>
#include <string>

#include "cuda/queue.hpp"

namespace restride::detail::gpu {

class Transfer {
 public:
  explicit Transfer(const PlanState& plan);

  Status status() const;
  int64_t device_workspace_bytes() const { return on_gpu() ? wire_bytes() : 0; }
  int64_t host_workspace_bytes() const { return on_cpu() ? wire_bytes() : 0; }

  const std::optional<Plan>& on_gpu() const { return uploads() ? after_ : before_; }
  const std::optional<Plan>& on_cpu() const { return uploads() ? before_ : after_; }

  Status run(const Queue& queue, const void* src, void* dst) const;

  // What crosses the bus, and why.
  void describe(std::string& out) const;

 private:
  bool uploads() const { return plan_.gpu.src < 0; }
  int64_t wire_bytes() const { return wire_span_.end - wire_span_.begin; }
  Plan step(const Geometry& from, const Geometry& to, int gpu, bool transforms) const;

  const PlanState& plan_;
  ByteRange wire_span_{};
  int64_t other_wire_bytes_ = 0;
  bool is_like_source_ = true;
  std::optional<Plan> before_;
  std::optional<Plan> after_;
};

}  // namespace restride::detail::gpu
