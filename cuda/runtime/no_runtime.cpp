// The runtime of a build without the CUDA toolkit, whose `restride explain` still plans for GPUs.
#include "cuda/runtime/runtime.hpp"

namespace restride::detail::gpu::runtime {
namespace {

Status absent() {
  return fail(StatusCode::no_device, "this program was built without the CUDA toolkit");
}

}  // namespace

Status query(CudaSystem& system) {
  system = {};
  return absent();
}
Status query(int /*gpu*/, CudaDevice& /*device*/) { return absent(); }
Status count_multiprocessors(int /*gpu*/, int& /*count*/) { return absent(); }
Status get_current(int& /*gpu*/) { return absent(); }
Status push_current(int /*gpu*/) { return absent(); }
void pop_current() {}
Status find_reach(const void* /*address*/, int /*gpu*/, Reach& /*reach*/) { return absent(); }
Status is_capturing(CUstream_st* /*stream*/, bool& /*capturing*/) { return absent(); }
Status launch(const Launch& /*launch*/, CUstream_st* /*stream*/) { return absent(); }
Status copy(const Copy& /*copy*/, CUstream_st* /*stream*/) { return absent(); }
Status synchronise(CUstream_st* /*stream*/) { return absent(); }
Status allocate(int64_t /*bytes*/, void*& /*memory*/) { return absent(); }
void release(void* /*memory*/) {}

}  // namespace restride::detail::gpu::runtime
