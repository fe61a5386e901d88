// Files of tensors: .npy, .npz, .safetensors and raw dumps, behind one way to read and one to
// write.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "cli/npy.hpp"

namespace restride::cli {

enum class FileKind { npy, npz, safetensors, raw };

// One tensor of a file, or something else that the file holds.
struct Entry {
  std::string name;
  NpyHeader array;  // An .npy's header describes a tensor of any file.
  int64_t bytes = 0;
  // If not empty, it is no array that restride knows, and can only be copied to its own kind of
  // file. For a .safetensors this is its dtype.
  std::string unknown_kind = {};
};

struct Contents {
  FileKind kind;
  std::vector<Entry> entries;
  std::optional<std::map<std::string, std::string>> metadata = {};
};

class TensorReader {
 public:
  virtual ~TensorReader() = default;

  // Calls `visit(index, bytes)` for each entry in order. The bytes last only as long as that call.
  virtual void read_each(const std::function<void(std::size_t, const char*)>& visit) const = 0;

  Contents contents;
  // Of an .npy, which numpy.save() can give more arrays after its first.
  int64_t unread_bytes = 0;
};

// The file appears on commit(), whole, or not at all.
class TensorWriter {
 public:
  virtual ~TensorWriter() = default;

  // Call it for each entry in order. `fill` gets room for the entry's bytes, which are all 0.
  virtual void write(std::size_t index, const std::function<void(char*)>& fill) = 0;
  virtual void commit() = 0;
};

struct ReadingLimits {
  // What an .npz's members may add up to. Without it, 1 GiB and 100 times the file's size.
  std::optional<int64_t> unzipped_bytes;
  std::string scratch_beside;  // A path in the folder where a member may be unzipped.
};

// The file's first bytes tell its kind. `name` is for an .npy's one tensor. Failures name the
// cause.
std::unique_ptr<TensorReader> read_tensors(std::string_view file, const std::string& name,
                                           const ReadingLimits& limits);
std::unique_ptr<TensorReader> read_raw(std::string_view file, const Entry& entry);

std::unique_ptr<TensorWriter> write_tensors(const std::string& path, const Contents& contents);

// "x.safetensors" gives that kind. A raw dump has no extension of its own.
std::optional<FileKind> kind_by_extension(const std::string& path);

// A 4-bit tensor as the bytes that hold it, with half as many along its last axis.
NpyHeader as_pairs(const NpyHeader& four_bits);

}  // namespace restride::cli
