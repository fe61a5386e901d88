// Measured planning. It is opt-in: restride.hpp does not include this.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "restride/detail/cpu/move/schedule.hpp"
#include "restride/detail/cpu/profile.hpp"
#include "restride/plan.hpp"

namespace restride {

/// The fastest ways that have been measured for some conversions, on this machine.
///
/// Point Options::tuning at one, and plans for those conversions use what was measured. Others are
/// estimated as usual. A plan does not refer to the Tuning once it is made. Threads can share one
/// while none of them changes it.
class Tuning final : public detail::MeasuredChoices {
 public:
  /// Times the ways of doing a conversion, on buffers of its own, and records the fastest in place
  /// of any earlier result. Once the buffers are made and two ways have run, it stops after
  /// `seconds`, or at most one run later. Give the options that the plans will have. This is for
  /// the CPU.
  RESTRIDE_API Status measure(const Layout& from, const Layout& to, double seconds = 0.2,
                              const Options& options = {});

  /// The same, timed on several threads. The result serves plans on any number of them.
  RESTRIDE_API Status measure(const Layout& from, const Layout& to, double seconds,
                              const Executor& executor, const Options& options = {});

  /// The same for a conversion with a transform. The result serves every transform between elements
  /// of these sizes.
  Status measure(const Layout& from, const Layout& to, const Transform& transform,
                 double seconds = 0.2, const Options& options = {}) {
    return measure(from, to, transform, seconds, executor(1, [](int /*parts*/, Task /*task*/) {}),
                   options);
  }

  Status measure(const Layout& from, const Layout& to, const Transform& transform, double seconds,
                 const Executor& executor, const Options& options = {}) {
    return record(*std::make_unique<const Plan>(from, to, transform, options), seconds, executor,
                  options);
  }

  /// Measures this machine's profile, such as the sizes from which prefetching and streaming pay.
  /// All plans that are given this Tuning then estimate by it, in place of the one that is built
  /// in. It takes about `seconds`, on one thread, and 128 MiB of memory.
  RESTRIDE_API Status measure_machine(double seconds = 3);

  /// The number of conversions.
  int64_t size() const { return static_cast<int64_t>(state_.size()); }

  /// Text to keep in a file. It names its format's version and this machine.
  RESTRIDE_API std::string to_text() const;

  /// Replaces the contents with what to_text() gave. Text that is damaged or from another machine
  /// fails, and changes nothing.
  RESTRIDE_API Status from_text(std::string_view text);

 private:
  friend struct detail::Access;

  struct Entry {
    std::uint64_t key;
    detail::Choice choice;
    std::string label;  // For people.
  };

  const detail::Choice* find(std::uint64_t key) const override {
    for (const Entry& entry : state_) {
      if (entry.key == key) return &entry.choice;
    }
    return nullptr;
  }

  const detail::MachineProfile* profile() const override { return profile_ ? &*profile_ : nullptr; }

  RESTRIDE_API Status record(const Plan& estimated, double seconds, const Executor& executor,
                             const Options& options);

  std::vector<Entry> state_;
  std::optional<detail::MachineProfile> profile_;
};

}  // namespace restride

#ifndef RESTRIDE_COMPILED
#include "restride/detail/api/tuning.hpp"
#endif
