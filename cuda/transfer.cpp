#include "cuda/transfer.hpp"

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
bool is_one_copy(const Conversion& conversion) {
  const int64_t bytes = span_bytes(conversion.to);
  return conversion.recipe == nullptr && span_bytes(conversion.from) == bytes &&
         lower({conversion.from, conversion.to, untouched_padding, nullptr}, whole_run,
               [&](const Work& work) { return work.box.unit_bytes == bytes; });
}

}  // namespace

void Transfer::choose(const Conversion& conversion, const Spans& spans, bool uploads) {
  const Geometry& from = conversion.from;
  const Geometry& to = conversion.to;
  spans_ = spans;
  uploads_ = uploads;
  wire_span_ = spans.dst;
  has_first_leg_ = has_second_leg_ = false;
  if (element_count(to) == 0 || is_one_copy(conversion)) return;

  // A few gaps, such as a row pitch, cost less to send than to remove. They cannot be received.
  const Geometry packed_source = packed(from);
  const bool sends_as_is =
      span_bytes(from) <= packed_source.size_bytes + packed_source.size_bytes / 8;
  const bool arrives_as_is = span_bytes(to) == element_bytes(to);
  const Geometry& like_source = sends_as_is ? from : packed_source;
  const Geometry like_destination = arrives_as_is ? to : packed(to);

  // The same margin decides between the two, in favour of converting on the GPU.
  const int64_t source_bytes = span_bytes(like_source);
  const int64_t destination_bytes = span_bytes(like_destination);
  is_like_source_ = uploads ? source_bytes <= destination_bytes + destination_bytes / 8
                            : source_bytes < destination_bytes;
  other_wire_bytes_ = is_like_source_ ? destination_bytes : source_bytes;
  wire_ = is_like_source_ ? like_source : like_destination;
  wire_span_ = exact_span_of(wire_);
  has_first_leg_ = !is_like_source_ || !sends_as_is;
  has_second_leg_ = is_like_source_ || !arrives_as_is;
}

// If the wire is like the source, the first leg only packs and the second converts. Otherwise the
// first converts, and the second only spreads.
Leg Transfer::leg(Where where, const Conversion& conversion) const {
  const Geometry& from = conversion.from;
  if (comes_first(where)) {
    if (is_like_source_) return {without_repeats(from, wire_), wire_, &untouched_padding, nullptr};
    return {from, wire_, &untouched_padding, conversion.recipe};
  }
  if (is_like_source_)
    return {widened(wire_, from), conversion.to, &conversion.padding, conversion.recipe};
  return {wire_, conversion.to, &conversion.padding, nullptr};
}

Status Transfer::run(const Conversion& conversion, const Queue& queue, const Call& call,
                     const RunOnCpu& run_on_cpu) const {
  RESTRIDE_TRY(queue.check_device_workspace(workspace_bytes(Where::gpu)));
  RESTRIDE_TRY(queue.check_host_workspace(workspace_bytes(Where::cpu)));
  const StreamState& stream = queue.stream();
  void* near_workspace = uploads_ ? stream.on_host.data : stream.on_device.data;
  void* far_workspace = uploads_ ? stream.on_device.data : stream.on_host.data;
  const void* sent = has_first_leg_ ? near_workspace : advanced(call.src, spans_.src.begin);
  void* received = has_second_leg_ ? far_workspace : advanced(call.dst, spans_.dst.begin);
  if (has_first_leg_) RESTRIDE_TRY(check_apart(near_workspace, wire_bytes(), call.src, spans_.src));
  if (has_second_leg_) RESTRIDE_TRY(check_apart(far_workspace, wire_bytes(), call.dst, spans_.dst));

  // The CPU's turn comes once the stream has finished with the host workspace and the tensors.
  const auto run_leg = [&](Where where, const void* src, void* dst) {
    const Leg own = leg(where, conversion);
    if (where == Where::gpu) return queue.run(own.conversion(), src, dst);
    RESTRIDE_TRY(runtime::synchronise(stream.handle));
    const Backend& cpu = *run_on_cpu.settings.cpu;
    const Call on_cpu{src, dst, nullptr, whole_run};
    return run_on_cpu.prepared != nullptr
               ? cpu.run(own.conversion(), *run_on_cpu.prepared, on_cpu)
               : cpu.run_once(own.conversion(), run_on_cpu.settings, on_cpu);
  };
  if (has_first_leg_) {
    RESTRIDE_TRY(run_leg(uploads_ ? Where::cpu : Where::gpu, call.src,
                         advanced(near_workspace, -wire_span_.begin)));
  }
  RESTRIDE_TRY(runtime::copy({received, sent, wire_bytes(), 1, 0}, stream.handle));
  if (!has_second_leg_) return {};
  return run_leg(uploads_ ? Where::gpu : Where::cpu, advanced(far_workspace, -wire_span_.begin),
                 call.dst);
}

void Transfer::describe(std::string& out) const {
  const char* verb = uploads_ ? "uploads" : "downloads";
  if (!has_first_leg_ && !has_second_leg_)
    return add_line(out, "{} {} bytes, which need no converting", {verb, wire_bytes()});
  const char* side = is_like_source_ == uploads_ ? "GPU" : "CPU";
  const char* other = is_like_source_ == uploads_ ? "CPU" : "GPU";
  add_line(
      out,
      "{} {} bytes and converts on the {}: converting on the {} would take {} across the bus{}",
      {verb, wire_bytes(), side, other, other_wire_bytes_,
       other_wire_bytes_ <= wire_bytes() ? ", which is no real saving" : ""});
  if (has_first_leg_ && has_second_leg_)
    add_line(out, "the {} only {} the elements, to keep gaps off the bus",
             {other, is_like_source_ ? "packs" : "spreads"});
  add_line(out, "workspace {} bytes on the device, {} on the host",
           {workspace_bytes(Where::gpu), workspace_bytes(Where::cpu)});
}

}  // namespace restride::detail::gpu
