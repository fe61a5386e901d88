// Casts a work's loops in the parts of ragged.hpp's tile. There are only eight ways, so all are
// tried:
//
//     source runs    suits
//     one            a few interleaved channels to planes, or 7 x 7 planes to channels last
//     per slot       planes to a few interleaved channels
//     per x          a transpose with two long sides
//     per y          rows that stay rows: misaligned, mirrored, subsampled or converted
//
// Each goes with or without slots. With them, elements of 3 or 12 bytes are transposed too.
#pragma once

#include "cuda/estimate.hpp"
#include "cuda/kernels/plane.hpp"
#include "cuda/kernels/ragged.hpp"

namespace restride::detail::gpu {

class RaggedPlanner {
 public:
  enum class Runs { one, per_slot, per_x, per_y };

  RaggedPlanner(const Work& work, const Properties& gpu, bool with_slots, Runs runs)
      : work_(work), gpu_(gpu), runs_(runs), outer_(work.loops) {
    if (with_slots) {
      slot_ = outer_.remove(0);
      data_slots_ = work.data_count;
      source_slots_ = work.source_count(0);
    }
    take_x();
    take_y();
  }

  std::optional<Estimate> plan() {
    if (slot_.count == 1 && work_.has_padding()) return {};
    const bool maps_y = is_mapped() && !slot_.is_channel;
    if (maps_y && (runs_ == Runs::per_y || y_.loops.empty() || !y_.loops[0].is_channel)) return {};
    source_ys_ = maps_y ? work_.conversion->source_count : 0;

    const int64_t xs = count_of(x_.loops);
    const int64_t ys = count_of(y_.loops);
    const int64_t two_lines = 256 / clamp(magnitude(y_step()), 1, 256);
    tile_y_ = runs_ == Runs::one || maps_y ? ys : lesser(ys, runs_ == Runs::per_x ? two_lines : 1);
    tile_x_ = xs;
    while (tile_x_ > 1 && !fits(tile_x_, tile_y_)) tile_x_ = ceil_power_of_two(tile_x_) / 2;
    if (!fits(tile_x_, tile_y_)) return {};
    while (tile_y_ < ys && fits(tile_x_, lesser(2 * tile_y_, ys)))
      tile_y_ = lesser(2 * tile_y_, ys);

    // Each end of a run wastes about half a sector, and the destination's take several stores.
    const auto waste = [&](int64_t touched_bytes, int64_t element_bytes) {
      return static_cast<double>(touched_bytes) /
             static_cast<double>(slot_.count * tile_x_ * tile_y_ * element_bytes);
    };
    const Effort effort{
        waste(run_count(tile_x_, tile_y_) * (src_run_bytes(tile_x_, tile_y_) + sector_bytes),
              work_.src_bytes),
        waste(tile_y_ * (dst_run_bytes(tile_x_) + 3 * sector_bytes), work_.dst_bytes),
        work_.converts() ? 9.0 : 6.0, true};
    return estimate(work_, gpu_, effort,
                    divide_up(xs, tile_x_) * divide_up(ys, tile_y_) * count_of(outer_),
                    slot_.count * tile_x_, tile_y_);
  }

  // After plan() has succeeded.
  void write(RaggedJob& job) const {
    const auto axis = [&](Runs own, int64_t step_bytes, bool is_channel) {
      return RaggedJob::Axis{runs_ == own ? 1U : 0U, static_cast<std::int32_t>(step_bytes),
                             is_channel ? 1U : 0U};
    };
    job.src = work_.src;
    job.dst = work_.dst;
    job.readable_begin = work_.readable_begin;
    job.readable_end = work_.readable_end;
    job.slot_step_bytes = slot_.src_step_bytes;
    job.src_bytes = static_cast<Index>(work_.src_bytes);
    job.dst_bytes = static_cast<Index>(work_.dst_bytes);
    job.converts = work_.converts();
    job.slot_axis = axis(Runs::per_slot, slot_step(), slot_.is_channel);
    job.x_axis = axis(Runs::per_x, x_step(), !x_.loops.empty() && x_.loops[0].is_channel);
    job.y_axis = axis(Runs::per_y, y_step(), false);
    job.channel_axis = source_ys_ != 0 ? job.y_axis : job.slot_axis;
    job.slots = Divisor(slot_.count);
    job.data_slots = static_cast<Index>(data_slots_);
    job.source_slots = static_cast<Index>(source_slots_);
    job.source_ys = static_cast<Index>(source_ys_);
    job.tile_x = static_cast<Index>(tile_x_);
    job.tile_y = static_cast<Index>(tile_y_);
    job.padding = work_.padding;
    job.x = job.digits.add(x_.loops);
    job.y = job.digits.add(y_.loops);
    job.outer = job.digits.add(outer_);
    job.x_tiles = Divisor(divide_up(job.x.count, tile_x_));
    job.y_tiles = Divisor(divide_up(job.y.count, tile_y_));
    job.src_run_chunks = Divisor(covering_chunks(src_run_bytes(tile_x_, tile_y_)));
    job.dst_run_chunks = Divisor(covering_chunks(dst_run_bytes(tile_x_)));
    const int64_t pixel_step =
        runs_ == Runs::per_x ? job.src_run_chunks.value() * chunk_bytes : x_step();
    job.swizzle = Swizzle(pixel_step * (chunk_bytes / work_.dst_bytes), work_.src_bytes);
    if (work_.converts()) copy_conversion(*work_.conversion, job.conversion);
  }

