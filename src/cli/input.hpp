// The file that a command reads, as its options say to take it.
#pragma once

#include "cli/commands.hpp"
#include "cli/tensors/tensor_file.hpp"

namespace restride::cli {

class Input {
 public:
  explicit Input(const Request& request);

  const TensorReader& reader() const { return *reader_; }
  const Contents& contents() const { return reader_->contents; }
  bool is_archive() const {
    return contents().kind == FileKind::npz || contents().kind == FileKind::safetensors;
  }

 private:
  InputFile file_;
  std::unique_ptr<TensorReader> reader_;
};

// "f32 (1, 3, 224, 224)".
std::string entry_text(const Entry& entry);

}  // namespace restride::cli
