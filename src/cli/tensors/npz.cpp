#include "cli/tensors/npz.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <set>

#include "cli/errors.hpp"

namespace restride::cli {
namespace {

constexpr std::string_view suffix = ".npy";
constexpr int64_t usual_unzipped_bytes = int64_t{1} << 30;
constexpr int64_t usual_expansion = 100;
// libarchive takes no more than an int's worth of bytes at a time.
constexpr int64_t max_piece_bytes = int64_t{1} << 30;

using Archive = std::unique_ptr<archive, decltype(&archive_free)>;

// libarchive gives and takes names in the locale's encoding.
Archive own(archive* zip) {
  std::setlocale(LC_CTYPE, "C.UTF-8");
  return {zip, archive_free};
}

std::string error_of(const Archive& zip) {
  const char* error = archive_error_string(zip.get());
  return error != nullptr ? error : "its zip directory is missing, as in a truncated file";
}

// Goes through an archive's files in order.
class Unzipper {
 public:
  explicit Unzipper(std::string_view file) : zip_(own(archive_read_new())) {
    archive_read_support_format_zip_seekable(zip_.get());
    if (archive_read_open_memory(zip_.get(), file.data(), file.size()) != ARCHIVE_OK)
      throw Failure("it is a truncated or damaged zip archive: " + error_of(zip_));
  }

  bool next() {
    archive_entry* member = nullptr;
    do {
      const int result = archive_read_next_header(zip_.get(), &member);
      if (result == ARCHIVE_EOF) return false;
      if (result != ARCHIVE_OK || archive_entry_pathname(member) == nullptr)
        throw Failure("it is a damaged zip archive: " + error_of(zip_));
    } while (archive_entry_filetype(member) == AE_IFDIR);
    name = archive_entry_pathname(member);
    left_bytes = archive_entry_size(member);
    return true;
  }

  void read(char* into, int64_t bytes) {
    for (left_bytes -= bytes; bytes > 0;) {
      const la_ssize_t got = archive_read_data(
          zip_.get(), into, static_cast<std::size_t>(std::min(bytes, max_piece_bytes)));
      if (got <= 0) throw damaged(got == 0 ? "it is shorter than it claims" : error_of(zip_));
      into += got;
      bytes -= got;
    }
  }

  // Only reading past the end checks the checksum.
  void finish() {
    char extra = 0;
    const la_ssize_t got = archive_read_data(zip_.get(), &extra, 1);
    if (got != 0) throw damaged(got > 0 ? "it is longer than it claims" : error_of(zip_));
  }

  std::string name;
  int64_t left_bytes = 0;

 private:
  Failure damaged(const std::string& why) const {
    return Failure{"the member " + name + " is damaged: " + why};
  }

  Archive zip_;
};

Entry entry_of(Unzipper& member) {
  const int64_t bytes = member.left_bytes;
  Entry other{member.name, npy_header(dtype::u8, {bytes}), bytes, "no .npy"};
  const std::size_t stem = member.name.size() - std::min(member.name.size(), suffix.size());
  if (member.name.substr(stem) != suffix) return other;
  std::string start(static_cast<std::size_t>(std::min(bytes, npy_prefix_bytes)), '\0');
  member.read(start.data(), static_cast<int64_t>(start.size()));
  try {
    const int64_t preamble_bytes = std::min(npy_preamble_bytes(start), bytes);
    const std::size_t known = start.size();
    start.resize(static_cast<std::size_t>(preamble_bytes));
    member.read(start.data() + known, preamble_bytes - static_cast<int64_t>(known));
    const NpyHeader header = parse_npy_preamble(start, bytes - preamble_bytes);
    if (header.data_bytes() != bytes - preamble_bytes)
      throw Failure("it has bytes after its array");
    return {member.name.substr(0, stem), header, header.data_bytes()};
  } catch (const UnsupportedArray& kind) {
    other.unknown_kind = kind.what();
    return other;
  } catch (const Failure& failure) {
    throw Failure("its member " + member.name + ": " + failure.what());
  }
}

class NpzReader final : public TensorReader {
 public:
  NpzReader(std::string_view file, const ReadingLimits& limits)
      : file_(file), scratch_beside_(limits.scratch_beside) {
    contents.kind = FileKind::npz;
    const int64_t limit = limits.unzipped_bytes.value_or(
        usual_unzipped_bytes + usual_expansion * static_cast<int64_t>(file.size()));
    int64_t room = limit;
    std::set<std::string> names;
    for (Unzipper member(file); member.next();) {
      if (member.left_bytes < 0 || member.left_bytes > room)
        throw Failure("it would unzip to over " + std::to_string(limit) +
                      " bytes; --max-unzipped sets that limit");
      room -= member.left_bytes;
      if (!names.insert(member.name).second)
        throw Failure("it has two members called " + member.name);
      contents.entries.push_back(entry_of(member));
    }
  }

