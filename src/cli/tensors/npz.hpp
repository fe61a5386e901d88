// NumPy's .npz: a zip archive of .npy files.
#pragma once

#include "cli/tensors/tensor_file.hpp"

namespace restride::cli {

// Only one member at a time is unzipped, to a temporary file.
std::unique_ptr<TensorReader> read_npz(std::string_view file, const ReadingLimits& limits);

// Without compression, as numpy.savez() writes it.
std::unique_ptr<TensorWriter> write_npz(const std::string& path, const Contents& contents);

}  // namespace restride::cli
