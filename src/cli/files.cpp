#include "cli/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <random>

#include "cli/errors.hpp"

namespace restride::cli {
namespace {

namespace fs = std::filesystem;

// The temporary files that a signal handler must remove. A program has few at a time.
std::array<std::atomic<const char*>, 8> pending_files;

extern "C" void remove_pending_files(int signal_number) {
  for (const auto& pending : pending_files) {
    if (const char* path = pending.load()) unlink(path);
  }
  if (signal_number == SIGBUS) {
    constexpr std::string_view message = "a file was cut short, or its disk failed, while in use\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
    _exit(1);
  }
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void handle_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGBUS}) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(number, remove_pending_files) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // Turns a file size limit into an error code.
}

// Renaming would replace a link or a device itself, which is never what was meant.
fs::path resolve_destination(const std::string& path) {
  constexpr int max_links = 40;
  std::error_code error;
  if (fs::exists(path, error)) {
    if (!fs::is_regular_file(path, error))
      throw Failure("cannot write " + path + ": not a regular file");
    if (access(path.c_str(), W_OK) != 0) throw system_failure("write", path, errno);
  }
  fs::path destination = path;
  for (int links = 0; fs::is_symlink(destination, error); ++links) {
    if (links == max_links) throw system_failure("write", path, ELOOP);
    destination = destination.parent_path() / fs::read_symlink(destination);
  }
  return destination;
}

void reserve_and_map(Mapping& file, std::int64_t bytes, const std::string& path) {
#ifdef __APPLE__
  const int error = ftruncate(file.descriptor(), bytes) == 0 ? 0 : errno;
#else
  const int error = bytes == 0 ? 0 : posix_fallocate(file.descriptor(), 0, bytes);
#endif
  if (error != 0)
    throw system_failure("reserve " + std::to_string(bytes) + " bytes for", path, error);
  file.map(bytes, true, path);
}

// `path` is for the error message.
int create(const TemporaryPath& temporary, mode_t mode, const std::string& path) {
  const int descriptor =
      open(temporary.path().c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (descriptor < 0) throw system_failure("write", path, errno);
  return descriptor;
}

std::string temporary_text(const fs::path& beside) {
  return "a temporary file in " + (beside.has_parent_path() ? beside.parent_path().string() : ".");
}

int create_nameless(const std::string& beside) {
  return create(TemporaryPath(beside), 0600, temporary_text(beside));
}

// Only root may give a file away, but its owner may still keep its group.
void copy_owner_and_mode(const struct stat& old, int descriptor) {
  [[maybe_unused]] const bool is_kept = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                                        fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;
  fchmod(descriptor, old.st_mode & 0777);
}

}  // namespace

Mapping::~Mapping() {
  if (data_ != nullptr) munmap(data_, size_);
  if (descriptor_ >= 0) close(descriptor_);
}

void Mapping::map(std::int64_t bytes, bool writable, const std::string& path) {
  if (bytes == 0) return;
  const auto size = static_cast<std::size_t>(bytes);
  void* data =
      mmap(nullptr, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, descriptor_, 0);
  if (data == MAP_FAILED) throw system_failure("map", path, errno);
  data_ = static_cast<char*>(data);
  size_ = size;
}

InputFile::InputFile(const std::string& path, Streams streams) {
  if (streams == Streams::allowed && is_stream(path)) {
    mapping_.adopt(create_nameless(scratch_path_for(path)));
    read_stream(path, mapping_.descriptor());
  } else {
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    mapping_.adopt(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  }
  struct stat status {};
  if (mapping_.descriptor() < 0 || fstat(mapping_.descriptor(), &status) != 0) {
    throw system_failure("open", path, errno);
  }
  if (!S_ISREG(status.st_mode)) throw Failure("cannot read " + path + ": not a regular file");
  std::signal(SIGBUS, remove_pending_files);  // For a file that is cut short while it is mapped.
  mapping_.map(status.st_size, false, path);
}

fs::path temporary_beside(const fs::path& destination) {
  return destination.parent_path() /
         (".restride-" + std::to_string(getpid()) + "-" + std::to_string(std::random_device()()));
}

TemporaryPath::TemporaryPath(const fs::path& destination) : path_(temporary_beside(destination)) {
  handle_signals();
  for (auto& pending : pending_files) {
    const char* vacant = nullptr;
    if (pending.compare_exchange_strong(vacant, path_.c_str())) return;
  }
  throw std::logic_error("too many temporary files at once");
}

TemporaryPath::~TemporaryPath() {
  unlink(path_.c_str());
  for (auto& pending : pending_files) {
    if (pending == path_.c_str()) pending = nullptr;
  }
}

Scratch::Scratch(const std::string& beside, std::int64_t bytes) {
  constexpr std::int64_t max_small_bytes = std::int64_t{1} << 20;
  if (bytes <= max_small_bytes) {
    small_.resize(static_cast<std::size_t>(bytes) + 1);  // So that data() is never null.
    data_ = small_.data();
    return;
  }
  file_.adopt(create_nameless(beside));
  reserve_and_map(file_, bytes, temporary_text(beside));
  data_ = file_.data();
}

// The file itself cannot be locked, since each writer replaces it with another.
FolderLock::FolderLock(const std::string& path) {
  folder_.adopt(
      open((resolve_destination(path).parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC));
  if (folder_.descriptor() < 0) throw system_failure("write", path, errno);
  flock(folder_.descriptor(),
        LOCK_EX);  // Some network file systems have no locks, and must still work.
}

OutputFile::OutputFile(const std::string& path, std::int64_t bytes, Streams streams)
    : path_(path),
      is_stream_(streams == Streams::allowed && is_stream(path)),
      destination_(is_stream_ ? fs::path(scratch_path_for(path)) : resolve_destination(path)),
      temporary_(destination_) {
  mapping_.adopt(create(temporary_, is_stream_ ? 0600 : 0666,
                        is_stream_ ? temporary_text(destination_) : path));
  struct stat old {};
  if (!is_stream_ && stat(destination_.c_str(), &old) == 0)
    copy_owner_and_mode(old, mapping_.descriptor());
  reserve_and_map(mapping_, bytes, path);
}

void OutputFile::start_saving([[maybe_unused]] std::int64_t bytes) const {
#ifdef __linux__
  if (bytes > 0) sync_file_range(mapping_.descriptor(), 0, bytes, SYNC_FILE_RANGE_WRITE);
#endif
}

void OutputFile::sync() const {
  const int result = mapping_.size() != 0 ? msync(mapping_.data(), mapping_.size(), MS_SYNC)
                                          : fsync(mapping_.descriptor());
  if (result != 0) throw system_failure("write", path_, errno);
}

void OutputFile::commit() {
  if (is_stream_) return write_stream(mapping_.descriptor(), path_);
  sync();  // Or a power cut could leave the name on an empty file.
  if (rename(temporary_.path().c_str(), destination_.c_str()) != 0)
    throw system_failure("write", path_, errno);
}

void write_text(const std::string& path, std::string_view text) {
  OutputFile file(path, static_cast<std::int64_t>(text.size()));
  text.copy(file.data(), text.size());
  file.commit();
}

}  // namespace restride::cli
