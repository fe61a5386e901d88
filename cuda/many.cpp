#include "cuda/many.hpp"

#include "cuda/plan/nests.hpp"
#include "cuda/plan/strategies.hpp"
#include "restride/detail/lower/overlap.hpp"

namespace restride::detail::gpu {
namespace {

// Kernels are chosen by alignment, so the pairs of one launch must agree in theirs.
int64_t count_alike(const BufferLists& buffers, int64_t first) {
  const auto is_alike = [&](int64_t i) {
    const int64_t distances = distance_of(buffers.sources[first], buffers.sources[i]) |
                              distance_of(buffers.destinations[first], buffers.destinations[i]);
    return distances % chunk_bytes == 0;
  };
  int64_t count = 1;
  while (count < max_launch_buffers && first + count < buffers.count && is_alike(first + count))
    ++count;
  return count;
}

// `work` is that of the first pair.
bool launch_for_all(const PlacedWork& work, const BufferLists& alike, Sink<Launch> sink) {
  const auto from_first = [&](int64_t i) {
    return Offsets{distance_of(alike.sources[0], alike.sources[i]),
                   distance_of(alike.destinations[0], alike.destinations[i])};
  };
  Launch launch;
  launch.strategy = "rows";
  prepare_rows_of_lanes(work, 1, launch);
  const RowsJob first = std::get<RowsJob>(launch.job);
  if (!can_take_many(launch.elements) || launch.grid.blocks > INT32_MAX / alike.count) {
    for (int64_t i = 0; i < alike.count; ++i) {
      auto& job = std::get<RowsJob>(launch.job);
      job.src = moved(first.src, from_first(i).src_bytes);
      job.dst = moved(first.dst, from_first(i).dst_bytes);
      if (!sink(launch)) return false;
    }
    return true;
  }
  auto& job = launch.job.emplace<ManyRowsJob>();
  job.first = first;
  job.buffer_blocks = Divisor(launch.grid.blocks);
  for (int64_t i = 0; i < alike.count; ++i) job.from_first[i] = from_first(i);
  launch.grid.blocks *= static_cast<Index>(alike.count);
  return sink(launch);
}

}  // namespace

Status queue_many(const Conversion& conversion, const BufferLists& buffers, const Queue& queue) {
  for (int64_t first = 0; first < buffers.count;) {
    const BufferLists alike{buffers.sources + first, buffers.destinations + first,
                            count_alike(buffers, first)};
    first += alike.count;
    RESTRIDE_TRY(queue.launch_each([&](Sink<Launch> sink) {
      const auto launch_work = [&](const PlacedWork& work) {
        return launch_for_all(work, alike, sink);
      };
      const WorkPlacer placer(conversion, address_of(alike.sources[0]),
                              address_of(alike.destinations[0]), queue.choices(), launch_work);
      lower_with_nests(conversion, placer, [&](const Nest& nest) {
        for (int64_t i = 0; i < alike.count; ++i) {
          if (!launch_nest(conversion, nest, address_of(alike.sources[i]),
                           address_of(alike.destinations[i]), queue.choices(), sink))
            return false;
        }
        return true;
      });
    }));
  }
  return {};
}

}  // namespace restride::detail::gpu
