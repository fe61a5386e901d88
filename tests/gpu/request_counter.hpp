// Puts the accesses of a warp's threads together into requests, and counts what each would cost.
//
// Two threads share a request when they make their nth access of one kind and width at the same
// step of the same loops.
#pragma once

#include <algorithm>
#include <array>
#include <unordered_map>

#include "gpu/executor.hpp"

namespace restride::test {

class RequestCounter {
 public:
  using Operation = detail::gpu::Operation;

  void add(Index thread, std::uint64_t loop_position, Operation operation, Address address,
           Index bytes) {
    const Index lane = thread % lanes;
    std::uint64_t key = (loop_position << 12 | bytes << 2 | static_cast<Index>(operation)) << 12;
    while (requests_[key].is_active(lane)) ++key;
    Request& request = requests_[key];
    request.operation = operation;
    request.bytes = bytes;
    request.active |= 1U << lane;
    request.addresses[lane] = address;
  }

  void finish_warp(Traffic& traffic) {
    if (requests_.empty()) return;
    for (const auto& [key, request] : requests_) {
      if (request.operation == Operation::load) {
        traffic.loaded_sectors += sectors(request);
      } else if (request.operation == Operation::store) {
        traffic.stored_sectors += sectors(request);
      } else {
        traffic.bank_conflicts += conflicts(request);
      }
    }
    requests_.clear();
  }

 private:
  static constexpr Index lanes = detail::gpu::warp_threads;

  struct Request {
    bool is_active(Index lane) const { return (active >> lane & 1) != 0; }

    Operation operation;
    Index bytes;
    Index active;
    std::array<Address, lanes> addresses;
  };

  // The different values of address / unit among some lanes.
  static std::vector<Address> distinct(const Request& request, Index first, Index count,
                                       Address unit) {
    std::vector<Address> values;
    values.reserve(count);
    for (Index lane = first; lane < first + count; ++lane) {
      if (request.is_active(lane)) values.push_back(request.addresses[lane] / unit);
    }
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
  }

  static int64_t sectors(const Request& request) {
    return static_cast<int64_t>(distinct(request, 0, lanes, 32).size());
  }

  // One pass serves 128 bytes: a whole warp's words, half a warp's 8 bytes, or a quarter's 16. It
  // is repeated for each further word that one bank is asked for.
  static int64_t conflicts(const Request& request) {
    const Index unit = std::max<Index>(request.bytes, 4);
    const Index banks = 128 / unit;
    int64_t extra = 0;
    for (Index first = 0; first < lanes; first += banks) {
      std::array<int, lanes> asked{};
      for (const Address word : distinct(request, first, banks, unit)) ++asked[word % banks];
      extra += std::max(*std::max_element(asked.begin(), asked.end()) - 1, 0);
    }
    return extra;
  }

  std::unordered_map<std::uint64_t, Request> requests_;
};

}  // namespace restride::test
