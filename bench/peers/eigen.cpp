// Eigen's shuffle, with merged axes.
#include "contenders.hpp"

#ifdef RESTRIDE_BENCH_EIGEN

#define EIGEN_USE_THREADS
#include <memory>
#include <unsupported/Eigen/CXX11/Tensor>

namespace restride::bench {
namespace {

template <class T, int Rank>
Route shuffle_route(const Job& job, const Permutation& permutation) {
  Eigen::array<Eigen::Index, Rank> from_shape;
  Eigen::array<Eigen::Index, Rank> to_shape;
  Eigen::array<int, Rank> axes;
  for (std::size_t i = 0; i < Rank; ++i) {
    axes[i] = permutation.axes[i];
    from_shape[i] = permutation.shape[i];
    to_shape[i] = permutation.shape.begin()[axes[i]];
  }
  const auto pool = job.threads > 1 ? std::make_shared<Eigen::ThreadPool>(job.threads) : nullptr;
  return [=] {
    const Eigen::TensorMap<const Eigen::Tensor<T, Rank, Eigen::RowMajor>> src(
        reinterpret_cast<const T*>(job.src), from_shape);
    Eigen::TensorMap<Eigen::Tensor<T, Rank, Eigen::RowMajor>> dst(reinterpret_cast<T*>(job.dst),
                                                                  to_shape);
    if (pool) {
      dst.device(Eigen::ThreadPoolDevice(pool.get(), job.threads)) = src.shuffle(axes);
    } else {
      dst = src.shuffle(axes);
    }
  };
}

template <class T, int Rank = 2>
Routes routes_for(const Job& job, const Permutation& permutation) {
  if (permutation.shape.size() == Rank) return {shuffle_route<T, Rank>(job, permutation)};
  if constexpr (Rank < 6) return routes_for<T, Rank + 1>(job, permutation);
  return {};
}

// Floating-point types, where there is one of the size, have Eigen's best packet support.
Routes routes(const Job& job) {
  const auto permutation = as_permutation(job.workload);
  switch (permutation ? job.workload.to.dtype().bytes : 0) {
    case 1: return routes_for<std::uint8_t>(job, *permutation);
    case 2: return routes_for<Eigen::half>(job, *permutation);
    case 4: return routes_for<float>(job, *permutation);
    case 8: return routes_for<double>(job, *permutation);
    default: return {};
  }
}

}  // namespace

Contender eigen_contender() { return {"Eigen", RESTRIDE_BENCH_EIGEN, routes, true}; }

}  // namespace restride::bench

#else

restride::bench::Contender restride::bench::eigen_contender() { return {"Eigen", "", nullptr}; }

#endif
