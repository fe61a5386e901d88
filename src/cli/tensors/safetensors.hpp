// The .safetensors format: the length of a header, that header as JSON, and then the tensors'
// bytes, with no gaps between them.
#pragma once

#include "cli/tensors/tensor_file.hpp"

namespace restride::cli {

// A file whose entries lie in it as they are, each at an offset from its start.
struct FlatContents {
  Contents contents;
  std::vector<int64_t> offsets;
};

// The same for one that is to be written.
struct FlatPlacement {
  std::string preamble;
  std::vector<int64_t> offsets;
  int64_t total_bytes;
};

bool looks_like_safetensors(std::string_view file);

// Throws a Failure that names the cause, unless the entries cover the data exactly once. They come
// in the order of their bytes.
FlatContents parse_safetensors(std::string_view file);

// Throws if the format has no dtype for an entry.
FlatPlacement place_safetensors(const Contents& contents);

}  // namespace restride::cli