 private:
  static int64_t covering_chunks(int64_t bytes) { return divide_up(bytes - 1, chunk_bytes) + 1; }

  // An axis along which the source has separate runs can span loops that only the destination
  // joins.
  void take_x() {
    if (outer_.empty() || outer_[0].dst_step_bytes != slot_.count * work_.dst_bytes) return;
    x_ = {{{outer_[0]}, 1}, outer_[0].count, 1};
    outer_.remove(0);
    while (runs_ == Runs::per_x && !x_.loops[0].is_channel && x_.run < max_source_runs &&
           extend(x_, outer_, &Loop::dst_step_bytes, slot_.count * work_.dst_bytes)) {
    }
  }

  void take_y() {
    if (runs_ == Runs::per_y) std::swap(y_.loops, outer_);
    if (runs_ == Runs::per_slot || outer_.empty()) return;
    int nearest = 0;
    for (int i = 1; i < outer_.size(); ++i) {
      if (magnitude(outer_[i].src_step_bytes) < magnitude(outer_[nearest].src_step_bytes))
        nearest = i;
    }
    y_ = {{{outer_[nearest]}, 1}, outer_[nearest].count, 1};
    outer_.remove(nearest);
    while (runs_ == Runs::per_x && !y_.loops[0].is_channel &&
           extend(y_, outer_, &Loop::src_step_bytes, y_.loops[0].src_step_bytes)) {
    }
  }

  bool is_mapped() const {
    if (work_.channel_loop() < 0) return false;
    const Conversion<double>& conversion = *work_.conversion;
    for (Index i = 0; i < conversion.channel_count; ++i) {
      if (conversion.channels[i].source != static_cast<std::int32_t>(i)) return true;
    }
    return false;
  }

  // The steps within a source run.
  int64_t slot_step() const {
    return runs_ == Runs::per_slot || source_slots_ == 1 ? 0 : slot_.src_step_bytes;
  }
  int64_t x_step() const {
    return runs_ == Runs::per_x || x_.loops.empty() ? 0 : x_.loops[0].src_step_bytes;
  }
  int64_t y_step() const {
    return runs_ == Runs::per_y || y_.loops.empty() ? 0 : y_.loops[0].src_step_bytes;
  }

  int64_t run_count(int64_t xs, int64_t ys) const {
    return runs_ == Runs::per_slot ? source_slots_
           : runs_ == Runs::per_x  ? xs
           : runs_ == Runs::per_y  ? ys
                                   : 1;
  }

  int64_t src_run_bytes(int64_t xs, int64_t ys) const {
    return work_.src_bytes + (source_slots_ - 1) * magnitude(slot_step()) +
           (xs - 1) * magnitude(x_step()) +
           ((source_ys_ != 0 ? source_ys_ : ys) - 1) * magnitude(y_step());
  }

  int64_t dst_run_bytes(int64_t xs) const { return slot_.count * xs * work_.dst_bytes; }

  bool fits(int64_t xs, int64_t ys) const {
    const int64_t runs = run_count(xs, ys);
    const int64_t bytes = slot_.count * xs * ys * greater(work_.src_bytes, work_.dst_bytes);
    return bytes <= tile_budget_bytes(work_, gpu_) && runs <= max_source_runs &&
           covering_chunks(src_run_bytes(xs, ys)) <= max_source_chunks / runs;
  }

  const Work& work_;
  const Properties& gpu_;
  Runs runs_;
  WorkLoops outer_;
  WorkLoop slot_{{1, 0, 0}, false};
  int64_t data_slots_ = 1;
  int64_t source_slots_ = 1;
  int64_t source_ys_ = 0;
  Plane::Side x_{};
  Plane::Side y_{};
  int64_t tile_x_ = 0;
  int64_t tile_y_ = 0;
};

inline std::optional<Estimate> prepare(const Work& work, const Properties& gpu, RaggedJob& job) {
  using Runs = RaggedPlanner::Runs;
  if (!work.is_stageable()) return {};
  std::optional<Estimate> best;
  std::optional<RaggedPlanner> chosen;
  for (const bool with_slots : {false, true}) {
    for (const Runs runs : {Runs::one, Runs::per_slot, Runs::per_x, Runs::per_y}) {
      RaggedPlanner planner(work, gpu, with_slots, runs);
      const std::optional<Estimate> found = planner.plan();
      if (!found || (best && best->cost <= found->cost)) continue;
      best = found;
      chosen.emplace(planner);
    }
  }
  if (chosen) chosen->write(job);
  return best;
}

}  // namespace restride::detail::gpu
