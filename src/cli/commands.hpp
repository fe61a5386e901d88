// The subcommands of `restride`. Each prints its result, or throws one of errors.hpp.
#pragma once

#include <string>
#include <vector>

#include "restride/tuning.hpp"

namespace restride::cli {

// The command line as text. Each subcommand reads the fields that it declares options for.
struct Request {
  std::string input;
  std::string output;
  std::string from;
  std::string to;
  std::string axes;
  std::string pattern;
  std::string shape;
  std::string dtype;
  std::string device = "cpu";
  std::vector<std::string> sizes;
  std::string tuning;  // A file.
  double seconds = 1;
  int threads = 1;
};

void convert_command(const Request& request);
void permute_command(const Request& request);
void rearrange_command(const Request& request);
void explain_command(const Request& request);
void tune_command(const Request& request);
void profile_command(const Request& request);
void devices_command();
void formats_command();

// Empty if the path is.
Tuning load_tuning(const std::string& path);

}  // namespace restride::cli
