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

#include "restride/detail/lower/backend.hpp"
#include "restride/detail/tuning/key.hpp"
#include "restride/tuning.hpp"

namespace restride {
namespace detail {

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
  const CacheSizes caches = cache_sizes();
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
}  // namespace detail

RESTRIDE_API std::string Tuning::to_text() const {
  using detail::text;
  std::string out = text("{}{}", {detail::tuning_magic, detail::tuning_version}).chars;
  out.append("\nmachine ").append(detail::machine_identity().chars).append("\n");
  for (const Entry& entry : state_) {
    const detail::Choice& choice = entry.choice;
    out.append(detail::hex_text(entry.key));
    out.append(text(",{},{},{},{},",
                    {+choice.strategy, choice.block_bytes, choice.prefetch, choice.streaming})
                   .chars);
    out.append(entry.label).append("\n");
  }
  detail::Hash hash;
  hash.add(out);
  return out.append("checksum ").append(detail::hex_text(hash.value())).append("\n");
}

RESTRIDE_API Status Tuning::from_text(std::string_view text) {
  using detail::fail;
  using detail::take_prefix;
  const auto damaged = [](const char* why, int line = 0) {
    return fail(StatusCode::invalid_format, "the tuning file is damaged: {}",
                {detail::text(why, {line})});
  };
  if (text.size() > detail::max_tuning_bytes)
    return fail(StatusCode::unsupported, "a tuning file has at most 4 MiB");
  detail::Hash hash;
  const auto read = [&](std::string_view line) {
    hash.add(line);
    hash.add("\n");
    return line;
  };
  take_prefix(text, "\xEF\xBB\xBF");
  std::string_view first = read(detail::take_line(text));
  int version = 0;
  if (!take_prefix(first, detail::tuning_magic) || !detail::parse_number(first, version)) {
    return fail(StatusCode::invalid_format,
                "this is not a tuning file: it does not start with \"{}{}\"",
                {detail::tuning_magic, detail::tuning_version});
  }
  if (version != detail::tuning_version) {
    return fail(StatusCode::unsupported,
                "the tuning file has version {}, and this release reads version {}",
                {version, detail::tuning_version});
  }
  std::string_view machine = read(detail::take_line(text));
  if (!take_prefix(machine, "machine ")) return damaged("it names no machine");

  std::vector<Entry> entries;
  std::string_view line = detail::take_line(text);
  for (; !take_prefix(line, "checksum "); line = detail::take_line(text)) {
    if (text.empty()) return damaged("it ends before its checksum");
    Entry entry{};
    read(line);
    if (!detail::parse_entry(line, entry.key, entry.choice) ||
        entries.size() == detail::max_tuned_conversions) {
      return damaged("line {} is not a valid entry", static_cast<int>(entries.size()) + 3);
    }
    entry.label = line;
    entries.push_back(entry);
  }
  if (line != detail::hex_text(hash.value())) return damaged("its checksum does not match");
  if (text.find_first_not_of(" \t\r\n") != std::string_view::npos)
    return damaged("there is more after its checksum");
  const detail::Text here = detail::machine_identity();
  if (machine != detail::view_of(here)) {
    return fail(StatusCode::mismatch,
                "the tuning file is from another machine ({}); this one is {}",
                {machine.substr(0, 90), here});
  }
  state_.swap(entries);
  return {};
}

}  // namespace restride
