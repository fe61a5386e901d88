#include "output_folder.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <fstream>

#include "cli/errors.hpp"
#include "cli/files.hpp"

namespace restride::images {
namespace {

namespace fs = std::filesystem;

// A handler cannot safely empty a folder, so it only takes note. The signal is raised again
// afterwards.
std::atomic<int> pending_signal{0};

extern "C" void note_signal(int signal_number) { pending_signal = signal_number; }

// Reading a mapped file past its new end raises SIGBUS. Zeros take the place of the missing page,
// so that the thread can go on to a point where it can throw.
std::atomic<bool> input_was_cut{false};
const auto page_bytes = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));

extern "C" void note_cut_input(int /*signal_number*/, siginfo_t* fault, void* /*context*/) {
  input_was_cut = true;
  char* page = static_cast<char*>(fault->si_addr) -
               reinterpret_cast<std::uintptr_t>(fault->si_addr) % page_bytes;
  if (mmap(page, page_bytes, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != page)
    std::signal(SIGBUS, SIG_DFL);
}

}  // namespace

OutputFolder::OutputFolder(const std::string& path) : destination_(path) {
  if (!destination_.has_filename()) destination_ = destination_.parent_path();
  std::error_code error;
  existed_ = fs::exists(destination_, error);
  if (existed_ && !fs::is_directory(destination_, error))
    throw cli::Failure("cannot write to " + path + ": not a folder");
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    if (std::signal(number, note_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);
  struct sigaction on_cut_input {};
  on_cut_input.sa_sigaction = note_cut_input;
  on_cut_input.sa_flags = SA_SIGINFO;
  sigaction(SIGBUS, &on_cut_input, nullptr);
  hidden_ = cli::temporary_beside(existed_ ? destination_ / "" : destination_);
  if (!fs::create_directory(hidden_, error))
    throw cli::system_failure("write to", path, error.value());
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  fs::remove_all(hidden_, ignored);
  if (pending_signal == 0) return;
  std::signal(pending_signal, SIG_DFL);
  std::raise(pending_signal);
}

void OutputFolder::write(const std::string& name, const std::vector<unsigned char>& bytes) const {
  if (pending_signal != 0) throw cli::Failure("interrupted");
  if (input_was_cut)
    throw cli::Failure("the input was cut short, or its disk failed, while in use");
  std::error_code ignored;
  if (fs::is_directory(destination_ / name, ignored))
    throw cli::system_failure("write", destination_ / name, EISDIR);
  std::ofstream file(hidden_ / name, std::ios::binary);
  file.write(reinterpret_cast<const char*>(bytes.data()),
             static_cast<std::streamsize>(bytes.size()));
  file.close();
  if (!file) throw cli::system_failure("write", destination_ / name, errno);
}

void OutputFolder::commit() {
  if (!existed_) return fs::rename(hidden_, destination_);
  // A listing can miss entries while others are being moved away, so it is repeated.
  while (!fs::is_empty(hidden_)) {
    for (const fs::directory_entry& entry : fs::directory_iterator(hidden_)) {
      fs::rename(entry.path(), destination_ / entry.path().filename());
    }
  }
}

}  // namespace restride::images
