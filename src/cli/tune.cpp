// `restride tune` and `restride profile`, and the reading of their files.
#include <filesystem>
#include <iostream>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/files.hpp"

namespace restride::cli {
namespace {

Tuning load_if_present(const std::string& path) {
  std::error_code ignored;
  return load_tuning(std::filesystem::exists(path, ignored) ? path : "");
}

}  // namespace

Tuning load_tuning(const std::string& path) {
  Tuning tuning;
  if (path.empty()) return tuning;
  const Status loaded = tuning.from_text(InputFile(path).bytes());
  if (!loaded.ok()) throw Failure(path + ": " + loaded.message());
  return tuning;
}

void tune_command(const Request& request) {
  const Layout from(parse_dtype(request.dtype), parse_format(request.from),
                    parse_integers("--shape", request.shape));
  const Layout to = from.as(parse_format(request.to));
  require(to.status());
  // Others wait throughout, which also keeps them from disturbing the measurement.
  const FolderLock lock(request.tuning);
  Tuning tuning = load_if_present(request.tuning);
  require(tuning.measure(from, to, request.seconds));
  write_text(request.tuning, tuning.to_text());

  Options options;
  options.tuning = &tuning;
  std::cout << make_plan(from, to, options).describe() << printable(request.tuning) << " now has "
            << tuning.size() << (tuning.size() == 1 ? " conversion\n" : " conversions\n");
}

void profile_command(const Request& request) {
  std::optional<FolderLock> lock;
  if (!request.tuning.empty()) lock.emplace(request.tuning);
  Tuning tuning = load_if_present(request.tuning);
  require(tuning.measure_machine());
  const std::string text = tuning.to_text();
  if (!request.tuning.empty()) write_text(request.tuning, text);
  // The machine's line and the profile's, which follow the version.
  const std::size_t begin = text.find('\n') + 1;
  std::cout << text.substr(begin, text.find('\n', text.find("\nprofile ") + 1) + 1 - begin);
}

}  // namespace restride::cli
