// What every entry point checks before it calls a back end. Plans and one-shot calls share it all.
#pragma once

#include "restride/detail/api/plan_state.hpp"
#include "restride/detail/cpu/cpu_backend.hpp"
#include "restride/detail/cpu/nests/nest_backend.hpp"
#include "restride/detail/lower/match.hpp"
#include "restride/detail/lower/nests/check.hpp"
#include "restride/detail/lower/overlap.hpp"
#include "restride/detail/lower/padding.hpp"
#include "restride/detail/tuning/key.hpp"
#include "restride/layout.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

inline Status check_layout(const Layout& layout, const char* side) {
  RESTRIDE_TRY(check_side(layout, side));
  if (layout.device().index() >= 0) return {};
  return fail(StatusCode::invalid_argument, "there is no {}; GPUs count from 0",
              {text_of(layout.device())});
}

inline Status check_layouts(const Layout& from, const Layout& to) {
  RESTRIDE_TRY(check_layout(from, "source"));
  return check_layout(to, "destination");
}

// For a destination whose source, and whose transform if it has one, are known to suit it.
inline Status apply_options(const Layout& to, const TransformSpec* spec, const Options& options,
                            Checked& checked) {
  RESTRIDE_TRY(check_distinct(geometry_of(to)));
  checked.settings.to = to.device();
  checked.settings.stores = options.stores;
  RESTRIDE_TRY((has_4_bits(to.dtype()) ? make_4_bit_fill : make_fill)(options.padding, spec,
                                                                      to.dtype(), checked.padding));
  return choose_tier(options.max_tier, checked.settings.tier);
}

inline void look_up_tuning(const Geometry& from, const Geometry& to, const Options& options,
                           bool converts, Settings& settings) {
  if (options.tuning == nullptr || settings.from != Device::cpu() || settings.to != Device::cpu())
    return;
  settings.measured = options.tuning->find(key_of(from, to, settings.tier, options, converts));
  settings.profile = options.tuning->profile();
}

// The last checks of a conversion that needs nests. `cpu` is the back end that takes it there.
RESTRIDE_COLD inline Status check_nests(const Layout& from, const Layout& to,
                                        const Options& options, const Backend& cpu,
                                        Checked& checked) {
  if (from.device() != to.device()) {
    return fail(StatusCode::unsupported,
                "4-bit elements and block scales are converted on one device, not from {} to {}; "
                "copy the bytes first",
                {text_of(from.device()), text_of(to.device())});
  }
  checked.settings.cpu = &cpu;
  if (options.tuning != nullptr) checked.settings.profile = options.tuning->profile();
  return check_nests_exist(
      {geometry_of(from), geometry_of(to), checked.padding, checked.recipe.get()});
}

inline Status check_move(const Layout& from, const Layout& to, const Options& options,
                         Checked& checked) {
  RESTRIDE_TRY(check_layouts(from, to));
  RESTRIDE_TRY(check_match(geometry_of(from), geometry_of(to)));
  RESTRIDE_TRY(apply_options(to, nullptr, options, checked));
  checked.settings.from = from.device();
  if (has_4_bits(to.dtype())) return check_nests(from, to, options, nest_moving_cpu, checked);
  checked.settings.cpu = &moving_cpu;
  look_up_tuning(geometry_of(from), geometry_of(to), options, false, checked.settings);
  return {};
}

RESTRIDE_COLD inline Status null_pointer(const char* side) {
  return fail(StatusCode::invalid_argument, "the {} pointer is null", {side});
}

RESTRIDE_INLINE Status check_pointers(const Conversion& conversion, ByteRange src_span,
                                      ByteRange dst_span, const Call& call) {
  if (dst_span.begin == dst_span.end) return {};
  if (call.src == nullptr || call.dst == nullptr)
    return null_pointer(call.src == nullptr ? "source" : "destination");
  if (conversion.recipe != nullptr && has_block_scales(conversion.recipe->spec))
    RESTRIDE_TRY(check_constants_apart(conversion.recipe->spec, call.dst, dst_span));
  return check_buffers(conversion.from, src_span, call.src, conversion.to, dst_span, call.dst,
                       conversion.padding.is_written);
}

inline Status run_once(const Layout& from, const Layout& to, const Checked& checked,
                       const Call& call) {
  const Conversion conversion{geometry_of(from), geometry_of(to), checked.padding,
                              checked.recipe.get()};
  RESTRIDE_TRY(
      check_pointers(conversion, byte_span_of(conversion.from), byte_span_of(conversion.to), call));
  return backend_for(checked.settings).run_once(conversion, checked.settings, call);
}

inline Status convert_once(const Layout& from, const Layout& to, const Options& options,
                           const Call& call) {
  Checked checked;
  RESTRIDE_TRY(check_move(from, to, options, checked));
  return run_once(from, to, checked, call);
}

// `plan.checked` has been filled in, with this result.
inline void finish_plan(const Status& checks, const Layout& from, const Layout& to,
                        PlanState& plan) {
  if (!checks.ok()) return void(plan.status = checks);
  plan.from = geometry_of(from);
  plan.to = geometry_of(to);
  plan.src_span = byte_span_of(plan.from);
  plan.dst_span = byte_span_of(plan.to);
  Settings& settings = plan.checked.settings;
  plan.backend = &backend_for(settings);
  plan.status = plan.backend->prepare(plan.conversion(), settings, plan.prepared);
  // A plan may outlive its Tuning.
  settings.measured = nullptr;
  settings.profile = nullptr;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