  void read_each(const std::function<void(std::size_t, const char*)>& visit) const override {
    Unzipper member(file_);
    for (std::size_t i = 0; i < contents.entries.size() && member.next(); ++i) {
      const int64_t bytes = member.left_bytes;
      const Scratch unzipped(scratch_beside_, bytes);
      member.read(unzipped.data(), bytes);
      member.finish();
      visit(i, unzipped.data() + (bytes - contents.entries[i].bytes));
    }
  }

 private:
  std::string_view file_;
  std::string scratch_beside_;
};

class NpzWriter final : public TensorWriter {
 public:
  NpzWriter(const std::string& path, const Contents& contents)
      : path_(path),
        entries_(contents.entries),
        file_(path, 0, Streams::allowed),
        zip_(own(archive_write_new())) {
    for (const Entry& entry : entries_)
      as_pairs(entry.array);  // It throws before any work is done.
    check(archive_write_set_format_zip(zip_.get()));
    check(archive_write_zip_set_compression_store(zip_.get()));
    check(archive_write_open_fd(zip_.get(), file_.descriptor()));
  }

  void write(std::size_t index, const std::function<void(char*)>& fill) override {
    const Entry& entry = entries_[index];
    const bool is_array = entry.unknown_kind.empty();
    const std::string preamble = is_array ? npy_preamble(as_pairs(entry.array)) : "";
    const int64_t bytes = static_cast<int64_t>(preamble.size()) + entry.bytes;
    const Scratch whole(scratch_path_for(path_), bytes);
    fill(whole.data() + preamble.copy(whole.data(), preamble.size()));

    if (entry.name.find('\0') != std::string::npos)
      throw Failure("a zip archive cannot hold the name " + printable(entry.name));
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> member(archive_entry_new(),
                                                                               archive_entry_free);
    archive_entry_set_pathname(member.get(),
                               (entry.name + std::string(is_array ? suffix : "")).c_str());
    archive_entry_set_mode(member.get(), AE_IFREG | 0644);
    archive_entry_set_size(member.get(), bytes);
    check(archive_write_header(zip_.get(), member.get()));
    for (int64_t done = 0; done < bytes; done += max_piece_bytes)
      check(archive_write_data(zip_.get(), whole.data() + done,
                               static_cast<std::size_t>(std::min(bytes - done, max_piece_bytes))));
  }

  void commit() override {
    check(archive_write_close(zip_.get()));
    file_.commit();
  }

 private:
  void check(int64_t result) const {
    if (result >= 0) return;
    const int error = archive_errno(zip_.get());
    throw error > 0 ? system_failure("write", path_, error)
                    : Failure("cannot write " + path_ + ": " + error_of(zip_));
  }

  std::string path_;
  std::vector<Entry> entries_;
  OutputFile file_;
  Archive zip_;
};

}  // namespace

std::unique_ptr<TensorReader> read_npz(std::string_view file, const ReadingLimits& limits) {
  return std::make_unique<NpzReader>(file, limits);
}

std::unique_ptr<TensorWriter> write_npz(const std::string& path, const Contents& contents) {
  return std::make_unique<NpzWriter>(path, contents);
}

}  // namespace restride::cli
