// OpenBLAS's out-of-place transposes, for elements of 4 and 8 bytes. They multiply by 1, which
// keeps the benchmark's numbers as they are.
#include "peers/transposes.hpp"

#ifdef RESTRIDE_BENCH_OPENBLAS

// Declared here, since the name of its header differs between distributions.
extern "C" {
void cblas_somatcopy(int order, int transpose, int rows, int cols, float alpha, const float* src,
                     int src_pitch, float* dst, int dst_pitch);
void cblas_domatcopy(int order, int transpose, int rows, int cols, double alpha, const double* src,
                     int src_pitch, double* dst, int dst_pitch);
char* openblas_get_config();
}

namespace restride::bench {
namespace {

template <class Real, class Function>
Route route_by(const Job& job, const BatchedTranspose& t, Function function) {
  constexpr int row_major = 101;
  constexpr int transposed = 112;
  return for_each_piece(job, t, [=](const Piece& p) {
    function(row_major, transposed, p.rows, p.cols, 1, reinterpret_cast<const Real*>(p.src),
             static_cast<int>(p.src_pitch / sizeof(Real)), reinterpret_cast<Real*>(p.dst),
             static_cast<int>(p.dst_pitch / sizeof(Real)));
  });
}

Routes openblas_routes(const Job& job) {
  const auto t = as_batched_transpose(job.workload);
  const int64_t unit_bytes = t ? t->run * job.workload.to.dtype().bytes : 0;
  if (unit_bytes == 4) return {route_by<float>(job, *t, cblas_somatcopy)};
  if (unit_bytes == 8) return {route_by<double>(job, *t, cblas_domatcopy)};
  return {};
}

}  // namespace

// Its description starts with its name and its version.
Contender openblas_contender() {
  const std::string config = openblas_get_config();
  const std::size_t start = config.find(' ') + 1;
  return {"OpenBLAS", config.substr(start, config.find(' ', start) - start), openblas_routes};
}

}  // namespace restride::bench

#else

restride::bench::Contender restride::bench::openblas_contender() {
  return {"OpenBLAS", "", nullptr};
}

#endif
