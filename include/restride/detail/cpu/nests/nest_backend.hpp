// The CPU's back end for 4-bit elements and block scales. Weights are large, and lowering them
// takes microseconds, so it keeps no steps and lowers on each run.
#pragma once

#include "restride/detail/base/text_output.hpp"
#include "restride/detail/cpu/nests/moving.hpp"
#include "restride/detail/lower/nests/lower.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class NestBackend final : public Backend {
 public:
  // It takes only the conversions that `run_nest` can do: those with a recipe, or those without.
  constexpr explicit NestBackend(void (*run_nest)(const NestRun&, const Nest&))
      : run_nest_(run_nest) {}

  RESTRIDE_COLD Status prepare(const Conversion& conversion, const Settings& settings,
                               Prepared& prepared) const override {
    start(conversion, settings, prepared.for_cpu.make<Kept>());
    prepared.max_parts = parts_worth(payload_bytes(conversion.to));
    return {};
  }

  RESTRIDE_COLD Status run(const Conversion& conversion, const Prepared& prepared,
                           const Call& call) const override {
    return run_kept(conversion, prepared.for_cpu.as<Kept>(), call);
  }

  RESTRIDE_COLD Status run_once(const Conversion& conversion, const Settings& settings,
                                const Call& call) const override {
    Kept kept;
    start(conversion, settings, kept);
    return run_kept(conversion, kept, call);
  }

  RESTRIDE_COLD const char* describe(const Conversion& conversion, const Prepared& prepared,
                                     std::string* out) const override {
    int64_t nests = 0;
    int64_t boxes = 0;
    lower_to_nests(
        conversion, [&](const Nest& /*nest*/) { return ++nests != 0; },
        [&](const Work& /*work*/) { return ++boxes != 0; });
    if (out != nullptr) {
      add_line(*out, "tier {}, worth up to {} threads, lowered on each run",
               {tier_name(prepared.for_cpu.as<Kept>().tier), prepared.max_parts});
      add_line(*out, "nests that go through L1 in tiles: {}; boxes of whole bytes: {}",
               {nests, boxes});
    }
    return nests != 0 ? "nest" : boxes != 0 ? "whole bytes" : "none";
  }

 private:
  struct Kept {
    StepMaker maker;
    Tier tier;
  };

  RESTRIDE_COLD static void start(const Conversion& conversion, const Settings& settings,
                                  Kept& kept) {
    const DType from = conversion.from.dtype;
    kept.maker.start(
        saturating_product(element_count(conversion.to), from.bytes) / units_per_byte(from),
        payload_bytes(conversion.to) / units_per_byte(conversion.to.dtype), settings, Reuse::once);
    kept.tier = settings.tier;
  }

  RESTRIDE_COLD Status run_kept(const Conversion& conversion, const Kept& kept,
                                const Call& call) const {
    return run_parts(call, parts_worth(payload_bytes(conversion.to)), [&](Part part) {
      run_part({conversion, kept.maker, kept.tier, call, part});
    });
  }

  // Each part takes its share of every nest and every box.
  RESTRIDE_COLD void run_part(const NestRun& run) const {
    const auto run_nest = [&](const Nest& nest) { return run_nest_(run, nest), true; };
    const auto run_work = [&](Work work) {
      work.portion = {run.part.index, run.part.index + 1, run.part.count};
      move_at_once(run.maker, work, run.conversion.padding, run.call);
      return true;
    };
    lower_to_nests(run.conversion, run_nest, run_work);
  }

  void (*run_nest_)(const NestRun&, const Nest&);
};

inline constexpr NestBackend nest_moving_cpu(move_nest);

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
