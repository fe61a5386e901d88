// Prepares kernels/scalar_tile.hpp.
#include "cuda/plan/strategies.hpp"

namespace restride::detail::gpu {
namespace {

using ChannelAxis = ScalarTileJob::ChannelAxis;

// With more slots than this a cell is a run in its own right, which the rows kernel moves well.
constexpr int64_t max_slots = 16;
// The side of a tile along which a quarter of the block's threads lie.
constexpr int64_t usual_side = block_threads / 4;

// The parts that a work's loops play.
struct Roles {
  WorkLoop slots{{1, 0, 0}, false};
  WorkLoop rows;
  WorkLoop cols;
  WorkLoops outer;
  int64_t data_slots = 1;
  int64_t data_rows;
};

std::optional<Roles> find_roles(const PlacedWork& work) {
  Roles roles;
  roles.outer = work.loops;
  const bool has_slots = work.loops[0].src_step_bytes == work.src_bytes || work.loops[0].count == 1;
  if (has_slots) {
    roles.slots = roles.outer.remove(0);
    roles.data_slots = work.data_count;
  }
  if (roles.outer.size() < 2 || roles.slots.count > max_slots) return {};
  roles.rows = roles.outer.remove(0);
  roles.data_rows = has_slots ? roles.rows.count : work.data_count;
  const WorkLoop* nearest =
      std::min_element(roles.outer.begin(), roles.outer.end(), [](const Loop& a, const Loop& b) {
        return magnitude(a.src_step_bytes) < magnitude(b.src_step_bytes);
      });
  roles.cols = roles.outer.remove(static_cast<int>(nearest - roles.outer.begin()));
  if (magnitude(roles.cols.src_step_bytes) >= magnitude(roles.rows.src_step_bytes)) return {};
  return roles;
}

// The extents of a tile along the matrix's shorter and longer sides. In each phase the threads,
// which have room for `cells` at once, must cover it in so many steps.
std::pair<int64_t, int64_t> shape_of(int64_t shorter, int64_t longer, int64_t cells,
                                     int64_t steps) {
  int64_t side = lesser(usual_side, cells / 2);
  while (side * side > 2 * cells * steps) side /= 2;
  // A side of only a few tiles is shared out evenly, or its last tile might be nearly empty.
  const int64_t parts = divide_up(shorter, side);
  const int64_t first = parts <= 3 ? divide_up(shorter, parts) : side;
  const int64_t second = lesser(steps * (cells / first), cells / divide_up(first, steps));
  // Whole warps keep the requests as well aligned as the tensor is.
  const int64_t rounded = cells == block_threads && second > warp_threads
                              ? second / warp_threads * warp_threads
                              : second;
  return {first, lesser(rounded, longer)};
}

// The words from one row to the next in shared memory. The threads of a column lie that far apart,
// and get different banks.
int64_t shared_pitch(int64_t cols, int64_t slots) {
  return slots == 1 ? cols | 1 : round_up(cols * slots, warp_threads) + slots;
}

// A conversion in one pass, between types that f32 cannot hold.
bool is_wide_cast(const PlacedWork& work) {
  return work.converts() && !work.table->fits_in_f32() && !work.table->is_chain() &&
         work.data_count != 0 && work.table->source_count != 0;
}

}  // namespace

std::optional<double> prepare_scalar_tile(const PlacedWork& work, Launch& launch) {
  const std::optional<Roles> roles = find_roles(work);
  const bool is_wide = is_wide_cast(work);
  if (!roles || !(is_wide || work.is_stageable()) || work.maps_channels()) return {};
  launch.elements = work.elements();
  const int64_t slots = roles->slots.count;
  const int64_t cells = block_threads / slots;
  const int64_t steps = launch.elements.steps();
  auto [rows, cols] = shape_of(lesser(roles->rows.count, roles->cols.count),
                               greater(roles->rows.count, roles->cols.count), cells, steps);
  if (roles->rows.count > roles->cols.count) std::swap(rows, cols);
  const int64_t value_bytes = is_wide ? 8 : greater(work.src_bytes, 4);
  const int64_t pitch_bytes = shared_pitch(cols, slots) * value_bytes;

  ScalarTileJob& job = launch.job.emplace<ScalarTileJob>();
  const auto axis_of = [&](const Loop& loop, int64_t length, int64_t other_length,
                           int64_t shared_step_bytes) {
    const Counter tile = job.tiles.add({divide_up(loop.count, length), length * loop.src_step_bytes,
                                        length * loop.dst_step_bytes});
    return ScalarTileJob::Axis{static_cast<Index>(loop.count),
                               tile,
                               Divisor(length),
                               Divisor(cells / other_length),
                               static_cast<Index>(shared_step_bytes),
                               loop.src_step_bytes,
                               loop.dst_step_bytes};
  };
  job.rows = axis_of(roles->rows, rows, cols, pitch_bytes);
  job.cols = axis_of(roles->cols, cols, rows, slots * value_bytes);
  job.outer_channel = {Divisor(1), Divisor(1)};
  for (const WorkLoop& loop : roles->outer) {
    const Counter counter = job.tiles.add(loop);
    if (loop.is_channel) job.outer_channel = counter;
  }
  job.channel_axis = roles->slots.is_channel  ? ChannelAxis::slots
                     : roles->rows.is_channel ? ChannelAxis::rows
                     : roles->cols.is_channel ? ChannelAxis::cols
                                              : ChannelAxis::outer;
  job.src = work.src;
  job.dst = work.dst;
  job.padding = work.padding;
  job.slots = Divisor(slots);
  job.src_slot_bytes = static_cast<Index>(work.src_bytes);
  job.dst_slot_bytes = static_cast<Index>(work.dst_bytes);
  job.data_slots = static_cast<Index>(roles->data_slots);
  job.data_rows = static_cast<Index>(roles->data_rows);

  launch.grid = {job.tiles.count(), block_threads, static_cast<Index>(rows * pitch_bytes)};
  const auto lines = [&](const WorkLoop& along, const WorkLoop& stepping, int64_t Loop::*step) {
    return request_of({{roles->slots, along, stepping}, 3}, step, 1).lines();
  };
  const int64_t passes = 2 + lines(roles->cols, roles->rows, &Loop::src_step_bytes) +
                         lines(roles->rows, roles->cols, &Loop::dst_step_bytes);
  return estimate(work, launch.grid,
                  {150 + steps * (8 + conversion_instructions(work)),
                   divide_up(slots * rows * cols, block_threads) * passes});
}

}  // namespace restride::detail::gpu
