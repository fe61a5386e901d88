// In place of npz.cpp, where libarchive is missing.
#include "cli/errors.hpp"
#include "cli/tensors/npz.hpp"

namespace restride::cli {

constexpr const char* without_libarchive =
    "an .npz needs libarchive, which this restride was built without";

std::unique_ptr<TensorReader> read_npz(std::string_view /*file*/, const ReadingLimits& /*limits*/) {
  throw Failure(without_libarchive);
}

std::unique_ptr<TensorWriter> write_npz(const std::string& /*path*/, const Contents& /*contents*/) {
  throw Failure(without_libarchive);
}

}  // namespace restride::cli
