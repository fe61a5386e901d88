#include "cli/errors.hpp"

#include <cctype>
#include <iostream>
#include <system_error>

namespace restride::cli {

void require(const Status& status) {
  if (status.code() == StatusCode::invalid_format) throw UsageError(status.message());
  if (!status.ok()) throw Failure(status.message());
}

Failure system_failure(const std::string& action, const std::string& path, int error_number) {
  return Failure{"cannot " + action + " " + path + ": " +
                 std::generic_category().message(error_number)};
}

std::string printable(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = std::iscntrl(static_cast<unsigned char>(c)) != 0 ? '?' : c;
  return result;
}

int run_reporting_errors(const char* program, const std::function<int()>& body) noexcept {
  try {
    const int status = body();
    if (!std::cout.flush()) throw Failure("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::cerr << program << ": " << printable(error.what()) << '\n';
    return dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace restride::cli
