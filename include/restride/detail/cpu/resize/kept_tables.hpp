// What a PackPlan keeps at the start of each thread's share of its workspace: the tables that the
// thread last built, and what they were built for.
#pragma once

#include <array>

#include "restride/detail/cpu/resize/resampler.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class KeptTables {
 public:
  // Null if they and the Resampler do not fit in `scratch`, which starts at the same address in
  // every call. Otherwise that is left with what the tables do not use.
  const FilterTables* find_or_build(const Sampling& sampling, const ResizeKernels& kernels,
                                    const Rectangle& area, Arena& scratch) {
    const Key key = key_of(sampling, area, passes_for(sampling, kernels).lanes);
    const bool is_kept = key == key_;
    const Footprint footprint = is_kept ? tables_.footprint : footprint_of(sampling, area);
    const int64_t table_bytes = TableBuilder::scratch_bytes(footprint);
    if (table_bytes + Resampler::scratch_bytes(sampling, footprint) > scratch.free_bytes())
      return nullptr;
    if (is_kept) {
      scratch.skip(table_bytes);
    } else {
      tables_ = TableBuilder(sampling, area, footprint).build(kernels, scratch);
      key_ = key;
    }
    return &tables_;
  }

 private:
  using Key = std::array<int64_t, 20>;

  // Without the compiled library, each file that runs a plan brings its own tier, and so its lanes.
  static Key key_of(const Sampling& sampling, const Rectangle& area, int lanes) {
    const SampledAxis& rows = sampling.rows;
    const SampledAxis& cols = sampling.cols;
    return {rows.begin,
            rows.length,
            rows.scaled_length,
            rows.start,
            rows.is_reversed ? 1 : 0,
            cols.begin,
            cols.length,
            cols.scaled_length,
            cols.start,
            cols.is_reversed ? 1 : 0,
            area.rows.begin,
            area.rows.count,
            area.cols.begin,
            area.cols.count,
            line_format_of(sampling.source).pixel_bytes,
            sampling.source.chroma_col_shift,
            static_cast<int64_t>(sampling.method.arithmetic),
            static_cast<int64_t>(sampling.method.filter),
            static_cast<int64_t>(sampling.method.border),
            lanes};
  }

  Key key_ = {};  // No real key is all zeros.
  FilterTables tables_ = {};
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
