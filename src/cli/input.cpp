#include "cli/input.hpp"

#include <iostream>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"

namespace restride::cli {

Input::Input(const Request& request) : file_(request.input, Streams::allowed) {
  const std::string_view bytes = file_.bytes();
  const std::string name =
      request.input == "-" ? "tensor" : std::filesystem::path(request.input).stem().string();
  if (!request.input_shape.empty()) {
    const NpyHeader array = npy_header(parse_dtype(request.input_dtype),
                                       parse_integers("--input-shape", request.input_shape));
    reader_ = read_raw(bytes, {name, array, static_cast<int64_t>(bytes.size())});
    return;
  }
  try {
    reader_ = read_tensors(bytes, name,
                           {request.max_unzipped_bytes,
                            scratch_path_for(request.output.empty() ? "-" : request.output)});
  } catch (const Failure& failure) {
    throw Failure("cannot read " + request.input + ": " + failure.what());
  }
}

std::string entry_text(const Entry& entry) {
  if (!entry.unknown_kind.empty())
    return std::to_string(entry.bytes) + " bytes (" + entry.unknown_kind + ")";
  const NpyHeader& array = entry.array;
  const bool has_name = array.dtype.kind != DType::Kind::opaque && !array.foreign_byte_order();
  return (has_name ? dtype::name(array.dtype) : "'" + array.descr + "'") + " " +
         shape_text(array.shape) + (array.fortran_order ? " in Fortran order" : "");
}

void info_command(const Request& request) {
  const Input input(request);
  int64_t bytes = 0;
  for (const Entry& entry : input.contents().entries) {
    std::cout << printable(entry.name) << '\t' << printable(entry_text(entry)) << '\n';
    bytes += entry.bytes;
  }
  const std::size_t count = input.contents().entries.size();
  std::cout << count << (count == 1 ? " tensor, " : " tensors, ") << bytes << " bytes\n";
  if (input.reader().unread_bytes != 0)
    std::cout << input.reader().unread_bytes << " more bytes follow it\n";
  for (const auto& [key, value] :
       input.contents().metadata.value_or(std::map<std::string, std::string>()))
    std::cout << "metadata " << printable(key) << ": " << printable(value) << '\n';
}

}  // namespace restride::cli
