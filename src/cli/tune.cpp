// `restride tune`, and the reading of its files.
#include <filesystem>
#include <iostream>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/files.hpp"

namespace restride::cli {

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
  std::error_code ignored;
  Tuning tuning =
      load_tuning(std::filesystem::exists(request.tuning, ignored) ? request.tuning : "");
  require(tuning.measure(from, to, request.seconds));
  write_text(request.tuning, tuning.to_text());

  Options options;
  options.tuning = &tuning;
  std::cout << make_plan(from, to, options).describe() << printable(request.tuning) << " now has "
            << tuning.size() << (tuning.size() == 1 ? " conversion\n" : " conversions\n");
}

}  // namespace restride::cli
