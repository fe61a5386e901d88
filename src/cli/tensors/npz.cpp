#include "cli/tensors/npz.hpp"

#include <unistd.h>
#include <zip.h>

#include <cerrno>
#include <set>

#include "cli/errors.hpp"

namespace restride::cli {
namespace {

constexpr std::string_view suffix = ".npy";
constexpr int64_t usual_unzipped_bytes = int64_t{1} << 30;
constexpr int64_t usual_expansion = 100;

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

// `make_source(error)` gives the archive's bytes.
template <class MakeSource>
Archive open_archive(MakeSource make_source, int flags) {
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* source = make_source(&error);
  Archive zip(source != nullptr ? zip_open_from_source(source, flags, &error) : nullptr,
              zip_discard);
  const std::string why = zip_error_strerror(&error);
  zip_error_fini(&error);
  if (zip) return zip;
  zip_source_free(source);
  throw Failure("it is a truncated or damaged zip archive: " + why);
}

// One file of an archive, to be read from its start.
class Member {
 public:
  Member(const Archive& zip, std::size_t index)
      : file_(zip_fopen_index(zip.get(), index, 0), zip_fclose) {
    zip_stat_t stat;
    if (!file_ || zip_stat_index(zip.get(), index, 0, &stat) != 0)
      throw Failure("its member " + std::to_string(index + 1) +
                    " cannot be read: " + zip_strerror(zip.get()));
    name = stat.name;
    bytes = static_cast<int64_t>(std::min<zip_uint64_t>(stat.size, INT64_MAX));
  }

  void read(char* into, int64_t count) {
    for (int64_t got = 0; count > 0; into += got, count -= got) {
      got = zip_fread(file_.get(), into, static_cast<zip_uint64_t>(count));
      if (got <= 0)
        throw damaged(got == 0 ? "it is shorter than it claims" : zip_file_strerror(file_.get()));
    }
  }

  // Only reading past the end checks the checksum.
  void finish() {
    char extra = 0;
    const int64_t got = zip_fread(file_.get(), &extra, 1);
    if (got != 0)
      throw damaged(got > 0 ? "it is longer than it claims" : zip_file_strerror(file_.get()));
  }

  std::string name;
  int64_t bytes = 0;

 private:
  Failure damaged(const std::string& why) const {
    return Failure{"the member " + name + " is damaged: " + why};
  }

  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file_;
};

Entry entry_of(Member& member) {
  const int64_t bytes = member.bytes;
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
      : zip_(open_archive(
            [&](zip_error_t* error) {
              return zip_source_buffer_create(file.data(), file.size(), 0, error);
            },
            ZIP_RDONLY)),
        scratch_beside_(limits.scratch_beside) {
    contents.kind = FileKind::npz;
    const int64_t limit = limits.unzipped_bytes.value_or(
        usual_unzipped_bytes + usual_expansion * static_cast<int64_t>(file.size()));
    int64_t room = limit;
    std::set<std::string> names;
    for (int64_t left = zip_get_num_entries(zip_.get(), 0); left > 0; --left) {
      Member member(zip_, names.size());
      if (member.bytes > room)
        throw Failure("it would unzip to over " + std::to_string(limit) +
                      " bytes; --max-unzipped sets that limit");
      room -= member.bytes;
      if (!names.insert(member.name).second)
        throw Failure("it has two members called " + member.name);
      contents.entries.push_back(entry_of(member));
    }
  }

  void read_each(const std::function<void(std::size_t, const char*)>& visit) const override {
    for (std::size_t i = 0; i < contents.entries.size(); ++i) {
      Member member(zip_, i);
      const Scratch unzipped(scratch_beside_, member.bytes);
      member.read(unzipped.data(), member.bytes);
      member.finish();
      visit(i, unzipped.data() + (member.bytes - contents.entries[i].bytes));
    }
  }

 private:
  Archive zip_;
  std::string scratch_beside_;
};

// libzip takes the members' bytes only as it closes an archive, so they wait in a temporary file.
class NpzWriter final : public TensorWriter {
 public:
  NpzWriter(const std::string& path, const Contents& contents)
      : path_(path), file_(path, 0, Streams::allowed) {
    int64_t total_bytes = 0;
    for (const Entry& entry : contents.entries) {
      if (entry.name.find('\0') != std::string::npos)
        throw Failure("a zip archive cannot hold the name " + printable(entry.name));
      const bool is_array = entry.unknown_kind.empty();
      const std::string preamble = is_array ? npy_preamble(as_pairs(entry.array)) : "";
      const int64_t bytes = static_cast<int64_t>(preamble.size()) + entry.bytes;
      members_.push_back(
          {entry.name + std::string(is_array ? suffix : ""), preamble, total_bytes, bytes});
      total_bytes += (bytes + alignment - 1) / alignment * alignment;
    }
    waiting_.emplace(scratch_path_for(path), total_bytes);
  }

