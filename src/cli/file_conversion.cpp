#include "cli/file_conversion.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cerrno>
#include <iostream>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"
#include "cli/gpu.hpp"
#include "cli/progress_bar.hpp"
#include "cli/workers.hpp"
#include "restride/cuda.hpp"

namespace restride::cli {
namespace {

void warn(const std::string& text) {
  std::cerr << "restride: warning: " << printable(text) << '\n';
}

std::optional<DType> dtype_if_given(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(parse_dtype(text));
}

bool matches(const std::string& glob, const std::string& name) {
  return glob == name || fnmatch(glob.c_str(), name.c_str(), 0) == 0;
}

// The same bytes as another dtype. The last axis of 4-bit elements is twice as long as their
// bytes'.
NpyHeader reinterpreted(NpyHeader array, DType type) {
  const bool unpairs = dtype::bits(type) == 4 && dtype::bits(array.dtype) != 4;
  if (array.dtype.bytes != type.bytes ||
      (dtype::bits(array.dtype) == 4 && dtype::bits(type) != 4) || array.foreign_byte_order() ||
      (unpairs &&
       (array.shape.empty() || array.fortran_order || array.shape.back() > INT64_MAX / 2))) {
    throw Failure("--input-dtype " + dtype::name(type) + " does not suit its " +
                  entry_text({"", array}));
  }
  if (unpairs) array.shape.back() *= 2;
  return {npy_header(type, {}).descr, type, array.fortran_order, array.shape};
}

// Reverses the bytes of each number, for arithmetic on those in the other byte order.
void swap_bytes(const NpyHeader& array, const char* src, char* dst, int threads) {
  const int64_t number_bytes =
      array.dtype.bytes / (array.dtype.kind == DType::Kind::complex ? 2 : 1);
  const Layout bytes(dtype::u8, "EB", {array.data_bytes() / number_bytes, number_bytes});
  run_in_parallel(make_plan(bytes.flip('B'), bytes), src, dst, threads);
}

// It leaves the axes as they are, for a tensor that only needs another order of bytes or elements.
Planned plan_copy(const Subject& subject) {
  const Layout from = positional_layout(subject.array).on(subject.device);
  const Layout to = from.as(axis_names(from));
  return {make_plan(from, to), from, to, shape_of(to)};
}

class FileConversion {
 public:
  FileConversion(const Request& request, const Operation& operation)
      : request_(request),
        operation_(operation),
        cast_to_(dtype_if_given(request.dtype)),
        read_as_(dtype_if_given(request.input_dtype)),
        device_(parse_device(request.device)),
        tuning_(load_tuning(request.tuning)),
        input_(request),
        entries_(input_.contents().entries),
        kind_(output_kind()) {
    CudaDevice gpu{};
    if (device_ != Device::cpu()) require(query_cuda(device_.index(), gpu));
    choose();
    check_nothing_is_lost();
  }

  void run() const {
    Contents results{kind_, {}, input_.contents().metadata};
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      if (is_written(i))
        results.entries.push_back(naming_failures(i, [&] { return job_for(i).result; }));
    }
    const std::unique_ptr<TensorWriter> output = write_tensors(request_.output, results);
    write_each(*output);
    report(results);  // First, so that a failure to print it leaves the destination as it was.
    output->commit();
  }

 private:
  // A plan is large beside a small tensor, so a job is made again when its turn comes.
  struct Job {
    Entry result;
    NpyHeader source;
    std::optional<Planned> planned;  // None for a copy of the bytes.
    bool swaps_bytes;
  };

  FileKind output_kind() const {
    if (request_.raw_output) return FileKind::raw;
    if (const std::optional<FileKind> named = kind_by_extension(request_.output)) return *named;
    return input_.is_archive() ? input_.contents().kind : FileKind::npy;
  }

  bool holds_one() const { return kind_ == FileKind::npy || kind_ == FileKind::raw; }
  bool is_written(std::size_t i) const { return is_chosen_[i] || !holds_one(); }

