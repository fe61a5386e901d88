#pragma once

#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/errors.hpp"
#include "cli/workers.hpp"
#include "restride/version.h"

namespace restride::cli {

inline void add_threads(CLI::App& command, int& threads) {
  threads = available_cores();
  command.add_option("--threads", threads, "Threads to use (default: all cores)")
      ->check(CLI::Range(1, 4096).description(""));
}

// Runs the subcommand that the arguments name, or prints the help. Returns the exit status.
inline int parse_and_run(CLI::App& app, int argc, char** argv) {
  app.set_version_flag("--version", app.get_name() + " " RESTRIDE_VERSION_STRING);
  app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see --help");
  }
  const bool has_subcommands = !app.get_subcommands([](CLI::App* /*any*/) { return true; }).empty();
  if (!has_subcommands || !app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return 2;
}

}  // namespace restride::cli
