// The definitions for restride/tuning.hpp.
#pragma once

#include "restride/detail/base/bits.hpp"
#include "restride/detail/layout/recognise.hpp"
#include "restride/detail/tuning/contest.hpp"
#include "restride/detail/tuning/file.hpp"
#include "restride/tuning.hpp"

namespace restride {

RESTRIDE_API Status Tuning::measure(const Layout& from, const Layout& to, double seconds,
                                    const Options& options) {
  return measure(from, to, seconds, executor(1, [](int /*parts*/, Task /*task*/) {}), options);
}

RESTRIDE_API Status Tuning::measure(const Layout& from, const Layout& to, double seconds,
                                    const Executor& executor, const Options& options) {
  using detail::fail;
  Options untuned = options;
  untuned.tuning = nullptr;
  // On the heap, to leave the stack to the runs.
  const auto on_heap = std::make_unique<const Plan>(from, to, untuned);
  const Plan& estimated = *on_heap;
  const detail::PlanState& plan = detail::Access::state(estimated);
  RESTRIDE_TRY(estimated.status());
  if (from.device() != Device::cpu() || to.device() != Device::cpu())
    return fail(StatusCode::unsupported, "only conversions on the CPU can be measured");
  RESTRIDE_TRY(detail::check_not_a_stream(executor));
  if (!detail::is_finite(seconds) || seconds <= 0)
    return fail(StatusCode::invalid_argument,
                "the time to measure for must be a positive number of seconds");

  const std::uint64_t key = detail::key_of(plan.from, plan.to, estimated.tier(), options);
  const auto known = std::find_if(state_.begin(), state_.end(),
                                  [&](const Entry& entry) { return entry.key == key; });
  if (known == state_.end() && size() == detail::max_tuned_conversions) {
    return fail(StatusCode::unsupported, "a Tuning holds at most {} conversions",
                {detail::max_tuned_conversions});
  }
  const detail::Conversion conversion = plan.conversion();
  detail::Contest contest(conversion, executor, seconds);
  RESTRIDE_TRY(contest.allocate());
  const detail::Text label = detail::text(
      "{} from {} to {}", {detail::text_of(plan.from), detail::spell_by_stride(plan.from),
                           detail::spell_by_stride(plan.to)});
  const Entry entry{key, contest.winner(detail::candidates_for(estimated, options.stores)),
                    label.chars};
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
