// Cast: one contiguous run whose elements are all converted alike. Nothing moves sideways, so this
// is cub::DeviceTransform's job, and only the function for one element is ours.
#pragma once

#include "cuda/estimate.hpp"

namespace restride::detail::gpu {

struct CastJob {
  Address src;
  Address dst;
  Index count;
  Conversion<float, 1> conversion;
};

template <Index FromBytes, Index ToBytes>
struct CastFunction {
  using From = Bits<FromBytes>;
  using To = Bits<ToBytes>;

  RESTRIDE_DEVICE To operator()(From element) const {
    Word value[1] = {element};
    convert(conversion.formula, FromBytes, ToBytes, value,
            [&](Index /*i*/) { return conversion.channels[0]; });
    return static_cast<To>(value[0]);
  }

  Conversion<float, 1> conversion;
};

template <class Visit>
void with_function(const CastJob& job, Visit visit) {
  with_bytes<4>(job.conversion.formula.from.bytes, [&](auto from) {
    with_bytes<4>(job.conversion.formula.to.bytes, [&](auto to) {
      visit(CastFunction<decltype(from)::value, to()>{job.conversion});
    });
  });
}

inline std::optional<Estimate> prepare(const Work& work, const Properties& gpu, CastJob& job) {
  const bool is_one_run = work.loops.size() == 1 &&
                          work.loops[0].src_step_bytes == work.src_bytes && !work.has_padding();
  if (!work.converts() || !work.is_stageable() || !is_one_run || work.channel_loop() >= 0)
    return {};
  // On some GPUs CUB reads whole chunks, and the first one might start before the source does.
  if (work.src % chunk_bytes != 0) return {};
  // Its tile size is settled by the first call in a process, which must not be a short one.
  if (work.count() < 8192) return {};
  job.src = work.src;
  job.dst = work.dst;
  job.count = static_cast<Index>(work.count());
  copy_conversion(*work.conversion, job.conversion);
  return estimate(work, gpu, {1, 1, 2, false}, 0, 0, 0);
}

}  // namespace restride::detail::gpu
