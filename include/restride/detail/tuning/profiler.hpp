// Measures a MachineProfile, by racing pairs of schedules on transposes of f32.
#pragma once

#include <algorithm>
#include <utility>

#include "restride/detail/cpu/tiers.hpp"
#include "restride/detail/tuning/candidates.hpp"
#include "restride/detail/tuning/timing.hpp"

namespace restride::detail {
inline namespace RESTRIDE_ISA {

class Profiler {
 public:
  explicit Profiler(double seconds) : seconds_(seconds) {}

  Status measure(MachineProfile& profile) {
    RESTRIDE_TRY(choose_tier(Tier::best, settings_.tier));
    RESTRIDE_TRY(src_.allocate({0, largest_bytes}));
    RESTRIDE_TRY(dst_.allocate({0, largest_bytes}));
    profile = default_profile(machine_caches());
    profile.followed_streams = followed_streams();
    const auto with = [&](int64_t MachineProfile::*number, int64_t value) {
      MachineProfile changed = profile;
      changed.*number = value;
      return changed;
    };
    profile.prefetch_from_bytes = profile.prefetch_stores_from_bytes = never_bytes;
    const bool stores_wait_in_caches = do_stores_wait_in_caches(profile);
    if (stores_wait_in_caches) profile.prefetch_stores_from_bytes = always_bytes;
    const MachineProfile with_panels = with(&MachineProfile::whole_tiles_from_bytes, never_bytes);
    if (is_faster({many_cols, with_panels, Stores::cached}, {many_cols, profile, Stores::cached},
                  cached_bytes(profile), seconds_ / questions))
      profile = with_panels;
    profile = with_best_blocks(profile);
    // Both sides count for this one. Beyond the caches, stores gain from prefetching everywhere.
    profile.prefetch_stores_from_bytes = always_bytes;
    profile.prefetch_from_bytes = lesser(
        never_bytes,
        2 * size_from_which({many_rows, profile, Stores::cached},
                            {many_rows, with(&MachineProfile::prefetch_from_bytes, always_bytes),
                             Stores::cached}));
    if (!stores_wait_in_caches) {
      profile.prefetch_stores_from_bytes =
          lesser(profile.prefetch_from_bytes, machine_caches().last_level_bytes);
    }
    profile = with_best_streamed_runs(profile);
    const auto streaming_pays_from = [&](Sides sides) {
      if (!find_moves(settings_.tier)->has_streaming) return never_bytes;
      return size_from_which({sides, profile, Stores::cached}, {sides, profile, Stores::streaming});
    };
    profile.stream_runs_from_bytes = streaming_pays_from({16, 0});
    profile.stream_scattered_from_bytes = streaming_pays_from({0, 1024});
    profile.stream_staged_from_bytes = streaming_pays_from({49, 0});
    profile.stream_crowded_from_bytes = streaming_pays_from(crowded_cols);
    return {};
  }

 private:
  static constexpr int64_t largest_bytes = int64_t{64} << 20;
  static constexpr int64_t element_bytes = 4;
  // Each number or pair that is measured gets an equal share of the time.
  static constexpr int questions = 11;
  static constexpr double margin = 0.98;  // Of a win, or a tie would be decided by noise.

  // Of the source. The one that is 0 follows from the size.
  struct Sides {
    int64_t rows;
    int64_t cols;
  };

  // Too many for the hardware to follow.
  static constexpr Sides many_rows{256, 0};
  static constexpr Sides many_cols{0, 784};
  // The columns start anywhere in a line.
  static constexpr Sides odd_pitch{255, 0};

  // The columns are a page apart.
  static constexpr Sides crowded_cols{1024, 0};
  static constexpr Sides few_crowded_cols{int64_t{1} << 18, 0};

  // Of one side, so that both are together a few times the core's own cache.
  static int64_t cached_bytes(const MachineProfile& machine) {
    return clamp(3 * machine.own_cache_bytes / 2, mib, largest_bytes);
  }

  struct Way {
    Sides sides;
    MachineProfile machine;
    Stores stores;
    const Choice* choice = nullptr;
  };

  // The long side is a whole and odd number of lines, so that the pitch favours no schedule.
  static Box transpose_of(Sides sides, int64_t bytes) {
    constexpr int64_t line = line_bytes / element_bytes;
    const int64_t long_side =
        ((bytes / element_bytes / (sides.rows + sides.cols) / line - 1) | 1) * line;
    const int64_t rows = sides.rows != 0 ? sides.rows : long_side;
    const int64_t cols = sides.cols != 0 ? sides.cols : long_side;
    Box box;
    box.unit_bytes = element_bytes;
    box.loops.push_back({rows, cols * element_bytes, element_bytes});
    box.loops.push_back({cols, element_bytes, rows * element_bytes});
    return box;
  }

  // Streaming leaves the result out of the cache, which a bare run would not show. So this is the
  // time of two runs, the second of them followed by a reader.
  double time(const Way& way, int64_t bytes, const Deadline& deadline) {
    Settings settings = settings_;
    settings.profile = &way.machine;
    settings.stores = way.stores;
    settings.measured = way.choice;
    Work work;
    work.box = transpose_of(way.sides, bytes);
    const Call call{src_.origin(), dst_.origin(), nullptr, whole_run};
    // Only a stream could make it fail.
    const auto run = [&] { static_cast<void>(run_only_work(work, bytes, settings, call)); };
    return time_calls(deadline, [&] {
      run();
      run();
      for (int64_t i = 0; i < bytes; i += line_bytes)
        static_cast<void>(*static_cast<volatile Byte*>(dst_.origin() + i));
    });
  }

  // The time of `other` over that of `usual`. They take turns for `seconds`, or at least once.
  double median_ratio(const Way& other, const Way& usual, int64_t bytes, double seconds) {
    const Deadline deadline(seconds);
    std::vector<double> ratios;
    do {
      ratios.push_back(time(other, bytes, deadline) / time(usual, bytes, deadline));
    } while (!deadline.has_passed());
    std::sort(ratios.begin(), ratios.end());
    return ratios[ratios.size() / 2];
  }

  bool is_faster(const Way& other, const Way& usual, int64_t bytes, double seconds) {
    return median_ratio(other, usual, bytes, seconds) < margin;
  }

  // Stores of whole lines may need no prefetching where those that straddle two lines need it
  // badly. One number serves both, so the two gains are weighed together.
  bool do_stores_wait_in_caches(const MachineProfile& machine) {
    MachineProfile prefetching = machine;
    prefetching.prefetch_stores_from_bytes = always_bytes;
    const auto ratio_for = [&](Sides sides) {
      return median_ratio({sides, prefetching, Stores::cached}, {sides, machine, Stores::cached},
                          cached_bytes(machine), seconds_ / questions / 2);
    };
    return ratio_for(many_cols) * ratio_for(odd_pitch) < margin * margin;
  }

  // The size of one side from which `other` wins, by bisection among these sizes.
  int64_t size_from_which(const Way& usual, const Way& other) {
    constexpr int64_t sizes[] = {mib / 4,  mib / 2,  3 * mib / 4, mib,      3 * mib / 2,
                                 2 * mib,  3 * mib,  4 * mib,     6 * mib,  8 * mib,
                                 12 * mib, 16 * mib, 24 * mib,    32 * mib, largest_bytes};
    constexpr int trials = 4;
    const int64_t* found =
        std::partition_point(std::begin(sizes), std::end(sizes), [&](int64_t bytes) {
          return !is_faster(other, usual, bytes, seconds_ / questions / trials);
        });
    if (found == std::end(sizes)) return never_bytes;
    // The two meet somewhere between the last size that lost and this one.
    return found == std::begin(sizes) ? *found : (found[-1] + *found) / 2;
  }

  // The run and the sweep depend on each other, so they are tried in pairs.
  MachineProfile with_best_blocks(const MachineProfile& machine) {
    constexpr std::pair<int, int> others[] = {{1024, 256}, {64, 256}, {256, 64}, {1024, 64}};
    const int64_t bytes = cached_bytes(machine);
    Way best{many_cols, machine, Stores::cached};
    for (const auto& [run_bytes, sweep_bytes] : others) {
      Way other = best;
      other.machine.cached_run_bytes = run_bytes;
      other.machine.sweep_bytes = sweep_bytes;
      if (is_faster(other, best, bytes, seconds_ / questions / std::size(others))) best = other;
    }
    return best.machine;
  }

  // At a round pitch, lone lines race against longer runs, through a stage and without one.
  MachineProfile with_best_streamed_runs(const MachineProfile& machine) {
    Way best{crowded_cols, machine, Stores::streaming};
    best.machine.streamed_run_bytes = line_bytes;
    Way staged = best;
    staged.machine.streamed_run_bytes = policy::short_run_bytes;
    Way direct = staged;
    direct.machine.staged_pitch_bytes = never_bytes;
    const auto wins = [&](Way challenger, Way holder, Sides sides) {
      challenger.sides = holder.sides = sides;
      return is_faster(challenger, holder, largest_bytes / 2, seconds_ / questions / 2);
    };
    if (wins(staged, best, crowded_cols)) best = staged;
    // On Zen 3, the first shape gains a little without a stage, and the second loses half its
    // speed.
    if (wins(direct, best, crowded_cols) && !wins(staged, direct, few_crowded_cols)) best = direct;
    return best.machine;
  }

  // The most rows that are read faster without software prefetching, in a transpose from memory.
  int64_t followed_streams() {
    constexpr int64_t counts[] = {16, 32, 64};
    Schedule schedule = plain_schedule;
    schedule.block_bytes = policy::usual_block_bytes;
    schedule.streams = true;
    const Choice unaided = choice_of("tile", schedule);
    schedule.prefetches_next_src = true;
    const Choice aided = choice_of("tile", schedule);
    int64_t followed = counts[0] / 2;
    for (const int64_t rows : counts) {
      const Way way{{rows, 0}, built_in_profile(), Stores::automatic, &unaided};
      Way prefetching = way;
      prefetching.choice = &aided;
      if (is_faster(prefetching, way, largest_bytes / 2, seconds_ / questions / std::size(counts)))
        break;
      followed = rows;
    }
    return followed;
  }

  double seconds_;
  Settings settings_;
  TrialBuffer src_;
  TrialBuffer dst_;
};

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
