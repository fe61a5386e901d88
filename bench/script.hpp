// A Python script that times peers on request, and takes its turns through a socket.
#pragma once

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <string>

#include "cli/errors.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): not every libc declares it.

namespace restride::bench {

class Script {
 public:
  Script(std::string python, std::string path) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
      throw cli::system_failure("start", python, errno);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addclose(&actions, ends[0]);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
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
    if (!is_alive) throw cli::Failure("the Python peers' script has stopped");
    return line;
  }

 private:
  pid_t child_ = 0;
  int socket_ = -1;
};

}  // namespace restride::bench
