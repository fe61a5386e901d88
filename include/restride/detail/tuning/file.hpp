// The text of a Tuning. Users keep these files, so every later release must read version 1:
//
//     restride-tuning 1
//     machine <the CPU's name>, caches <L1> <L2> <last level>
//     <key, in hex>,<strategy>,<block bytes>,<prefetch, 0 to 2>,<streaming, 0 to 2>,<a label>
//     ...
//     checksum <FNV-1a of the lines above, each with one newline, in hex>
#pragma once

#if defined(__APPLE__)
#include <sys/sysctl.h>
#endif

#include <charconv>
#include <cstdio>
#include <string>

#include "restride/detail/cpu/machine.hpp"
#include "restride/detail/tuning/key.hpp"

namespace restride::detail {

inline constexpr std::string_view tuning_magic = "restride-tuning ";
inline constexpr int tuning_version = 1;
inline constexpr int64_t max_tuned_conversions = 10'000;
inline constexpr std::size_t max_tuning_bytes = std::size_t{4} << 20;

inline namespace RESTRIDE_ISA {

// Removes and returns the text up to a separator.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(taken.size() + (taken.size() < text.size() ? 1 : 0));
  return taken;
}

// An editor or a checkout may have changed the line endings.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = take_until(text, '\n');
  return line.substr(0, line.find_last_not_of('\r') + 1);
}

inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  const bool has_it = text.substr(0, prefix.size()) == prefix;
  if (has_it) text.remove_prefix(prefix.size());
  return has_it;
}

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

inline Text cpu_name() {
  char line[200] = {};
#if defined(__APPLE__)
  std::size_t size = sizeof line - 1;
  if (sysctlbyname("machdep.cpu.brand_string", line, &size, nullptr, 0) == 0)
    return text("{}", {+line});
#endif
  Text name = text("unknown");
  std::FILE* file = std::fopen("/proc/cpuinfo", "r");
  if (file == nullptr) return name;
  while (std::fgets(line, sizeof line, file) != nullptr) {
    std::string_view rest = line;
    if (!take_prefix(rest, "model name") && !take_prefix(rest, "CPU part")) continue;
    take_until(rest, ':');
    take_prefix(rest, " ");
    name = text("{}", {take_line(rest)});
    break;
  }
  std::fclose(file);
  return name;
}

inline Text machine_identity() {
  const CacheSizes caches = machine_caches();
  return text("{}, caches {} {} {}",
              {cpu_name(), caches.l1_bytes, caches.l2_bytes, caches.last_level_bytes});
}

// Leaves the label in `line`. The bounds keep a forged file from steering a kernel.
inline bool parse_entry(std::string_view& line, std::uint64_t& key, Choice& choice) {
  if (!parse_number(take_until(line, ','), key, 16)) return false;
  const std::string_view strategy = take_until(line, ',');
  strategy.copy(choice.strategy, sizeof choice.strategy - 1);

  const bool is_whole = parse_number(take_until(line, ','), choice.block_bytes) &&
                        parse_number(take_until(line, ','), choice.prefetch) &&
                        parse_number(take_until(line, ','), choice.streaming);

  return is_whole && strategy.size() < sizeof choice.strategy && choice.block_bytes >= 1024 &&
         choice.block_bytes <= 1 << 24 && choice.prefetch >= 0 && choice.prefetch <= 2 &&
         choice.streaming >= 0 && choice.streaming <= 2;
}

}  // namespace RESTRIDE_ISA
}  // namespace restride::detail
