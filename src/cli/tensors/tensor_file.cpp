#include "cli/tensors/tensor_file.hpp"

#include "cli/arguments.hpp"
#include "cli/errors.hpp"
#include "cli/tensors/npz.hpp"
#include "cli/tensors/safetensors.hpp"

namespace restride::cli {
namespace {

// For every kind but .npz: a preamble, and each entry's bytes as they are.
class FlatReader final : public TensorReader {
 public:
  FlatReader(std::string_view file, FlatContents flat)
      : file_(file), offsets_(std::move(flat.offsets)) {
    contents = std::move(flat.contents);
  }

  void read_each(const std::function<void(std::size_t, const char*)>& visit) const override {
    for (std::size_t i = 0; i < offsets_.size(); ++i) visit(i, file_.data() + offsets_[i]);
  }

 private:
  std::string_view file_;
  std::vector<int64_t> offsets_;
};

class FlatWriter final : public TensorWriter {
 public:
  FlatWriter(const std::string& path, const FlatPlacement& placement)
      : file_(path, placement.total_bytes, Streams::allowed), offsets_(placement.offsets) {
    placement.preamble.copy(file_.data(), placement.preamble.size());
  }

  void write(std::size_t index, const std::function<void(char*)>& fill) override {
    fill(file_.data() + offsets_[index]);
  }

  void commit() override { file_.commit(); }

 private:
  OutputFile file_;
  std::vector<int64_t> offsets_;
};

std::unique_ptr<TensorReader> read_npy(std::string_view file, const std::string& name) {
  const char* data = nullptr;
  const NpyHeader header = parse_npy(file, data);
  const int64_t offset = data - file.data();
  auto reader = std::make_unique<FlatReader>(
      file, FlatContents{{FileKind::npy, {{name, header, header.data_bytes()}}}, {offset}});
  reader->unread_bytes = static_cast<int64_t>(file.size()) - offset - header.data_bytes();
  return reader;
}

}  // namespace

std::unique_ptr<TensorReader> read_tensors(std::string_view file, const std::string& name,
                                           const ReadingLimits& limits) {
  if (looks_like_safetensors(file))
    return std::make_unique<FlatReader>(file, parse_safetensors(file));
  if (file.substr(0, 2) == "PK") return read_npz(file, limits);
  if (starts_as_npy(file)) return read_npy(file, name);
  throw Failure(
      "it is not a .npy file, an .npz or a .safetensors; a raw dump needs --input-shape and "
      "--input-dtype");
}

std::unique_ptr<TensorReader> read_raw(std::string_view file, const Entry& entry) {
  return std::make_unique<FlatReader>(file, FlatContents{{FileKind::raw, {entry}}, {0}});
}

std::unique_ptr<TensorWriter> write_tensors(const std::string& path, const Contents& contents) {
  if (contents.kind == FileKind::npz) return write_npz(path, contents);
  if (contents.kind == FileKind::safetensors)
    return std::make_unique<FlatWriter>(path, place_safetensors(contents));
  const Entry& only = contents.entries.at(0);
  const std::string preamble =
      contents.kind == FileKind::npy ? npy_preamble(as_pairs(only.array)) : "";
  const auto offset = static_cast<int64_t>(preamble.size());
  return std::make_unique<FlatWriter>(path, FlatPlacement{preamble, {offset}, offset + only.bytes});
}

std::optional<FileKind> kind_by_extension(const std::string& path) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  if (extension == ".npy") return FileKind::npy;
  if (extension == ".npz") return FileKind::npz;
  return extension == ".safetensors" ? std::optional(FileKind::safetensors) : std::nullopt;
}

NpyHeader as_pairs(const NpyHeader& four_bits) {
  if (dtype::bits(four_bits.dtype) != 4) return four_bits;
  Shape shape = four_bits.shape;
  if (shape.empty() || shape.back() % 2 != 0) {
    throw Failure(dtype::name(four_bits.dtype) + " is saved as pairs in u8, so the last of " +
                  shape_text(shape) + " must be even");
  }
  shape.back() /= 2;
  return npy_header(dtype::u8, shape);
}

}  // namespace restride::cli
