// A GPU as a back end.
#pragma once

#include "cuda/plan/placed_work.hpp"
#include "restride/detail/lower/backend.hpp"

namespace restride::detail::gpu {

// Device::cuda() points to one with the default choices. Tests and benchmarks make others.
class GpuBackend final : public DeviceBackend {
 public:
  constexpr explicit GpuBackend(const LaunchChoices& choices) : choices_(choices) {}

  // This must outlive whatever is made from the result.
  Device device(int index) const;

  Status prepare(const Conversion& conversion, const Settings& settings,
                 Prepared& prepared) const override;
  Status run(const Conversion& conversion, const Prepared& prepared,
             const Call& call) const override;
  Status run_once(const Conversion& conversion, const Settings& settings,
                  const Call& call) const override;
  Status run_many(const Conversion& conversion, const Prepared& prepared,
                  const BufferLists& buffers, const Executor* executor) const override;
  Status pack(const Batch& batch, const Settings& settings, const Call& call) const override;
  Status pack_frames(const FrameBatch& batch, const Settings& settings,
                     const Call& call) const override;
  const char* describe(const Conversion& conversion, const Prepared& prepared,
                       std::string* out) const override;

 private:
  LaunchChoices choices_;
};

// One that takes this strategy wherever it applies. `strategy` is among strategy_names.
const GpuBackend& backend_preferring(std::string_view strategy);

}  // namespace restride::detail::gpu
