#include "file_list.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <set>

#include "cli/errors.hpp"

namespace restride::images {
namespace {

namespace fs = std::filesystem;

const char* const spill_name = "a temporary list of files";

bool has_image_extension(const fs::path& path) {
  static const std::set<std::string> extensions = {".jpg",  ".jpeg", ".jpe", ".jfif", ".png",
                                                   ".bmp",  ".webp", ".tif", ".tiff", ".gif",
                                                   ".avif", ".heic", ".heif"};
  std::string extension = path.extension().string();
  std::transform(extension.begin(), extension.end(), extension.begin(),
                 [](unsigned char c) { return std::tolower(c); });
  return extensions.count(extension) != 0;
}

}  // namespace

FileList::Spill::Spill() : file_(std::tmpfile()) {
  if (file_ == nullptr) throw cli::system_failure("create", spill_name, errno);
}

void FileList::Spill::append(const void* data, std::size_t bytes) {
  if (std::fwrite(data, 1, bytes, file_.get()) != bytes)
    throw cli::system_failure("write", spill_name, errno);
  bytes_ += static_cast<std::int64_t>(bytes);
}

void FileList::Spill::map() {
  if (std::fflush(file_.get()) != 0) throw cli::system_failure("write", spill_name, errno);
  mapping_.adopt(dup(fileno(file_.get())));
  mapping_.map(bytes_, true, spill_name);
}

FileList::FileList(const std::vector<std::string>& inputs, bool recursive) {
  std::vector<std::pair<std::int64_t, std::int64_t>> folders;
  for (const std::string& input : inputs) {
    std::error_code error;
    const fs::file_status status = fs::status(input, error);
    if (error) throw cli::system_failure("open", input, error.value());
    if (fs::is_directory(status)) {
      const std::int64_t first = size_;
      add_folder(input, recursive);
      folders.emplace_back(first, size_);
    } else {
      add_file(input);
    }
  }
  paths_.map();
  records_.map();
  auto* records = reinterpret_cast<Record*>(records_.data());
  for (const auto& [first, last] : folders) {
    std::sort(records + first, records + last, [&](const Record& a, const Record& b) {
      return std::strcmp(paths_.data() + a.path_offset, paths_.data() + b.path_offset) < 0;
    });
  }
}

void FileList::add_file(const std::string& path) {
  const Record record{paths_.bytes(), 0, {}, {}, 0, 0};
  records_.append(&record, sizeof record);
  paths_.append(path.c_str(), path.size() + 1);
  ++size_;
}

// Links to folders are not followed, so there can be no cycle.
void FileList::add_folder(const fs::path& folder, bool recursive) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error) throw cli::system_failure("open", folder.string(), error.value());
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().filename().string()[0] == '.') continue;
    const bool is_folder = entry.is_directory(error);
    if (is_folder && recursive && !entry.is_symlink(error)) {
      add_folder(entry.path(), recursive);
    } else if (!is_folder && has_image_extension(entry.path())) {
      add_file(entry.path().string());
    } else {
      ++ignored_;
    }
  }
}

}  // namespace restride::images
