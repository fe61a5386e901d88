#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace restride::images {

// Files that appear in a folder together, on commit(), or not at all. Until then they collect in a
// hidden folder, which is removed on failure or an interrupt.
class OutputFolder {
 public:
  explicit OutputFolder(const std::string& path);
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;
  ~OutputFolder();

  // Threads may call it at once. It throws after an interrupt, or once a mapped input has been cut
  // short, so that they stop.
  void write(const std::string& name, const std::vector<unsigned char>& bytes) const;

  // Files of the same names are replaced, and others are left.
  void commit();

 private:
  std::filesystem::path destination_;
  std::filesystem::path hidden_;
  bool existed_;
};

}  // namespace restride::images
