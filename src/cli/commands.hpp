// The subcommands of `restride`. Each prints its result, or throws one of errors.hpp.
#pragma once

#include <optional>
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
  std::vector<std::string> only;
  std::string input_shape;
  std::string input_dtype;
  std::vector<std::string> input_pitches;
  std::vector<std::string> output_pitches;
  bool raw_output = false;
  std::optional<int64_t> max_unzipped_bytes;
  std::string tuning;  // A file.
  double seconds = 1;
  int threads = 1;
};

void convert_command(const Request& request);
void permute_command(const Request& request);
void rearrange_command(const Request& request);
void info_command(const Request& request);
void explain_command(const Request& request);
void tune_command(const Request& request);
void profile_command(const Request& request);
void devices_command();
void formats_command();

// Empty if the path is.
Tuning load_tuning(const std::string& path);

}  // namespace restride::cli
