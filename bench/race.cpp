#include "race.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iostream>
#include <stdexcept>
#include <thread>

#include "random_data.hpp"

namespace restride::bench {
namespace {

// Peers order their arithmetic in their own ways, so a converted element may be slightly off.
bool is_close(const Workload& workload, const std::uint8_t* expected, const std::uint8_t* actual) {
  const Layout flat(workload.to.dtype(), "X", {workload.to.element_count()});
  const auto widen = [&](const std::uint8_t* data) {
    std::vector<float> values(static_cast<std::size_t>(flat.element_count()));
    const Status status =
        convert(view(data, flat), view(values.data(), "X", {values.size()}), Transform::cast());
    return status.ok() ? values : throw std::runtime_error(status.message());
  };
  const float tolerance = flat.dtype() == dtype::u8    ? 1
                          : flat.dtype() == dtype::f16 ? 2e-3F
                                                       : 1e-5F;
  const std::vector<float> wanted = widen(expected);
  return std::equal(wanted.begin(), wanted.end(), widen(actual).begin(),
                    [=](float a, float b) { return std::abs(a - b) <= tolerance; });
}

}  // namespace

// Both are as large as the larger side, for the copy. They start half a page apart, since equal
// page offsets slow a plain copy on some CPUs.
Buffers::Buffers(const Workload& workload, int misalignment)
    : workload_(workload), expected_(detail::to_size(workload.to.size_bytes())) {
  constexpr std::size_t page_bytes = 4096;
  const std::size_t room =
      (std::max(detail::to_size(workload.from.size_bytes()), expected_.size()) / page_bytes + 2) *
      page_bytes;
  memory_.resize(2 * room + 2 * page_bytes);
  std::uint8_t* base =
      memory_.data() + (page_bytes - reinterpret_cast<std::uintptr_t>(memory_.data()) % page_bytes);
  fill_source(workload, base, room);
  src_ = base + misalignment;
  dst_ = base + room + page_bytes / 2 + misalignment;
  convert_by_index_map({workload, src_, expected_.data(), 1});
}

bool Buffers::gives_right_result(const Route& route, bool may_round) const {
  std::memset(dst_, 0xA5, expected_.size());
  route();
  return may_round ? is_close(workload_, expected_.data(), dst_)
                   : std::equal(expected_.begin(), expected_.end(), dst_);
}

Race::Race(const Workload& workload, int threads, int misalignment,
           const std::vector<Contender>& contenders)
    : threads_(threads), buffers_(workload, misalignment) {
  for (const Contender& contender : contenders) {
    if (contender.routes != nullptr) enter(contender);
    const Timer timer = contender.timer ? contender.timer(buffers_.job(threads)) : nullptr;
    if (timer) entries_.push_back({&contender, Stopwatch(timer)});
  }
}

void Race::enter(const Contender& contender) {
  const Job job = buffers_.job(threads_);
  std::vector<Stopwatch> right;
  double best = 1e9;
  for (const Route& route : contender.routes(job)) {
    if (contender.name == "copy" ||
        buffers_.gives_right_result(route, job.workload.converts() && is_peer(contender.name))) {
      best = std::min(best, right.emplace_back(route).estimate());
    } else if (!is_peer(contender.name)) {
      throw std::runtime_error("restride's result is wrong for " + job.workload.name);
    } else {
      std::cerr << "one of " << contender.name << "'s routes is wrong for " << job.workload.name
                << ", and is left out\n";
    }
  }
  // Routes that are not far behind stay in, and the medians decide among them.
  for (const Stopwatch& watch : right) {
    if (watch.estimate() <= 2 * best) entries_.push_back({&contender, watch});
  }
}

double Race::run_round() {
  double ours = 0;
  // Whoever follows a streaming copy finds the shared cache cold, so no one always does.
  std::shuffle(entries_.begin(), entries_.end(), order_);
  for (Entry& entry : entries_) {
    // Idle workers spin for a while, on the cores that another pool is about to need.
    const auto let_workers_sleep = [&] {
      if (entry.contender->own_threads && threads_ > 1)
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
    };
    let_workers_sleep();
    const double seconds = entry.watch.sample();
    let_workers_sleep();
    if (entry.contender->name == "restride") ours = seconds;
  }
  return ours;
}

Times Race::medians() const {
  Times times;
  for (const Entry& entry : entries_) {
    double& best = times.emplace(entry.contender->name, entry.watch.seconds()).first->second;
    best = std::min(best, entry.watch.seconds());
  }
  return times;
}

}  // namespace restride::bench