  void write(std::size_t index, const std::function<void(char*)>& fill) override {
    const Waiting& member = members_[index];
    char* start = waiting_->data() + member.offset;
    fill(start + member.preamble.copy(start, member.preamble.size()));
  }

  void commit() override {
    Archive zip = open_archive(
        [&](zip_error_t* error) { return zip_source_function_create(serve, this, error); },
        ZIP_CREATE | ZIP_TRUNCATE);
    const auto failure = [&] {
      return Failure("cannot write " + path_ + ": " + zip_strerror(zip.get()));
    };
    for (const Waiting& member : members_) {
      zip_source_t* bytes = zip_source_buffer(zip.get(), waiting_->data() + member.offset,
                                              static_cast<zip_uint64_t>(member.bytes), 0);
      const int64_t index = zip_file_add(zip.get(), member.name.c_str(), bytes, ZIP_FL_ENC_UTF_8);
      if (index < 0) zip_source_free(bytes);
      if (index < 0 || zip_set_file_compression(zip.get(), static_cast<zip_uint64_t>(index),
                                                ZIP_CM_STORE, 0) != 0)
        throw failure();
    }
    if (zip_close(zip.get()) != 0) throw failure();
    [[maybe_unused]] const zip_t* closed = zip.release();
    file_.commit();
  }

 private:
  static constexpr int64_t alignment = 64;

  struct Waiting {
    std::string name;
    std::string preamble;
    int64_t offset;
    int64_t bytes;
  };

  // Has libzip write to file_. Given a path, it would make a temporary file that an interrupt
  // leaves behind.
  static zip_int64_t serve(void* self, void* data, zip_uint64_t bytes, zip_source_cmd_t command) {
    const int file = static_cast<NpzWriter*>(self)->file_.descriptor();
    if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_WRITABLE;
    if (command == ZIP_SOURCE_TELL_WRITE) return lseek(file, 0, SEEK_CUR);
    if (command == ZIP_SOURCE_SEEK_WRITE) {
      const auto* to = static_cast<const zip_source_args_seek_t*>(data);
      return lseek(file, to->offset, to->whence) < 0 ? -1 : 0;
    }
    if (command == ZIP_SOURCE_ERROR) {
      const zip_error_t error{ZIP_ER_WRITE, errno, nullptr};
      return zip_error_to_data(&error, data, bytes);
    }
    if (command != ZIP_SOURCE_WRITE) return 0;
    return write_all(file, {static_cast<const char*>(data), static_cast<std::size_t>(bytes)})
               ? static_cast<zip_int64_t>(bytes)
               : -1;
  }

  std::string path_;
  OutputFile file_;
  std::vector<Waiting> members_;
  std::optional<Scratch> waiting_;
};

}  // namespace

std::unique_ptr<TensorReader> read_npz(std::string_view file, const ReadingLimits& limits) {
  return std::make_unique<NpzReader>(file, limits);
}

std::unique_ptr<TensorWriter> write_npz(const std::string& path, const Contents& contents) {
  return std::make_unique<NpzWriter>(path, contents);
}

}  // namespace restride::cli
