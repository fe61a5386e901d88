#include "cli/npy.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace restride::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = std::size_t{1} << 20;
constexpr int64_t overflowed = INT64_MAX;
constexpr std::size_t data_alignment = 64;
constexpr char native_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

// Strings, dates and long doubles have a fixed size, which is all that moving them needs.
DType parse_descr(const std::string& descr) {
  const std::size_t at = descr.find_first_not_of("<>|=");
  const char letter = at <= 1 ? descr[at] : '?';
  if (letter == 'O')
    throw UnsupportedArray("it holds Python objects, which have no layout to convert");
  int32_t size = 0;
  const char* end = descr.data() + descr.size();
  const bool known = std::string_view("biufcmMSUV").find(letter) != std::string_view::npos;
  const char* rest = known ? std::from_chars(descr.data() + at + 1, end, size).ptr : end;
  const bool has_time_unit =
      (letter == 'm' || letter == 'M') && rest != end && *rest == '[' && descr.back() == ']';
  if (size < 1 || (rest != end && !has_time_unit) || descr.size() > 32 ||
      descr != printable(descr) || descr.find_first_of("'\\") != std::string::npos) {
    throw UnsupportedArray("its dtype '" + descr.substr(0, 32) + "' is not supported");
  }
  for (const DType type : dtype::all()) {
    if (dtype::numpy_kind(type) == letter && type.bytes == size) return type;
  }
  return dtype::opaque(letter == 'U' ? int64_t{4} * size : size);
}

// Reads the header's Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  NpyHeader parse() {
    NpyHeader header{};
    std::set<std::string> keys;
    expect("{");
    while (!take("}")) {
      const std::string key = string();
      expect(":");
      if (key == "descr") {
        if (take("[") || take("("))
          throw UnsupportedArray("its dtype is structured; save each field as an array of its own");
        header.descr = string();
      } else if (key == "fortran_order") {
        header.fortran_order = take("True");
        if (!header.fortran_order) expect("False");
      } else if (key == "shape") {
        header.shape = tuple();
      } else {
        throw Failure("its header has an unknown key '" + key.substr(0, 32) + "'");
      }
      keys.insert(key);
      separator("}");
    }
    if (keys.size() != 3) throw Failure("its header lacks descr, fortran_order or shape");
    if (take("") && !rest_.empty()) throw malformed("its end");
    header.dtype = parse_descr(header.descr);
    return header;
  }

 private:
  Failure malformed(const std::string& expected) const {
    return Failure{"its header is malformed: expected " + expected + " at \"" +
                   printable(rest_.substr(0, 20)) + "\""};
  }

  bool take(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!starts_with(rest_, token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(const std::string& token) {
    if (!take(token)) throw malformed(token);
  }

  // The last comma is optional.
  void separator(std::string_view closer) {
    if (!take(",") && !starts_with(rest_, closer)) throw malformed("a comma");
  }

  std::string string() {
    const char quote = take("'") ? '\'' : take("\"") ? '"' : '\0';
    const std::size_t length = rest_.find(quote);
    if (quote == '\0' || length == std::string_view::npos) throw malformed("a string");
    std::string value(rest_.substr(0, length));
    rest_.remove_prefix(length + 1);
    return value;
  }

  Shape tuple() {
    Shape shape;
    expect("(");
    while (!take(")")) {
      int64_t extent = -1;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extent);
      if (error != std::errc() || extent < 0) throw malformed("an extent from 0 to 2^63 - 1");
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      take("L");  // Python 2 wrote long integers so.
      shape.push_back(extent);
      if (shape.size() > max_rank)
        throw UnsupportedArray("it has more than " + std::to_string(max_rank) + " axes");
      separator(")");
    }
    return shape;
  }

  std::string_view rest_;
};

std::size_t version_of(std::string_view start) {
  return static_cast<unsigned char>(start[magic.size()]);
}
std::size_t length_field_bytes(std::string_view start) { return version_of(start) == 1 ? 2 : 4; }

}  // namespace

int64_t NpyHeader::data_bytes() const {
  int64_t bytes = dtype.bytes;
  if (std::count(shape.begin(), shape.end(), 0) != 0) return 0;
  for (const int64_t extent : shape)
    bytes = bytes > overflowed / extent ? overflowed : bytes * extent;
  return dtype::bits(dtype) == 4 && bytes != overflowed ? (bytes + 1) / 2 : bytes;
}