  void check_nothing_is_lost() const {
    const auto path_of = [](const std::string& name, const char* standard) {
      return name == "-" ? standard : name;
    };
    std::error_code missing;
    const bool is_onto_itself = std::filesystem::equivalent(
        path_of(request_.input, "/dev/stdin"), path_of(request_.output, "/dev/stdout"), missing);
    const auto refuse_if_lost = [&](const std::string& fact) {
      if (is_onto_itself) throw Failure(fact + ", which converting it onto itself would lose");
    };
    if (holds_one() && entries_.size() > 1)
      refuse_if_lost(request_.input + " has " + std::to_string(entries_.size() - 1) +
                     (entries_.size() == 2 ? " other tensor" : " other tensors"));
    if (const int64_t bytes = input_.reader().unread_bytes) {
      const std::string fact =
          request_.input + " has " + std::to_string(bytes) + " more bytes after its first array";
      refuse_if_lost(fact);
      warn(fact + ", and they are left out");
    }
  }

  // In a file of many tensors, --input-dtype is for those whose own dtype says nothing.
  bool is_reinterpreted(std::size_t i) const {
    if (!read_as_ || !input_.is_archive()) return read_as_.has_value();
    const NpyHeader& array = entries_[i].array;
    if (!entries_[i].unknown_kind.empty() || array.dtype.bytes != read_as_->bytes) return false;
    if (dtype::bits(*read_as_) != 4) return array.is_raw_bytes();
    return is_chosen_[i] && (array.dtype == dtype::u8 || array.dtype == dtype::i8);
  }

