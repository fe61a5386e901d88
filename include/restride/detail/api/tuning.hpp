// The definitions for restride/tuning.hpp.
#pragma once

#include "restride/detail/base/bits.hpp"
#include "restride/detail/layout/recognise.hpp"
#include "restride/detail/lower/nests/nest.hpp"
#include "restride/detail/tuning/contest.hpp"
#include "restride/detail/tuning/file.hpp"
#include "restride/detail/tuning/profiler.hpp"
#include "restride/tuning.hpp"

namespace restride {
namespace detail {
inline namespace RESTRIDE_ISA {

inline Status check_seconds(double seconds) {
  if (is_finite(seconds) && seconds > 0) return {};
  return fail(StatusCode::invalid_argument,
              "the time to measure for must be a positive number of seconds");
}

}  // namespace RESTRIDE_ISA
}  // namespace detail

RESTRIDE_API Status Tuning::measure(const Layout& from, const Layout& to, double seconds,
                                    const Options& options) {
  return measure(from, to, seconds, executor(1, [](int /*parts*/, Task /*task*/) {}), options);
}

RESTRIDE_API Status Tuning::measure(const Layout& from, const Layout& to, double seconds,
                                    const Executor& executor, const Options& options) {
  // On the heap, to leave the stack to the runs.
  return record(*std::make_unique<const Plan>(from, to, options), seconds, executor, options);
}

RESTRIDE_API Status Tuning::measure_machine(double seconds) {
  RESTRIDE_TRY(detail::check_seconds(seconds));
  detail::MachineProfile measured{};
  RESTRIDE_TRY(detail::Profiler(seconds).measure(measured));
  profile_ = measured;
  return {};
}

RESTRIDE_API Status Tuning::record(const Plan& estimated, double seconds, const Executor& executor,
                                   const Options& options) {
  using detail::fail;
  const detail::PlanState& plan = detail::Access::state(estimated);
  detail::Settings settings = plan.checked.settings;
  settings.profile = profile();
  RESTRIDE_TRY(estimated.status());
  if (settings.from != Device::cpu() || settings.to != Device::cpu())
    return fail(StatusCode::unsupported, "only conversions on the CPU can be measured");
  if (detail::needs_nests(plan.conversion()))
    return fail(StatusCode::unsupported, "4-bit elements and block scales have nothing to measure");
  RESTRIDE_TRY(detail::check_not_a_stream(executor));
  RESTRIDE_TRY(detail::check_seconds(seconds));

  const detail::Conversion conversion = plan.conversion();
  const std::uint64_t key =
      detail::key_of(plan.from, plan.to, estimated.tier(), options, conversion.recipe != nullptr);
  const auto known = std::find_if(state_.begin(), state_.end(),
                                  [&](const Entry& entry) { return entry.key == key; });
  if (known == state_.end() && size() == detail::max_tuned_conversions) {
    return fail(StatusCode::unsupported, "a Tuning holds at most {} conversions",
                {detail::max_tuned_conversions});
  }
  detail::Contest contest(conversion, settings, executor);
  RESTRIDE_TRY(contest.allocate());
  const detail::Text label = detail::text(
      "{} from {} to {}", {detail::text_of(plan.from), detail::spell_by_stride(plan.from),
                           detail::spell_by_stride(plan.to)});
  const Entry entry{key, contest.winner(seconds), label.chars};
  if (known != state_.end()) {
    *known = entry;
  } else {
    state_.push_back(entry);
  }
  return {};
}

RESTRIDE_API std::string Tuning::to_text() const {
  using detail::text;
  std::string out = text("{}{}", {detail::tuning_magic, detail::tuning_version}).chars;
  out.append("\nmachine ")
      .append(detail::machine_identity(detail::tuning_version).chars)
      .append("\n");
  if (profile_) out.append(detail::text_of_profile(*profile_)).append("\n");
  for (const Entry& entry : state_)
    out.append(detail::text_of_entry(entry.key, entry.choice)).append(entry.label).append("\n");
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
  std::string_view first = read(detail::take_trimmed_line(text));
  int version = 0;
  if (!take_prefix(first, detail::tuning_magic) || !detail::parse_number(first, version)) {
    return fail(StatusCode::invalid_format,
                "this is not a tuning file: it does not start with \"{}\" and a number",
                {detail::tuning_magic});
  }
  if (version < 1 || version > detail::tuning_version) {
    return fail(StatusCode::unsupported,
                "the tuning file has version {}, and this release reads versions 1 to {}",
                {version, detail::tuning_version});
  }
  std::string_view machine = read(detail::take_trimmed_line(text));
  if (!take_prefix(machine, "machine ")) return damaged("it names no machine");

  std::vector<Entry> entries;
  std::string_view line = detail::take_trimmed_line(text);
  std::optional<detail::MachineProfile> measured_profile;
  if (std::string_view numbers = line; version >= 2 && take_prefix(numbers, "profile ")) {
    if (!detail::parse_profile(numbers, measured_profile.emplace()))
      return damaged("line 3 is not a valid profile");
    read(line);
    line = detail::take_trimmed_line(text);
  }
  for (; !take_prefix(line, "checksum "); line = detail::take_trimmed_line(text)) {
    if (text.empty()) return damaged("it ends before its checksum");
    Entry entry{};
    read(line);
    if (!detail::parse_entry(line, version, entry.key, entry.choice) ||
        entries.size() == detail::max_tuned_conversions) {
      return damaged("line {} is not a valid entry",
                     static_cast<int>(entries.size()) + (measured_profile ? 4 : 3));
    }
    entry.label = line;
    entries.push_back(entry);
  }
  if (line != detail::hex_text(hash.value())) return damaged("its checksum does not match");
  if (text.find_first_not_of(" \t\r\n") != std::string_view::npos)
    return damaged("there is more after its checksum");
  const detail::Text here = detail::machine_identity(version);
  if (machine != detail::view_of(here)) {
    return fail(StatusCode::mismatch,
                "the tuning file is from another machine ({}); this one is {}",
                {machine.substr(0, 90), here});
  }
  state_.swap(entries);
  profile_ = measured_profile;
  return {};
}

}  // namespace restride
