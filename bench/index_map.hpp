// Goes through a conversion's elements by per-axis tables of offsets. It shares nothing with the
// library's lowering, so it also gives the result that the contenders are checked against.
#pragma once

#include <vector>

#include "contenders.hpp"

namespace restride::bench {

class IndexMap {
 public:
  IndexMap(const Layout& from, const Layout& to)
      : origin_{offset(from, ' ', 0), offset(to, ' ', 0)} {
    for (int i = 0; i < to.rank(); ++i) {
      const char axis = to.axis_name(i);
      axes_.emplace_back();
      for (int64_t k = 0; k < to.extent(axis); ++k)
        axes_.back().push_back(
            {offset(from, axis, k) - origin_.src, offset(to, axis, k) - origin_.dst});
    }
  }

  // Calls `visit(src, dst)` for each element.
  template <class Visit>
  void run(const Job& job, Visit visit) const {
    parallel_ranges(
        job.threads, static_cast<int64_t>(axes_[0].size()), [&](int64_t first, int64_t last) {
          for (auto entry = axes_[0].begin() + first; entry != axes_[0].begin() + last; ++entry)
            walk(1, job.src + origin_.src + entry->src, job.dst + origin_.dst + entry->dst, visit);
        });
  }

 private:
  struct Offsets {
    int64_t src;
    int64_t dst;
  };

  static int64_t offset(const Layout& layout, char axis, int64_t index) {
    IntList coordinates;
    for (int i = 0; i < layout.rank(); ++i)
      coordinates.push_back(layout.axis_name(i) == axis ? index : 0);
    return layout.offset_bytes(coordinates);
  }

  template <class Visit>
  void walk(std::size_t level, const std::uint8_t* src, std::uint8_t* dst, Visit visit) const {
    if (level == axes_.size()) {
      visit(src, dst);
    } else if (level + 1 == axes_.size()) {
      for (const Offsets& offsets : axes_[level]) visit(src + offsets.src, dst + offsets.dst);
    } else {
      for (const Offsets& offsets : axes_[level])
        walk(level + 1, src + offsets.src, dst + offsets.dst, visit);
    }
  }

  Offsets origin_;
  std::vector<std::vector<Offsets>> axes_;
};

}  // namespace restride::bench
