// Times all contenders on one workload, taking turns, so that they share the machine's moods.
#pragma once

#include <map>
#include <random>

#include "contenders.hpp"

namespace restride::bench {

// A workload's random source, its destination, and what that should become.
class Buffers {
 public:
  // `misalignment` is their distance from a cache line.
  Buffers(const Workload& workload, int misalignment);

  Job job(int threads) const { return {workload_, src_, dst_, threads}; }
  bool gives_right_result(const Route& route, bool may_round) const;

 private:
  const Workload& workload_;
  std::vector<std::uint8_t> memory_;
  std::vector<std::uint8_t> expected_;
  std::uint8_t* src_;
  std::uint8_t* dst_;
};

// The median seconds for one call, by contender. One that cannot do the job is absent.
using Times = std::map<std::string, double>;

class Race {
 public:
  // Plans every route and checks its output, then keeps each contender's fastest. Throws if
  // restride's is wrong.
  Race(const Workload& workload, int threads, int misalignment,
       const std::vector<Contender>& contenders);

  // Times each contender once. Returns restride's seconds.
  double run_round();

  Times medians() const;

 private:
  struct Entry {
    const Contender* contender;
    Stopwatch watch;
  };

  void enter(const Contender& contender);

  int threads_;
  Buffers buffers_;
  std::vector<Entry> entries_;
  std::minstd_rand order_{1};
};

}  // namespace restride::bench
