// The CPU as a back end.
#pragma once

#include "restride/detail/cpu/describe.hpp"
#include "restride/detail/cpu/stored_steps.hpp"
#include "restride/detail/cpu/threads.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class CpuBackend final : public Backend {
 public:
  // Without a stager, it takes only conversions that have no recipe.
  constexpr explicit CpuBackend(const Stager* stager) : stager_(stager) {}

  Status prepare(const Conversion& conversion, const Settings& settings,
                 Prepared& prepared) const override {
    auto& steps = prepared.for_cpu.make<StoredSteps>();
    steps.prepare(conversion, settings, stager_);
    prepared.max_parts = parts_worth(payload_bytes(conversion.to), steps.most_work_items());
    return {};
  }

  Status run(const Conversion& conversion, const Prepared& prepared,
             const Call& call) const override {
    const auto& steps = prepared.for_cpu.as<StoredSteps>();
    return run_parts(call, prepared.max_parts,
                     [&](Part part) RESTRIDE_INLINE_LAMBDA { steps.run(conversion, call, part); });
  }

  Status run_once(const Conversion& conversion, const Settings& settings,
                  const Call& call) const override {
    const int max_parts = call.executor != nullptr ? parts_worth(payload_bytes(conversion.to)) : 1;
    return run_parts(call, max_parts,
                     [&](Part part) { run_part_once(conversion, settings, call, part); });
  }

  const char* describe(const Conversion& conversion, const Prepared& prepared,
                       std::string* out) const override {
    const auto& steps = prepared.for_cpu.as<StoredSteps>();
    if (out != nullptr) {
      add_line(*out, "tier {}, {}, worth up to {} thread{}{}",
               {tier_name(steps.tier()), steps.is_measured() ? "measured" : "estimated",
                prepared.max_parts, prepared.max_parts == 1 ? "" : "s",
                steps.is_complete() ? "" : ", lowered on each run"});
    }
    return StepDescriber(conversion, steps.maker(), out).describe();
  }

  void run_part_once(const Conversion& conversion, const Settings& settings, const Call& call,
                     Part part) const {
    StepMaker maker;
    maker.start(conversion, settings, stager_, Reuse::once);
    run_at_once(maker, conversion, call, part);
  }

 private:
  const Stager* stager_;
};

inline constexpr CpuBackend moving_cpu(nullptr);

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
