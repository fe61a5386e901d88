// Times all contenders on one workload, taking turns, so that they share the machine's moods.
#pragma once

#include <map>

#include "contenders.hpp"

namespace restride::bench {

// The median seconds for one call, by contender. One that cannot do the job is absent.
using Times = std::map<std::string, double>;

class Race {
 public:
  // Plans every route and checks its output, then keeps each contender's fastest. Throws if
  // restride's is wrong. `misalignment` is the buffers' distance from a cache line.
  Race(const Workload& workload, int threads, int misalignment,
       const std::vector<Contender>& contenders);

  // Times each contender once. Returns restride's seconds.
  double run_round();

  Times medians() const;

 private:
  struct Entry {
    const Contender* contender;
    Route route;
    int64_t calls;  // In one sample, to outlast the clock's grain.
    std::vector<double> seconds;
  };

  void enter(const Contender& contender, const Job& job, const std::vector<std::uint8_t>& expected);
  double sample(const Entry& entry) const;

  int threads_;
  std::vector<std::uint8_t> memory_;
  std::vector<Entry> entries_;
};

}  // namespace restride::bench
