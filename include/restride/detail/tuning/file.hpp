// The text of a Tuning. Users keep these files, so every later release must read both versions.
//
//     restride-tuning 2
//     machine <the CPU's name>, caches <L1> <L2> <last level>
//     profile <the numbers of a MachineProfile, each as name=value>         if one was measured
//     <key, in hex>,<strategy>,<the 12 numbers of a Schedule>,<a label>     for each conversion
//     checksum <FNV-1a of the lines above, each with one newline, in hex>
//
// Version 1 has no profile, gives the caches as sysconf() does, and has these entries:
//
//     <key, in hex>,<strategy>,<block bytes>,<prefetch, 0 to 2>,<streaming, 0 to 2>,<a label>
#pragma once

#include <charconv>
#include <string>

#include "restride/detail/cpu/move/schedule.hpp"
#include "restride/detail/cpu/profile.hpp"
#include "restride/detail/tuning/key.hpp"
#include "restride/detail/tuning/machine.hpp"

namespace restride::detail {

inline constexpr std::string_view tuning_magic = "restride-tuning ";
inline constexpr int tuning_version = 2;
inline constexpr int64_t max_tuned_conversions = 10'000;
inline constexpr std::size_t max_tuning_bytes = std::size_t{4} << 20;

inline namespace RESTRIDE_ISA {

template <class T>
bool parse_number(std::string_view text, T& number, int base = 10) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc() && end == text.data() + text.size();
}

inline std::string hex_text(std::uint64_t number) {
  std::string digits(16, '0');
  for (auto digit = digits.rbegin(); number != 0; number /= 16)
    *digit++ = "0123456789abcdef"[number % 16];
  return digits;
}

// Removes a number and its separator. The bounds keep a forged file from steering a kernel.
template <class T>
bool take_number(std::string_view& line, char separator, int64_t lowest, int64_t highest, T& into) {
  int64_t number = 0;
  if (!parse_number(take_until(line, separator), number) || number < lowest || number > highest)
    return false;
  into = static_cast<T>(number);
  return true;
}

// Calls `visit(field, lowest, highest)` in the file's order, while it returns true.
template <class AnySchedule, class Visit>
bool for_each_number(AnySchedule& schedule, Visit visit) {
  constexpr int most = max_schedule_bytes;
  return visit(schedule.block_bytes, 1024, most) && visit(schedule.run_bytes, 0, most) &&
         visit(schedule.sweep_bytes, 0, most) &&
         visit(schedule.src_ahead_bytes, 0, max_ahead_bytes) &&
         visit(schedule.dst_ahead_bytes, 0, max_ahead_bytes) &&
         visit(schedule.prefetches_next_src, 0, 1) && visit(schedule.prefetches_next_dst, 0, 1) &&
         visit(schedule.streams, 0, 1) && visit(schedule.stages, 0, 1) &&
         visit(schedule.whole_tiles, 0, 1) && visit(schedule.block_order, 0, 1) &&
         visit(schedule.loop_order, 0, 2);
}

// That version's prefetch of 2 was for data in memory, and its streaming of 1 for scattered stores.
inline bool take_schedule_of_version_one(std::string_view& line, Schedule& schedule) {
  int prefetch = 0;
  schedule = {};
  const bool is_whole = take_number(line, ',', 1024, max_schedule_bytes, schedule.block_bytes) &&
                        take_number(line, ',', 0, 2, prefetch) &&
                        take_number(line, ',', 0, 2, schedule.streams);
  schedule.prefetches_next_src = prefetch == 2;
  schedule.dst_ahead_bytes = 256;
  return is_whole;
}

// Leaves the label in `line`.
inline bool parse_entry(std::string_view& line, int version, std::uint64_t& key, Choice& choice) {
  if (!parse_number(take_until(line, ','), key, 16)) return false;
  const std::string_view strategy = take_until(line, ',');
  if (strategy.copy(choice.strategy, sizeof choice.strategy - 1) != strategy.size()) return false;
  if (version == 1) return take_schedule_of_version_one(line, choice.schedule);
  return for_each_number(choice.schedule, [&](auto& field, int lowest, int highest) {
    return take_number(line, ',', lowest, highest, field);
  });
}

// Up to the label.
inline std::string text_of_entry(std::uint64_t key, const Choice& choice) {
  std::string line = hex_text(key) + "," + choice.strategy + ",";
  for_each_number(choice.schedule, [&](auto field, int /*lowest*/, int /*highest*/) {
    line.append(text("{},", {static_cast<int>(field)}).chars);
    return true;
  });
  return line;
}

struct ProfileField {
  std::string_view name;
  int64_t MachineProfile::*number;
};

inline constexpr ProfileField profile_fields[] = {
    {"l1_bytes=", &MachineProfile::l1_bytes},
    {"own_cache_bytes=", &MachineProfile::own_cache_bytes},
    {"prefetch_from_bytes=", &MachineProfile::prefetch_from_bytes},
    {"prefetch_stores_from_bytes=", &MachineProfile::prefetch_stores_from_bytes},
    {"stream_runs_from_bytes=", &MachineProfile::stream_runs_from_bytes},
    {"stream_scattered_from_bytes=", &MachineProfile::stream_scattered_from_bytes},
    {"stream_staged_from_bytes=", &MachineProfile::stream_staged_from_bytes},
    {"stream_crowded_from_bytes=", &MachineProfile::stream_crowded_from_bytes},
    {"followed_streams=", &MachineProfile::followed_streams},
    {"cached_run_bytes=", &MachineProfile::cached_run_bytes},
    {"sweep_bytes=", &MachineProfile::sweep_bytes},
    {"streamed_run_bytes=", &MachineProfile::streamed_run_bytes},
    {"staged_pitch_bytes=", &MachineProfile::staged_pitch_bytes},
    {"whole_tiles_from_bytes=", &MachineProfile::whole_tiles_from_bytes}};

inline bool parse_profile(std::string_view line, MachineProfile& profile) {
  for (const ProfileField& field : profile_fields) {
    if (!take_prefix(line, field.name) ||
        !take_number(line, ' ', 1, never_bytes, profile.*field.number))
      return false;
  }
  return line.empty();
}

inline std::string text_of_profile(const MachineProfile& profile) {
  std::string line = "profile";
  for (const ProfileField& field : profile_fields)
    line.append(text(" {}{}", {field.name, profile.*field.number}).chars);
  return line;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
