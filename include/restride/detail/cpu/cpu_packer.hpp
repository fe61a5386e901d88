// pack() on the CPU. Only that entry point includes this.
#pragma once

#include "restride/detail/cpu/transforming_backend.hpp"
#include "restride/detail/lower/batch.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class CpuPacker final : public Packer {
 public:
  Status pack(const Batch& batch, const Settings& settings, const Call& call) const override {
    return run_parts(call, parts_worth(payload_bytes(batch.to)),
                     [&](Part part) { pack_part(batch, settings, call, part); });
  }

 private:
  static void pack_part(const Batch& batch, const Settings& settings, const Call& call, Part part) {
    const DefaultFloatEnvironment environment;
    for_each_image_of(part, batch.count, [&](int64_t index, Part share) {
      lower(batch, index, [&](const BatchPiece& piece) {
        transforming_cpu.run_part_once(piece.conversion, settings,
                                       {piece.src, call.dst, nullptr, whole_run}, share);
        return true;
      });
    });
  }
};

inline constexpr CpuPacker cpu_packer;

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
