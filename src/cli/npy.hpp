// NumPy's .npy files, versions 1 to 3.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/errors.hpp"
#include "cli/files.hpp"
#include "restride/restride.hpp"

namespace restride::cli {

using Shape = std::vector<int64_t>;

struct NpyHeader {
  std::string descr;  // NumPy's spelling of the dtype, such as "<f4".
  DType dtype;
  bool fortran_order = false;
  Shape shape;

  // Saturates past what can be addressed.
  int64_t data_bytes() const;
  bool foreign_byte_order() const;
  // How NumPy saves a dtype that is not its own, such as bf16.
  bool is_raw_bytes() const { return descr.find('V') != std::string::npos; }
};

// For an array in this machine's byte order. NumPy has no bf16, which is written as two raw bytes.
NpyHeader npy_header(DType dtype, const Shape& shape);

// For arithmetic, which takes two raw bytes to be a bf16.
NpyHeader as_numbers(NpyHeader header);

// "(2, 3)", "(2,)" or "()".
std::string shape_text(const Shape& shape);

// For a sound file whose array has no layout to convert.
struct UnsupportedArray : Failure {
  using Failure::Failure;
};

// Also true of the first few bytes of one, and of none.
bool starts_as_npy(std::string_view file);

// The preamble is all that comes before the array. So many bytes of it tell its size.
inline constexpr int64_t npy_prefix_bytes = 12;
int64_t npy_preamble_bytes(std::string_view start);
// `data_bytes` is what follows it in the file.
NpyHeader parse_npy_preamble(std::string_view preamble, int64_t data_bytes);
std::string npy_preamble(const NpyHeader& header);

// Throws a Failure that names the cause, unless `file` is a whole .npy. Sets `data` to its array.
NpyHeader parse_npy(std::string_view file, const char*& data);

class NpyInput {
 public:
  explicit NpyInput(const std::string& path);

  const NpyHeader& header() const { return header_; }
  const void* data() const { return data_; }

 private:
  InputFile file_;
  NpyHeader header_;
  const char* data_ = nullptr;
};

class NpyOutput {
 public:
  NpyOutput(const std::string& path, const NpyHeader& header);

  void* data() const { return file_.data() + preamble_.size(); }
  void start_saving(std::int64_t bytes) const { file_.start_saving(bytes); }
  void commit() { file_.commit(); }

 private:
  std::string preamble_;
  OutputFile file_;
};

}  // namespace restride::cli
