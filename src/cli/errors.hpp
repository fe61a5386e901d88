// How the commands fail: exit status 1 for a Failure, and 2 for a UsageError.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "restride/status.hpp"

namespace restride::cli {

struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws unless the status is ok. A malformed format or pattern is bad usage.
void require(const Status& status);

// "cannot open x.npy: No such file or directory".
Failure system_failure(const std::string& action, const std::string& path, int error_number);

// With control characters replaced, so that a file's name or content cannot steer the terminal.
std::string printable(std::string_view text);

// Runs a program's body, reports what it throws, and returns the exit status.
int run_reporting_errors(const char* program, const std::function<int()>& body) noexcept;

}  // namespace restride::cli
