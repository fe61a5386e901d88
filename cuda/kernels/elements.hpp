// Elements: rows with a transform. It takes any dtypes, strides and alignment, one element to an
// access, and so is the fallback for transforms and the only kernel for those that need f64.
#pragma once

#include "cuda/chunk.hpp"
#include "cuda/estimate.hpp"

namespace restride::detail::gpu {

template <class Real>
struct ElementsJob {
  Address src;
  Address dst;
  int64_t channel_step_bytes;  // In the source.
  Index data_count;
  Chunk padding;
  Walk elements;
  Digits<> digits;
  Conversion<Real> conversion;
};

template <class Real>
struct ElementsKernel {
  static constexpr Index shared_bytes = 0;
  static constexpr Index together = elements_per_thread<Real>;

  RESTRIDE_DEVICE static void run(const ElementsJob<Real>& job) {
    const Index first = block_index() * block_threads * together;
    const auto src_bytes = static_cast<Index>(job.conversion.formula.from.bytes);
    const auto dst_bytes = static_cast<Index>(job.conversion.formula.to.bytes);
    for_each_thread([=, &job](Index thread) {
      Raw<Real> values[together] = {};
      Channel<Real> channels[together];
      Address targets[together];
      const auto index_of = [&](Index i) { return first + i * block_threads + thread; };
      unrolled<together>([&](Index i) {
        const Place place = job.digits.locate(job.elements, index_of(i));
        const bool is_data = index_of(i) < job.elements.count && place.innermost < job.data_count;
        targets[i] = moved(job.dst, place.dst_bytes);
        channels[i] = is_data ? job.conversion.channels[place.channel]
                              : Channel<Real>{0, 1, piece_of<sizeof(Real)>(job.padding, 0), -1};
        if (channels[i].source < 0) return;
        const int64_t detour =
            (channels[i].source - int64_t{place.channel}) * job.channel_step_bytes;
        values[i] = load_element<Raw<Real>>(moved(job.src, place.src_bytes + detour), src_bytes);
      });
      convert(job.conversion.formula, src_bytes, dst_bytes, values,
              [&](Index i) { return channels[i]; });
      unrolled<together>([&](Index i) {
        if (index_of(i) < job.elements.count) store_element(targets[i], dst_bytes, values[i]);
      });
    });
  }
};

template <class Real, class Visit>
void with_kernel(const ElementsJob<Real>& /*job*/, Visit visit) {
  visit(ElementsKernel<Real>());
}

template <class Real>
std::optional<Estimate> prepare(const Work& work, const Properties& gpu, ElementsJob<Real>& job) {
  if (!work.converts() || fits_in_f32(work.conversion->formula) != std::is_same_v<Real, float>)
    return {};
  job.src = work.src;
  job.dst = work.dst;
  job.channel_step_bytes =
      work.channel_loop() < 0 ? 0 : work.loops[work.channel_loop()].src_step_bytes;
  job.data_count = static_cast<Index>(work.data_count);
  job.padding = work.padding;
  job.elements = job.digits.add(work.loops);
  copy_conversion(*work.conversion, job.conversion);
  const int64_t per_block = block_threads * elements_per_thread<Real>;
  return estimate(work, gpu, effort_in_destination_order(work, 20),
                  divide_up(work.count(), per_block), per_block, 1);
}

}  // namespace restride::detail::gpu
