// What restride-costs measures: things that should cost little beside a simpler twin.
#pragma once

#include <cstdint>
#include <restride/restride.hpp>
#include <string>
#include <vector>

#include "stopwatch.hpp"

namespace restride::bench {

// A tensor with its own memory, aligned to a cache line.
class Tensor {
 public:
  explicit Tensor(const Layout& layout)
      : layout_(layout), lines_(static_cast<std::size_t>(layout.size_bytes() / 64 + 1)) {}

  void* data() { return lines_.data(); }
  const Layout& layout() const { return layout_; }
  View view() { return {data(), layout_}; }

  // Ordinary numbers, some of which are out of the narrower dtypes' ranges.
  void fill_randomly();
  // Throws unless the two hold the same bytes.
  void require_equal(const Tensor& other, const std::string& what) const;

 private:
  struct alignas(64) Line {
    char bytes[64];
  };

  Layout layout_;
  std::vector<Line> lines_;
};

// Each checks its results, times its cases over so many rounds, and prints a table.
void report_overheads(int rounds);
void report_casts(int rounds);
void report_weights(int rounds);

}  // namespace restride::bench
