#include "cuda/transfer.hpp"

#include <algorithm>

#include "restride/detail/base/text_output.hpp"

namespace restride::detail::gpu {
namespace {

int64_t span_bytes(const Geometry& geometry) {
  const ByteRange span = exact_span_of(geometry);
  return span.end - span.begin;
}

int64_t element_bytes(const Geometry& geometry) {
  return element_count(geometry) * geometry.dtype.bytes;
}

// The same elements without gaps, blocks or padding, and with the axes in the same order in memory.
// An axis that repeats one element stays that way.
Geometry packed(const Geometry& geometry) {
  Geometry result = geometry;
  FixedVector<Axis*, max_rank> inner_first;
  for (Axis& axis : result.axes) {
    inner_first.insert_sorted(&axis, [](const Axis* a, const Axis* b) {
      return magnitude(a->digits[0].stride_bytes) < magnitude(b->digits[0].stride_bytes);
    });
  }
  result.offset_bytes = 0;
  result.size_bytes = geometry.dtype.bytes;
  for (Axis* axis : inner_first) {
    const bool repeats = axis->digits.size() == 1 && axis->digits[0].stride_bytes == 0;
    *axis = plain_axis(axis->name, repeats ? 1 : axis->extent, result.size_bytes);
    result.size_bytes *= axis->extent;
  }
  return result;
}

// `narrow` has extent 1 where `full` repeats.
Geometry widened(Geometry narrow, const Geometry& full) {
  for (int i = 0; i < full.axes.size(); ++i) {
    if (narrow.axes[i].extent != full.axes[i].extent)
      narrow.axes[i] = plain_axis(full.axes[i].name, full.axes[i].extent, 0);
  }
  return narrow;
}

Geometry without_repeats(Geometry full, const Geometry& narrow) {
  for (int i = 0; i < full.axes.size(); ++i) {
    if (narrow.axes[i].extent != full.axes[i].extent)
      full.axes[i] = plain_axis(full.axes[i].name, 1, 0);
  }
  return full;
}

// Whether the conversion is one memcpy of each side's whole span.
bool is_one_copy(const PlanState& plan) {
  const int64_t bytes = span_bytes(plan.to);
  return !plan.has_transform() && span_bytes(plan.from) == bytes &&
         lower(plan.from, plan.to, false, [&](const Box& box) { return box.unit_bytes == bytes; });
}

}  // namespace

Transfer::Transfer(const PlanState& plan) : plan_(plan), wire_span_(plan.dst_span) {
  if (plan.is_empty || is_one_copy(plan)) return;
  // A few gaps, such as a row pitch, cost less to send than to remove. They cannot be received.
  const Geometry packed_source = packed(plan.from);
  const bool sends_as_is =
      span_bytes(plan.from) <= packed_source.size_bytes + packed_source.size_bytes / 8;
  const bool arrives_as_is = span_bytes(plan.to) == element_bytes(plan.to);
  const Geometry& like_source = sends_as_is ? plan.from : packed_source;
  const Geometry like_destination = arrives_as_is ? plan.to : packed(plan.to);

  // The same margin decides between the two, in favour of converting on the GPU.
  const int64_t source_bytes = span_bytes(like_source);
  const int64_t destination_bytes = span_bytes(like_destination);
  is_like_source_ = uploads() ? source_bytes <= destination_bytes + destination_bytes / 8
                              : source_bytes < destination_bytes;
  other_wire_bytes_ = is_like_source_ ? destination_bytes : source_bytes;
  wire_span_ = exact_span_of(is_like_source_ ? like_source : like_destination);
  if (is_like_source_) {
    if (!sends_as_is)
      before_ = step(without_repeats(plan.from, packed_source), packed_source, plan.gpu.src, false);
    after_ = step(widened(like_source, plan.from), plan.to, plan.gpu.dst, true);
  } else {
    before_ = step(plan.from, like_destination, plan.gpu.src, true);
    if (!arrives_as_is) after_ = step(like_destination, plan.to, plan.gpu.dst, false);
  }
}

// A plan within one device, with the options of the whole.
Plan Transfer::step(const Geometry& from, const Geometry& to, int gpu, bool transforms) const {
  const auto layout_of = [&](const Geometry& geometry) {
    Layout layout = Layout().on(gpu < 0 ? Device::cpu() : Device::cuda(gpu));
    Access::state(layout).geometry = geometry;
    return layout;
  };
  Transform transform = Transform::cast();
  if (transforms && plan_.has_transform()) Access::state(transform) = plan_.transform.spec;
  Options options;
  options.max_tier = plan_.tier;
  auto& padding = Access::state(options.padding);
  padding = {plan_.fills_padding,
             to.dtype == plan_.to.dtype && to.dtype.bytes == plan_.fill_unit_bytes,
             to.dtype,
             {}};
  if (!padding.has_value) padding.dtype = dtype::u8;
  std::copy_n(plan_.fill, sizeof padding.bytes, padding.bytes);

  Plan result = make_plan(layout_of(from), layout_of(to), transform, options);
  Access::state(result).gpu.max_launch_elements = plan_.gpu.max_launch_elements;
  Access::state(result).gpu.preferred_strategy = plan_.gpu.preferred_strategy;
  return result;
}

Status Transfer::status() const {
  if (before_ && !before_->ok()) return before_->status();
  return after_ ? after_->status() : Status();
}

Status Transfer::run(const Queue& queue, const void* src, void* dst) const {
  RESTRIDE_TRY(queue.check_device_workspace(device_workspace_bytes()));
  RESTRIDE_TRY(queue.check_host_workspace(host_workspace_bytes()));
  const StreamState& stream = queue.stream();
  void* near_workspace = uploads() ? stream.on_host.data : stream.on_device.data;
  void* far_workspace = uploads() ? stream.on_device.data : stream.on_host.data;
  const void* sent = before_ ? near_workspace : advanced(src, plan_.src_span.begin);
  void* received = after_ ? far_workspace : advanced(dst, plan_.dst_span.begin);
  if (before_) RESTRIDE_TRY(check_apart(near_workspace, wire_bytes(), src, plan_.src_span));
  if (after_) RESTRIDE_TRY(check_apart(far_workspace, wire_bytes(), dst, plan_.dst_span));

  // The CPU's turn comes once the stream has finished with the host workspace and the tensors.
  const auto run_step = [&](const Plan& plan, const void* from, void* to) {
    if (Access::state(plan).backend != nullptr) return queue.run(Access::state(plan), from, to);
    RESTRIDE_TRY(runtime::synchronise(stream.handle));
    return plan.run(from, to);
  };
  if (before_) RESTRIDE_TRY(run_step(*before_, src, advanced(near_workspace, -wire_span_.begin)));
  RESTRIDE_TRY(runtime::copy({received, sent, wire_bytes(), 1, 0}, stream.handle));
  return after_ ? run_step(*after_, advanced(far_workspace, -wire_span_.begin), dst) : Status();
}

void Transfer::describe(std::string& out) const {
  const char* verb = uploads() ? "uploads" : "downloads";
  if (!before_ && !after_)
    return add_line(out, "{} {} bytes, which need no converting", {verb, wire_bytes()});
  const char* side = is_like_source_ == uploads() ? "GPU" : "CPU";
  const char* other = is_like_source_ == uploads() ? "CPU" : "GPU";
  add_line(
      out,
      "{} {} bytes and converts on the {}: converting on the {} would take {} across the bus{}",
      {verb, wire_bytes(), side, other, other_wire_bytes_,
       other_wire_bytes_ <= wire_bytes() ? ", which is no real saving" : ""});
  if (before_ && after_)
    add_line(out, "the {} only {} the elements, to keep gaps off the bus",
             {other, is_like_source_ ? "packs" : "spreads"});
  add_line(out, "workspace {} bytes on the device, {} on the host",
           {device_workspace_bytes(), host_workspace_bytes()});
}

}  // namespace restride::detail::gpu
