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
  // A part takes whole images where that comes out about even, and else a share of each.
  static void pack_part(const Batch& batch, const Settings& settings, const Call& call, Part part) {
    constexpr int64_t enough_images_each = 8;
    const bool whole_images =
        batch.count % part.count == 0 || batch.count >= enough_images_each * part.count;
    const Interval images = share_of(batch.count, whole_images ? part : whole_run);
    const DefaultFloatEnvironment environment;
    for (int64_t i = images.begin; i < images.begin + images.count; ++i) {
      lower(batch, i, [&](const BatchPiece& piece) {
        transforming_cpu.run_part_once(piece.conversion, settings,
                                       {piece.src, call.dst, nullptr, whole_run},
                                       whole_images ? whole_run : part);
        return true;
      });
    }
  }
};

inline constexpr CpuPacker cpu_packer;

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
