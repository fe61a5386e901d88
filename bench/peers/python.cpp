// PyTorch and NumPy run in python_peers.py, and take their turns through a socket.
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <memory>
#include <sstream>

#include "cli/errors.hpp"
#include "contenders.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): not every libc declares it.

namespace restride::bench {
namespace {

class Script {
 public:
  explicit Script(std::string python) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
      throw cli::system_failure("start", python, errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addclose(&actions, ends[0]);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    std::string path = RESTRIDE_BENCH_PYTHON_PEERS;
    char* const arguments[] = {python.data(), path.data(), nullptr};
    const int error = posix_spawnp(&child_, python.c_str(), &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    socket_ = ends[0];
    if (error != 0) throw cli::system_failure("start", python, error);
    std::signal(SIGPIPE, SIG_IGN);  // A script that has stopped is reported by answer().
  }

  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;

  ~Script() {
    close(socket_);
    waitpid(child_, nullptr, 0);
  }

  // Sends `request`, and reads one line.
  std::string answer(const std::string& request) const {
    bool is_alive =
        write(socket_, request.data(), request.size()) == static_cast<ssize_t>(request.size());
    std::string line;
    for (char letter = 0; is_alive && letter != '\n'; line += letter)
      is_alive = read(socket_, &letter, 1) == 1;
    if (!is_alive) throw cli::Failure("python_peers.py has stopped");
    return line;
  }

 private:
  pid_t child_ = 0;
  int socket_ = -1;
};

Contender python_contender(const std::shared_ptr<Script>& script, const std::string& name,
                           const std::string& version) {
  const auto timer = [=](const Job& job) -> Timer {
    const auto permutation = as_permutation(job.workload);
    if (!permutation) return nullptr;
    const std::string fields = permutation_fields(job.workload, *permutation);
    return [=, threads = std::to_string(job.threads)](int64_t calls) {
      return std::stod(script->answer(name + '\t' + threads + '\t' + std::to_string(calls) + '\t' +
                                      fields + '\n'));
    };
  };
  return {name, version, nullptr, name == "PyTorch", timer};
}

}  // namespace

std::vector<Contender> python_contenders(const std::string& python) {
  const auto script = std::make_shared<Script>(python);
  std::string torch_version;
  std::string numpy_version;
  std::istringstream(script->answer("")) >> torch_version >> numpy_version;
  return {python_contender(script, "PyTorch", torch_version),
          python_contender(script, "NumPy", numpy_version)};
}

}  // namespace restride::bench
