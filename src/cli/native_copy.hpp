#pragma once

#include "cli/npy.hpp"
#include "cli/workers.hpp"

namespace restride::cli {

// An array with the bytes of each number reversed, for a cast from the other byte order.
// It lies in a temporary file beside `output`, since it may not fit in memory.
class NativeCopy {
 public:
  NativeCopy(const NpyInput& input, const std::string& output, int threads)
      : file_(output, input.header().data_bytes()) {
    const DType type = input.header().dtype;
    const int64_t element_bytes = type.kind == DType::Kind::complex ? type.bytes / 2 : type.bytes;
    const Layout bytes(dtype::u8, "EB",
                       {input.header().data_bytes() / element_bytes, element_bytes});
    run_in_parallel(make_plan(bytes.flip('B'), bytes), input.data(), file_.data(), threads);
  }

  const void* data() const { return file_.data(); }

 private:
  OutputFile file_;  // Never committed.
};

}  // namespace restride::cli