  void choose() {
    const std::vector<std::string>& globs = request_.only;
    for (const std::string& glob : globs) {
      if (std::none_of(entries_.begin(), entries_.end(),
                       [&](const Entry& entry) { return matches(glob, entry.name); }))
        throw Failure("--only " + glob + " matches no tensor; `restride info` lists them");
    }
    for (const Entry& entry : entries_) {
      const bool fits =
          !input_.is_archive() || (entry.unknown_kind.empty() && operation_.fits(entry.array));
      const bool is_named = std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
        return matches(glob, entry.name);
      });
      is_chosen_.push_back(globs.empty() ? fits : is_named);
    }
    const auto chosen = std::count(is_chosen_.begin(), is_chosen_.end(), true);
    if (chosen == 0)
      throw Failure("no tensor has " + operation_.what_fits + "; `restride info` lists them");
    if (chosen > 1 && holds_one())
      throw Failure(request_.output + " can hold one tensor, and " + std::to_string(chosen) +
                    " fit; choose with --only");
    bool uses_input_dtype = false;
    for (std::size_t i = 0; i < entries_.size(); ++i) uses_input_dtype |= is_reinterpreted(i);
    if (read_as_ && !uses_input_dtype)
      throw Failure("--input-dtype " + dtype::name(*read_as_) +
                    " suits no tensor; `restride info` lists them");
  }

  template <class Make>
  Entry naming_failures(std::size_t i, Make make) const {
    try {
      return make();
    } catch (const Failure& failure) {
      throw Failure((input_.is_archive() ? entries_[i].name + ": " : "") + failure.what());
    }
  }

  // Without a cast, elements are moved as they are, and keep their byte order where the file can.
  Job job_for(std::size_t i) const {
    const Entry& entry = entries_[i];
    const bool is_chosen = is_chosen_[i];
    if (!entry.unknown_kind.empty() && (is_chosen || kind_ != input_.contents().kind))
      throw Failure("it can only be copied to its own kind of file, being " + entry_text(entry));
    const bool casts = is_chosen && cast_to_.has_value();
    NpyHeader source = is_reinterpreted(i) ? reinterpreted(entry.array, *read_as_) : entry.array;
    if (casts) source = as_numbers(source);
    const bool needs_plain = kind_ == FileKind::safetensors;
    const bool swaps = source.foreign_byte_order() && (casts || needs_plain);
    if (!is_chosen && !swaps && !(needs_plain && source.fortran_order))
      return {{entry.name, source, entry.bytes, entry.unknown_kind}, source, {}, false};

    Options options;
    options.tuning = &tuning_;
    const bool is_raw = input_.contents().kind == FileKind::raw;
    const DType type = casts ? *cast_to_ : source.dtype;
    const Subject subject{source, is_raw, type, device_, options};
    const Planned planned = is_chosen ? operation_.plan(subject) : plan_copy(subject);
    require(planned.plan.status());
    if (is_raw && planned.from.size_bytes() != entry.bytes) {
      throw Failure(request_.input + " has " + std::to_string(entry.bytes) + " bytes, but " +
                    entry_text(entry) + " in that layout has " +
                    std::to_string(planned.from.size_bytes()));
    }
    const NpyHeader result = casts || swaps ? npy_header(type, planned.shape)
                                            : NpyHeader{source.descr, type, false, planned.shape};
    return {{entry.name, result, planned.to.size_bytes()}, source, planned, swaps};
  }

  void write_each(TensorWriter& output) const {
    ProgressBar progress(input_.is_archive() ? "converting" : nullptr);
    std::size_t written = 0;
    input_.reader().read_each([&](std::size_t i, const char* src) {
      progress.show(static_cast<int64_t>(i), static_cast<int64_t>(entries_.size()));
      if (is_written(i))
        output.write(written++, [&](char* dst) { carry_out(job_for(i), src, dst); });
    });
  }

  void carry_out(const Job& job, const char* src, char* dst) const {
    if (!job.planned) return void(std::copy_n(src, job.result.bytes, dst));
    std::optional<Scratch> swapped;
    if (job.swaps_bytes) {
      swapped.emplace(scratch_path_for(request_.output), job.source.data_bytes());
      swap_bytes(job.source, src, swapped->data(), request_.threads);
      src = swapped->data();
    }
    const Planned& planned = *job.planned;
    if (device_ == Device::cpu())
      return run_in_parallel(planned.plan, src, dst, request_.threads,
                             input_.is_archive() ? nullptr : "converting");
    run_on_gpu(planned.plan, device_, src, planned.from.size_bytes(), dst, job.result.bytes,
               kind_ == FileKind::raw);
  }

  void report(const Contents& results) const {
    const bool is_piped = is_stream(request_.output);
    if (!is_piped && kind_ == FileKind::npy && !kind_by_extension(request_.output))
      warn(request_.output +
           " is an .npy file, whatever its name; --raw-output leaves the header out");
    if (kind_ == FileKind::raw && kind_by_extension(request_.output))
      warn(request_.output + " is a raw dump, whatever its name");
    if (results.metadata && !results.metadata->empty() && kind_ != FileKind::safetensors)
      warn("only a .safetensors can hold the metadata, so it is left out");
    if (!input_.is_archive()) return;

    std::ostream& out = is_piped ? std::cerr : std::cout;
    auto result = results.entries.begin();
    for (std::size_t i = 0; i < entries_.size(); result += is_written(i++) ? 1 : 0) {
      if (is_chosen_[i])
        out << printable(entries_[i].name + ": " + entry_text(entries_[i]) + " to " +
                         entry_text(*result))
            << '\n';
    }
    const auto others = std::count(is_chosen_.begin(), is_chosen_.end(), false);
    out << "converted " << static_cast<int64_t>(entries_.size()) - others << ", "
        << (holds_one() ? "left out " : "copied ") << others << '\n';
    if (!out.flush()) throw system_failure("write", "the report", errno);
  }

  const Request& request_;
  const Operation& operation_;
  std::optional<DType> cast_to_;
  std::optional<DType> read_as_;
  Device device_;
  Tuning tuning_;
  Input input_;
  const std::vector<Entry>& entries_;
  FileKind kind_;
  std::vector<bool> is_chosen_;
};

}  // namespace

void convert_file(const Request& request, const Operation& operation) {
  try {
    FileConversion(request, operation).run();
  } catch (...) {
    end_stream(request.output);
    throw;
  }
}

}  // namespace restride::cli
