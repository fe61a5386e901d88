// What restride-bench measures for one shape and dtype.
#pragma once

#include <restride/restride.hpp>
#include <string>
#include <vector>

namespace restride::bench {

struct NamedLayout {
  std::string name;
  Layout layout;
};

struct ConsumerTime {
  double seconds = 0;  // 0 where it cannot run.
  std::string note;    // The kernel that it used, or why there is no time.
};

struct ConsumerTimes {
  std::string name;
  bool keeps_layout;  // Its result is a tensor like its input, which has to be converted back.
  std::vector<ConsumerTime> by_layout;
};

struct Study {
  std::vector<NamedLayout> layouts;  // The first is the one that the user's data is in.
  int threads = 1;
  std::vector<std::vector<double>>
      conversion_seconds;  // From, then to. The diagonal is a plain copy.
  std::vector<ConsumerTimes> consumers;

  std::string title() const;

  // What it costs to take the data to a layout for a consumer, and its result back.
  double detour_seconds(const ConsumerTimes& consumer, std::size_t layout) const;

  // The fewest layers in a row for which the detour pays, or 0 if none do.
  int64_t layers_to_pay(const ConsumerTimes& consumer, std::size_t layout) const;
};

Study run_study(std::vector<NamedLayout> layouts, int threads, int rounds);

}  // namespace restride::bench
