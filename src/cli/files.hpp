// Files as memory. They are mapped, not loaded, so their size is not limited by the machine's.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "cli/streams.hpp"

namespace restride::cli {

// An open file descriptor, and perhaps a mapping of the whole file.
class Mapping {
 public:
  Mapping() = default;
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  void adopt(int descriptor) { descriptor_ = descriptor; }
  // `path` is for error messages.
  void map(std::int64_t bytes, bool writable, const std::string& path);

  int descriptor() const { return descriptor_; }
  char* data() const { return data_; }
  std::size_t size() const { return size_; }

 private:
  int descriptor_ = -1;
  char* data_ = nullptr;
  std::size_t size_ = 0;
};

class InputFile {
 public:
  explicit InputFile(const std::string& path, Streams streams = Streams::refused);

  std::string_view bytes() const { return {mapping_.data(), mapping_.size()}; }

 private:
  Mapping mapping_;
};

// A hidden name that nothing has, in the folder of `destination`, so that renaming to that is
// atomic.
std::filesystem::path temporary_beside(const std::filesystem::path& destination);

// The name for a file that is removed when this is destroyed, or when a signal ends the program.
class TemporaryPath {
 public:
  explicit TemporaryPath(const std::filesystem::path& destination);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Room that is all 0 at first. Unless it is small, it is a file with no name in the folder of
// `beside`, since it may not fit in memory.
class Scratch {
 public:
  Scratch(const std::string& beside, std::int64_t bytes);

  char* data() const { return data_; }

 private:
  std::vector<char> small_;
  Mapping file_;
  char* data_;
};

// Keeps other programs that take it from changing any file in the folder of `path`.
class FolderLock {
 public:
  explicit FolderLock(const std::string& path);

 private:
  Mapping folder_;
};

// A file that appears whole, on commit(), or not at all. Until then any old one is untouched, so
// the output may also be the input.
class OutputFile {
 public:
  // Reserves the space at once, so that a full disk is an error here and not a fault later.
  OutputFile(const std::string& path, std::int64_t bytes, Streams streams = Streams::refused);

  char* data() const { return mapping_.data(); }
  // For writing one whose size was not known.
  int descriptor() const { return mapping_.descriptor(); }
  // A hint that the first so many bytes are finished. The disk can then take them while the rest is
  // made, which leaves commit() less to wait for.
  void start_saving(std::int64_t bytes) const;
  // Does the part of commit() that can take long or fail, for when two files are to appear
  // together.
  void sync() const;
  void commit();

 private:
  std::string path_;
  bool is_stream_;
  std::filesystem::path destination_;
  TemporaryPath temporary_;
  Mapping mapping_;
};

// As an OutputFile.
void write_text(const std::string& path, std::string_view text);

}  // namespace restride::cli
