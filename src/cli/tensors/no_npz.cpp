// In place of npz.cpp, where libzip is missing.
#include "cli/errors.hpp"
#include "cli/tensors/npz.hpp"

namespace restride::cli {

constexpr const char* without_libzip =
    "an .npz needs libzip, which this restride was built without";

std::unique_ptr<TensorReader> read_npz(std::string_view /*file*/, const ReadingLimits& /*limits*/) {
  throw Failure(without_libzip);
}

std::unique_ptr<TensorWriter> write_npz(const std::string& /*path*/, const Contents& /*contents*/) {
  throw Failure(without_libzip);
}

}  // namespace restride::cli
