#include "cli/streams.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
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
    for (ssize_t done = 0; done < got;) {
      const ssize_t put = write(to, buffer.data() + done, static_cast<std::size_t>(got - done));
      if (put < 0) throw system_failure("write", to_name, errno);
      done += put;
    }
  }
}

void open_stream(const std::string& path, int standard, int flags, Mapping& stream) {
  stream.adopt(path == "-" ? dup(standard) : open(path.c_str(), flags | O_CLOEXEC));
  if (stream.descriptor() < 0) throw system_failure("open", path, errno);
  if (isatty(stream.descriptor()) != 0)
    throw Failure(path + " is a terminal; tensors need a file or a pipe");
}

}  // namespace

bool is_stream(const std::string& path) {
  constexpr int max_links = 40;
  std::error_code error;
  if (path == "-" || fs::is_other(path, error)) return true;
  fs::path link = path;
  for (int links = 0; links < max_links && fs::is_symlink(link, error); ++links) {
    if (fs::equivalent(link.parent_path(), "/dev/fd", error)) return true;
    link = link.parent_path() / fs::read_symlink(link, error);
  }
  return false;
}

std::string scratch_path_for(const std::string& output) {
  return is_stream(output) ? (fs::temp_directory_path() / "stream").string() : output;
}

void read_stream(const std::string& path, int file) {
  Mapping stream;
  open_stream(path, STDIN_FILENO, O_RDONLY, stream);
  copy_all(stream.descriptor(), path, file, "a temporary file");
}

void write_stream(int file, const std::string& path) {
  Mapping stream;
  open_stream(path, STDOUT_FILENO, O_WRONLY | O_APPEND, stream);
  lseek(file, 0, SEEK_SET);
  copy_all(file, "a temporary file", stream.descriptor(), path);
}

}  // namespace restride::cli