bool NpyHeader::foreign_byte_order() const {
  return (descr[0] == '<' || descr[0] == '>') && descr[0] != native_order && dtype.bytes > 1;
}

NpyHeader npy_header(DType dtype, const Shape& shape) {
  const char letter = dtype::numpy_kind(dtype) != 0 ? dtype::numpy_kind(dtype) : 'V';
  const char order = dtype.bytes == 1 || letter == 'V' ? '|' : native_order;
  return {std::string{order, letter} + std::to_string(dtype.bytes), dtype, false, shape};
}

NpyHeader as_numbers(NpyHeader header) {
  if (header.dtype == dtype::opaque(2) && header.is_raw_bytes()) header.dtype = dtype::bf16;
  return header;
}

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const int64_t extent : shape) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

// Version 1 always suffices: the rank and the dtype's spelling are bounded.
std::string npy_preamble(const NpyHeader& header) {
  if (header.shape.size() > max_permuted_rank) throw Failure("NumPy has no arrays of over 64 axes");
  std::string text = "{'descr': '" + header.descr +
                     "', 'fortran_order': " + (header.fortran_order ? "True" : "False") +
                     ", 'shape': " + shape_text(header.shape) + ", }";
  const std::size_t fixed_bytes = magic.size() + 4;
  text.append(data_alignment - 1 - (fixed_bytes + text.size()) % data_alignment, ' ') += '\n';
  return std::string(magic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

bool starts_as_npy(std::string_view file) {
  return starts_with(magic, file.substr(0, magic.size()));
}

int64_t npy_preamble_bytes(std::string_view start) {
  if (start.empty()) throw Failure("it is empty");
  if (!starts_as_npy(start)) throw Failure("it is not a .npy file");
  if (start.size() < npy_prefix_bytes) throw Failure("it is truncated within its header");
  if (version_of(start) < 1 || version_of(start) > 3)
    throw Failure("its .npy version is " + std::to_string(version_of(start)) + ", not 1 to 3");
  const std::string_view length = start.substr(magic.size() + 2, length_field_bytes(start));
  std::size_t header_bytes = 0;
  for (auto byte = length.rbegin(); byte != length.rend(); ++byte) {
    header_bytes = header_bytes << 8 | static_cast<unsigned char>(*byte);
  }
  if (header_bytes > max_header_bytes) {
    throw Failure("its header claims " + std::to_string(header_bytes) + " bytes; the limit is " +
                  std::to_string(max_header_bytes));
  }
  if (header_bytes < 2) throw Failure("its header is empty");
  return static_cast<int64_t>(magic.size() + 2 + length.size() + header_bytes);
}

NpyHeader parse_npy_preamble(std::string_view preamble, int64_t data_bytes) {
  if (static_cast<int64_t>(preamble.size()) < npy_preamble_bytes(preamble))
    throw Failure("it is truncated within its header");
  NpyHeader header =
      HeaderParser(preamble.substr(magic.size() + 2 + length_field_bytes(preamble))).parse();
  if (header.data_bytes() == overflowed)
    throw Failure("its shape " + shape_text(header.shape) + " overflows");
  if (header.data_bytes() > data_bytes) {
    throw Failure("it is truncated: shape " + shape_text(header.shape) + " needs " +
                  std::to_string(header.data_bytes()) + " bytes of data, and it has " +
                  std::to_string(data_bytes));
  }
  return header;
}

NpyHeader parse_npy(std::string_view file, const char*& data) {
  if (starts_with(file, "PK"))
    throw Failure("it is an .npz or another zip archive; unzip it to get .npy files");
  const std::string_view preamble =
      file.substr(0, static_cast<std::size_t>(npy_preamble_bytes(file)));
  data = file.data() + preamble.size();
  return parse_npy_preamble(preamble, static_cast<int64_t>(file.size() - preamble.size()));
}

NpyInput::NpyInput(const std::string& path) : file_(path) {
  try {
    header_ = parse_npy(file_.bytes(), data_);
  } catch (const Failure& failure) {
    throw Failure("cannot read " + path + ": " + failure.what());
  }
}

NpyOutput::NpyOutput(const std::string& path, const NpyHeader& header)
    : preamble_(npy_preamble(header)),
      file_(path, static_cast<int64_t>(preamble_.size()) + header.data_bytes()) {
  preamble_.copy(file_.data(), preamble_.size());
}

}  // namespace restride::cli
