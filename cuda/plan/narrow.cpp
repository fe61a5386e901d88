// Prepares kernels/narrow.hpp.
#include "cuda/plan/strategies.hpp"
#include "cuda/plan/strips.hpp"

namespace restride::detail::gpu {
namespace {

// Which of a work's loops is the channels. The first of the others is a row of pixels.
struct Interleaving {
  bool is_in_destination;
  int channels;  // -1 where the source has only gaps between the elements of one plane.
  int64_t pixel_bytes;
};

std::optional<Interleaving> find_interleaving(const PlacedWork& work) {
  const WorkLoops& loops = work.loops;
  const int64_t slots_bytes = loops[0].count * work.dst_bytes;
  if (loops.size() > 1 && loops[1].dst_step_bytes == slots_bytes &&
      loops[1].src_step_bytes == work.src_bytes && loops[0].count <= max_narrow_channels &&
      loops[0].count <= loops[1].count && work.channel_loop() <= 0) {
    return Interleaving{true, 0, slots_bytes};
  }
  int channels = work.channel_loop();
  for (int i = 1; i < loops.size() && channels < 0; ++i) {
    if (loops[i].src_step_bytes == work.src_bytes) channels = i;
  }
  const int64_t sources = channels < 0 ? 1 : work.source_count(channels);
  if (channels == 0 || work.has_padding() || loops[0].src_step_bytes <= work.src_bytes ||
      loops[0].src_step_bytes < sources * work.src_bytes ||
      loops[0].src_step_bytes > max_narrow_channels * work.src_bytes) {
    return {};
  }
  if (sources > 1 && loops[channels].src_step_bytes != work.src_bytes) return {};
  return Interleaving{false, channels, loops[0].src_step_bytes};
}

// An interleaved source is read with its gaps, and the last pixel's may lie past the buffer's end.
bool can_read_whole_pixels(const PlacedWork& work, const WorkLoops& groups) {
  int64_t end_bytes = groups[0].src_step_bytes;
  for (const WorkLoop& loop : groups)
    end_bytes += greater((loop.count - 1) * loop.src_step_bytes, 0);
  return moved(work.src, end_bytes) <= work.readable_end;
}

}  // namespace

std::optional<double> prepare_narrow(const PlacedWork& work, Launch& launch) {
  const std::optional<Interleaving> found = find_interleaving(work);
  if (!found || !work.is_stageable()) return {};
  const bool interleaves = found->is_in_destination;
  const auto slot_bytes = static_cast<Index>(interleaves ? work.dst_bytes : work.src_bytes);
  const int64_t slots = found->pixel_bytes / slot_bytes;
  const int64_t lanes = pixels_in_group(slot_bytes);

  WorkLoops groups = work.loops;
  const WorkLoop channels =
      found->channels < 0 ? WorkLoop{{1, 0, 0}, false} : groups.remove(found->channels);
  const int64_t sources = found->channels < 0 ? 1 : work.source_count(found->channels);
  const int64_t plane_step_bytes = !interleaves  ? channels.dst_step_bytes
                                   : sources > 1 ? channels.src_step_bytes
                                                 : 0;
  if (channels.count > max_narrow_channels || groups[0].count % lanes != 0 ||
      found->pixel_bytes % slot_bytes != 0 ||
      plane_step_bytes % (lanes * (interleaves ? work.src_bytes : work.dst_bytes)) != 0) {
    return {};
  }
  groups[0] = {
      {groups[0].count / lanes, groups[0].src_step_bytes * lanes, groups[0].dst_step_bytes * lanes},
      false};
  if (!is_aligned(work.src, groups, &Loop::src_step_bytes, lanes * work.src_bytes) ||
      !is_aligned(work.dst, groups, &Loop::dst_step_bytes, lanes * work.dst_bytes) ||
      (!interleaves && !can_read_whole_pixels(work, groups))) {
    return {};
  }

  NarrowJob& job = launch.job.emplace<NarrowJob>();
  const int64_t warps_per_row = greater(slots, channels.count);
  const int64_t block_groups =
      warp_threads * greater(block_threads / warp_threads / warps_per_row, 1);
  const int64_t steps = narrow_steps(slot_bytes);
  plan_strips(groups, false, steps, job.walk);
  job.src = work.src;
  job.dst = work.dst;
  job.padding = work.padding;
  job.plane_step_bytes = plane_step_bytes;
  job.interleaves = interleaves;
  job.is_per_channel = channels.is_channel;
  job.slots = Divisor(slots);
  job.planes = static_cast<Index>(channels.count);
  job.data_planes = static_cast<Index>(interleaves ? work.data_count : channels.count);
  job.groups = Divisor(block_groups);
  job.swizzle_mask = static_cast<Index>(gcd(slots, max_narrow_channels) - 1);

  launch.elements = work.elements();
  launch.grid = {static_cast<Index>(divide_up(job.walk.threads.count(), block_groups)),
                 static_cast<Index>(block_groups * warps_per_row),
                 static_cast<Index>(block_groups * slots * narrow_line_bytes(slot_bytes))};
  const Request planar = interleaves
                             ? request_of(groups, &Loop::src_step_bytes, lanes * work.src_bytes)
                             : request_of(groups, &Loop::dst_step_bytes, lanes * work.dst_bytes);
  return estimate(work, launch.grid,
                  {170 + steps * (5 + lanes * (2 + conversion_instructions(work))),
                   steps * (2 + lanes + planar.lines())});
}

}  // namespace restride::detail::gpu
