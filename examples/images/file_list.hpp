// The images to pack, in order, with a record for each.
#pragma once

#include <cstdio>
#include <memory>
#include <restride/resize.hpp>
#include <string>
#include <vector>

#include "cli/files.hpp"

namespace restride::images {

// What the manifest says about one image.
struct Record {
  std::int64_t path_offset;
  std::int64_t row;  // -1 if it is skipped.
  ImageSize size;    // As decoded and turned upright.
  ImageSize scaled;
  std::int64_t top;  // Of the scaled image in its row; negative where it is cropped.
  std::int64_t left;
};

// Paths and records are kept in mapped temporary files, so the heap does not grow with their
// number.
class FileList {
 public:
  // A file is taken as it is. A folder gives the files with an image's extension, in name order.
  FileList(const std::vector<std::string>& inputs, bool recursive);

  std::int64_t size() const { return size_; }
  Record& operator[](std::int64_t index) const {
    return reinterpret_cast<Record*>(records_.data())[index];
  }
  const char* path(std::int64_t index) const { return paths_.data() + (*this)[index].path_offset; }

  // Files and subfolders that are neither images nor hidden.
  std::int64_t ignored() const { return ignored_; }

 private:
  // Written as a stream, and then mapped.
  class Spill {
   public:
    Spill();
    void append(const void* data, std::size_t bytes);
    void map();
    char* data() const { return mapping_.data(); }
    std::int64_t bytes() const { return bytes_; }

   private:
    struct Close {
      void operator()(std::FILE* file) const { std::fclose(file); }
    };
    std::unique_ptr<std::FILE, Close> file_;
    cli::Mapping mapping_;
    std::int64_t bytes_ = 0;
  };

  void add_file(const std::string& path);
  void add_folder(const std::filesystem::path& folder, bool recursive);

  Spill paths_;
  Spill records_;
  std::int64_t size_ = 0;
  std::int64_t ignored_ = 0;
};

}  // namespace restride::images
