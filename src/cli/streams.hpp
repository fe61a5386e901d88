// Pipes and devices. They cannot be mapped, so their bytes wait in a temporary file.
#pragma once

#include <string>
#include <string_view>

namespace restride::cli {

// Whether a path may be a stream. "-" is then standard input or output.
enum class Streams { refused, allowed };

// "-", a pipe, a device, or a name for an open file such as /dev/stdout. Renaming onto any of them
// would replace what was meant to be written to.
bool is_stream(const std::string& path);

// A path in whose folder there should be room for as much as goes to `output`.
std::string scratch_path_for(const std::string& output);

// Returns false on failure, with the cause in errno.
bool write_all(int file, std::string_view bytes);

// For a command that fails before it writes. A named pipe's reader would otherwise wait for ever.
void end_stream(const std::string& path);

// Each copies until its source ends.
void read_stream(const std::string& path, int file);
void write_stream(int file, const std::string& path);

}  // namespace restride::cli
