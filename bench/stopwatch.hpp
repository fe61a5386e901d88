#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

namespace restride::bench {

// One call of whatever is timed, with everything planned beforehand.
using Route = std::function<void()>;

// Makes so many calls, and returns the seconds for one.
using Timer = std::function<double(std::int64_t calls)>;

inline Timer timer_of(Route route) {
  return [route = std::move(route)](std::int64_t calls) {
    const auto start = std::chrono::steady_clock::now();
    for (std::int64_t i = 0; i < calls; ++i) route();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
           static_cast<double>(calls);
  };
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

inline double geomean(const std::vector<double>& values) {
  double log_sum = 0;
  for (const double value : values) log_sum += std::log(value);
  return std::exp(log_sum / static_cast<double>(values.size()));
}

// Takes samples of a route that are each long enough for the clock.
class Stopwatch {
 public:
  explicit Stopwatch(Timer timer) : timer_(std::move(timer)), estimate_(timer_(1)) {
    if (!outlasts_caches()) estimate_ = std::min(estimate_, timer_(1));
  }

  explicit Stopwatch(const Route& route) : Stopwatch(timer_of(route)) {}

  double estimate() const { return estimate_; }

  double sample() {
    // Leaves the caches as this route leaves them, not as the one before did. A shared cache takes
    // several passes to fill again after a streaming copy.
    if (!outlasts_caches()) timer_(estimate_ < sample_seconds ? 3 : 1);
    samples_.push_back(
        timer_(1 + static_cast<std::int64_t>(sample_seconds / std::max(estimate_, 1e-9))));
    return samples_.back();
  }

  double seconds() const { return median(samples_); }

 private:
  static constexpr double sample_seconds = 1e-3;

  bool outlasts_caches() const { return estimate_ > 0.04; }

  Timer timer_;
  double estimate_;
  std::vector<double> samples_;
};

// The routes take turns, so that they share the machine's moods. Their order changes, since a route
// feels what the one before left in the caches.
inline std::vector<double> take_turns(std::vector<Stopwatch> watches, int rounds) {
  std::vector<std::size_t> order(watches.size());
  std::iota(order.begin(), order.end(), 0);
  std::minstd_rand random(1);
  for (int round = 0; round < rounds; ++round) {
    std::shuffle(order.begin(), order.end(), random);
    for (const std::size_t i : order) watches[i].sample();
  }
  std::vector<double> seconds(watches.size());
  std::transform(watches.begin(), watches.end(), seconds.begin(), std::mem_fn(&Stopwatch::seconds));
  return seconds;
}

inline std::vector<double> median_seconds(const std::vector<Route>& routes, int rounds) {
  return take_turns({routes.begin(), routes.end()}, rounds);
}

}  // namespace restride::bench
