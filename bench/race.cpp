#include "race.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <iostream>
#include <stdexcept>
#include <thread>

#include "random_data.hpp"

namespace restride::bench {
namespace {

constexpr double sample_seconds = 1e-3;
constexpr std::size_t page_bytes = 4096;

double time_calls(const Route& route, int64_t calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < calls; ++i) route();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
         static_cast<double>(calls);
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

}  // namespace

Race::Race(const Workload& workload, int threads, int misalignment,
           const std::vector<Contender>& contenders)
    : threads_(threads) {
  // Both are as large as the larger side, for the copy. They start half a page apart, since equal
  // page offsets slow a plain copy on some CPUs.
  const auto dst_bytes = static_cast<std::size_t>(workload.to.size_bytes());
  const std::size_t room =
      (std::max(static_cast<std::size_t>(workload.from.size_bytes()), dst_bytes) / page_bytes + 2) *
      page_bytes;
  memory_.resize(2 * room + 2 * page_bytes);
  std::uint8_t* base =
      memory_.data() + (page_bytes - reinterpret_cast<std::uintptr_t>(memory_.data()) % page_bytes);
  fill_source(workload, base, room);
  const Job job{workload, base + misalignment, base + room + page_bytes / 2 + misalignment,
                threads};

  std::vector<std::uint8_t> expected(dst_bytes);
  convert_by_index_map({workload, job.src, expected.data(), 1});
  for (const Contender& contender : contenders) {
    if (contender.routes != nullptr) enter(contender, job, expected);
  }
}

void Race::enter(const Contender& contender, const Job& job,
                 const std::vector<std::uint8_t>& expected) {
  std::vector<Entry> right;
  for (const Route& route : contender.routes(job)) {
    std::memset(job.dst, 0xA5, expected.size());
    route();
    const bool may_round = job.workload.converts() && contender.name != "restride";
    if (contender.name == "copy" ||
        (may_round ? is_close(job.workload, expected.data(), job.dst)
                   : std::equal(expected.begin(), expected.end(), job.dst))) {
      const double estimate = std::min(time_calls(route, 1), time_calls(route, 1));
      right.push_back(
          {&contender, route, 1 + static_cast<int64_t>(sample_seconds / estimate), {estimate}});
    } else if (contender.name == "restride") {
      throw std::runtime_error("restride's result is wrong for " + job.workload.name);
    } else {
      std::cerr << "one of " << contender.name << "'s routes is wrong for " << job.workload.name
                << ", and is left out\n";
    }
  }
  // Routes that are not far behind stay in, and the medians decide among them.
  double best = 1e9;
  for (const Entry& entry : right) best = std::min(best, entry.seconds[0]);
  for (const Entry& entry : right) {
    if (entry.seconds[0] < 2 * best)
      entries_.push_back({entry.contender, entry.route, entry.calls, {}});
  }
}

double Race::sample(const Entry& entry) const {
  // Idle workers spin for a while, on the cores that another pool is about to need.
  const auto let_workers_sleep = [&] {
    if (entry.contender->own_threads && threads_ > 1)
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
  };
  let_workers_sleep();
  entry.route();  // Leaves the caches as this route leaves them, not as the one before did.
  const double seconds = time_calls(entry.route, entry.calls);
  let_workers_sleep();
  return seconds;
}

double Race::run_round() {
  double ours = 0;
  for (Entry& entry : entries_) {
    entry.seconds.push_back(sample(entry));
    if (entry.contender->name == "restride") ours = entry.seconds.back();
  }
  return ours;
}

Times Race::medians() const {
  Times times;
  for (const Entry& entry : entries_) {
    const double seconds = median(entry.seconds);
    double& best = times.emplace(entry.contender->name, seconds).first->second;
    best = std::min(best, seconds);
  }
  return times;
}

}  // namespace restride::bench
