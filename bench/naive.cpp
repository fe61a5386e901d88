// The loops that people write by hand, compiled with -O3 for this machine.
#include <cstring>

#include "contenders.hpp"

namespace restride::bench {
namespace {

// Nested loops in the destination's order.
template <class T>
class StridedLoops {
 public:
  explicit StridedLoops(const Permutation& permutation) {
    std::vector<int64_t> strides(permutation.shape.size(), 1);
    for (std::size_t i = strides.size(); i-- > 1;)
      strides[i - 1] = strides[i] * permutation.shape[i];
    for (const int axis : permutation.axes) {
      loops_.push_back({permutation.shape.begin()[axis], strides.begin()[axis]});
    }
    while (loops_.size() < 2) loops_.push_back({1, 1});
    for (std::size_t i = 1; i < loops_.size(); ++i) slice_elements_ *= loops_[i].count;
  }

  void run(const Job& job) const {
    parallel_ranges(job.threads, loops_[0].count, [&](int64_t first, int64_t last) {
      walk(0, last - first, reinterpret_cast<const T*>(job.src) + first * loops_[0].stride,
           reinterpret_cast<T*>(job.dst) + first * slice_elements_);
    });
  }

 private:
  struct Loop {
    int64_t count;
    int64_t stride;
  };

  T* walk(std::size_t level, int64_t count, const T* __restrict src, T* __restrict dst) const {
    const int64_t stride = loops_[level].stride;
    const Loop inner = loops_[level + 1];
    if (level + 2 < loops_.size()) {
      for (int64_t i = 0; i < count; ++i) dst = walk(level + 1, inner.count, src + i * stride, dst);
      return dst;
    }
    for (int64_t i = 0; i < count; ++i) {
      for (int64_t j = 0; j < inner.count; ++j) *dst++ = src[i * stride + j * inner.stride];
    }
    return dst;
  }

  std::vector<Loop> loops_;
  int64_t slice_elements_ = 1;
};

// For each axis of the destination, the two offsets of each of its elements.
class IndexMap {
 public:
  explicit IndexMap(const Workload& workload) : element_bytes_(workload.to.dtype().bytes) {
    for (int i = 0; i < workload.to.rank(); ++i) {
      const char axis = workload.to.axis_name(i);
      axes_.emplace_back();
      for (int64_t k = 0; k < workload.to.extent(axis); ++k) {
        axes_.back().emplace_back(offset(workload.from, axis, k), offset(workload.to, axis, k));
      }
    }
  }

  void run(const Job& job) const {
    const Layout& to = job.workload.to;
    if (to.size_bytes() != to.element_count() * element_bytes_) {
      std::memset(job.dst, 0, static_cast<std::size_t>(to.size_bytes()));
    }
    parallel_ranges(
        job.threads, static_cast<int64_t>(axes_[0].size()), [&](int64_t first, int64_t last) {
          for (auto entry = axes_[0].begin() + first; entry != axes_[0].begin() + last; ++entry) {
            walk(1, job.src + entry->first, job.dst + entry->second);
          }
        });
  }

 private:
  static int64_t offset(const Layout& layout, char axis, int64_t index) {
    IntList coordinates;
    for (int i = 0; i < layout.rank(); ++i)
      coordinates.push_back(layout.axis_name(i) == axis ? index : 0);
    return layout.offset_bytes(coordinates);
  }

  void walk(std::size_t level, const std::uint8_t* src, std::uint8_t* dst) const {
    if (level == axes_.size()) {
      std::memcpy(dst, src, static_cast<std::size_t>(element_bytes_));
    } else if (level + 1 == axes_.size() && detail::is_power_of_two(element_bytes_) &&
               element_bytes_ <= 8) {
      with_word_type(element_bytes_, [&](auto word) {
        for (const auto& [from, to] : axes_[level]) std::memcpy(dst + to, src + from, sizeof word);
      });
    } else {
      for (const auto& [from, to] : axes_[level]) walk(level + 1, src + from, dst + to);
    }
  }

  std::vector<std::vector<std::pair<int64_t, int64_t>>> axes_;
  int64_t element_bytes_;
};

Routes routes(const Job& job) {
  if (job.workload.converts()) return naive_converting_routes(job);
  Routes result;
  if (const auto permutation = as_permutation(job.workload)) {
    with_word_type(job.workload.to.dtype().bytes, [&](auto word) {
      result.emplace_back(
          [job, loops = StridedLoops<decltype(word)>(*permutation)] { loops.run(job); });
    });
  }
  if (result.empty()) result.emplace_back([job, map = IndexMap(job.workload)] { map.run(job); });
  return result;
}

}  // namespace

Contender naive_contender() { return {"naive", "", routes}; }

void convert_by_index_map(const Job& job) {
  if (job.workload.converts()) return naive_converting_routes(job).at(0)();
  IndexMap(job.workload).run(job);
}

}  // namespace restride::bench
