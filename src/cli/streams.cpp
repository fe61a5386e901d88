#include "cli/streams.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <vector>

#include "cli/errors.hpp"
#include "cli/files.hpp"

namespace restride::cli {
namespace {

namespace fs = std::filesystem;

void copy_all(int from, const std::string& from_name, int to, const std::string& to_name) {
  std::vector<char> buffer(std::size_t{1} << 20);
  for (ssize_t got = 0; (got = read(from, buffer.data(), buffer.size())) != 0;) {
    if (got < 0) throw system_failure("read", from_name, errno);
    if (!write_all(to, {buffer.data(), static_cast<std::size_t>(got)}))
      throw system_failure("write", to_name, errno);
  }
}

// The open file that a name such as /dev/stdout or /dev/fd/3 stands for, or -1.
int descriptor_named(fs::path link) {
  constexpr int max_links = 40;
  std::error_code error;
  for (int links = 0; links < max_links && fs::is_symlink(link, error); ++links) {
    if (fs::equivalent(link.parent_path(), "/dev/fd", error)) return std::stoi(link.filename());
    link = link.parent_path() / fs::read_symlink(link, error);
  }
  return -1;
}

// Opening a file that is open already would lose its position, which the shell goes on from.
void open_stream(const std::string& path, int standard, int flags, Mapping& stream) {
  const int known = path == "-" ? standard : descriptor_named(path);
  stream.adopt(known >= 0 ? dup(known) : open(path.c_str(), flags | O_CLOEXEC));
  if (stream.descriptor() < 0) throw system_failure("open", path, errno);
  if (isatty(stream.descriptor()) != 0)
    throw Failure(path + " is a terminal; tensors need a file or a pipe");
}

}  // namespace

bool is_stream(const std::string& path) {
  std::error_code error;
  return path == "-" || fs::is_other(path, error) || descriptor_named(path) >= 0;
}

std::string scratch_path_for(const std::string& output) {
  if (!is_stream(output)) return output;
  const char* folder = std::getenv("TMPDIR");
  return std::string(folder != nullptr && *folder != 0 ? folder : "/tmp") + "/stream";
}

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t put = write(file, bytes.data(), bytes.size());
    if (put < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(put));
  }
  return true;
}

void end_stream(const std::string& path) {
  std::error_code error;
  if (fs::is_fifo(path, error))
    Mapping().adopt(open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
}

void read_stream(const std::string& path, int file) {
  Mapping stream;
  open_stream(path, STDIN_FILENO, O_RDONLY, stream);
  copy_all(stream.descriptor(), path, file, "a temporary file");
}

void write_stream(int file, const std::string& path) {
  Mapping stream;
  open_stream(path, STDOUT_FILENO, O_WRONLY, stream);
  lseek(file, 0, SEEK_SET);
  copy_all(file, "a temporary file", stream.descriptor(), path);
}

}  // namespace restride::cli
