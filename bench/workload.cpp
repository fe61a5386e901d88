#include "workload.hpp"

#include <fstream>
#include <restride/detail/api/pattern_alignment.hpp>
#include <sstream>
#include <stdexcept>

#include "cli/arguments.hpp"
#include "cli/errors.hpp"

namespace restride::bench {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

// Takes the two layouts that a rearrangement's plan converts between.
void set_rearranged(Workload& workload, const Layout& source, const std::string& pattern,
                    const std::string& size_list) {
  const cli::Sizes given = cli::parse_sizes(split(size_list, ','));
  AxisSizes sizes;
  for (const auto& [name, size] : given) sizes.push_back({name, size});
  workload.from = source;
  workload.to = rearranged(source, pattern, sizes);
  cli::require(detail::align_by_pattern(workload.from, workload.to, pattern, sizes, {}));
}

// The format may end in "~W" for a mirrored axis, or start with "T*" for one that repeats the rest.
Layout source_of(DType type, const std::string& format, const IntList& extents) {
  if (format.size() > 2 && format[1] == '*')
    return Layout(type, format.substr(2), IntList(extents.begin() + 1, extents.size() - 1))
        .broadcast(format[0], extents[0]);
  const std::vector<std::string> parts = split(format, '~');
  const Layout plain(type, parts.at(0), extents);
  return parts.size() > 1 ? plain.flip(parts[1].at(0)) : plain;
}

// `from` and `to` may end in ":bgr" or ":rgb".
Workload converting(Workload workload, const std::vector<std::string>& types,
                    const std::string& from, const std::string& to, const IntList& extents) {
  workload.from_format = split(from, ':').at(0);
  workload.to_format = split(to, ':').at(0);
  workload.swaps_channels =
      from.substr(workload.from_format.size()) != to.substr(workload.to_format.size());
  workload.from = source_of(cli::parse_dtype(types.at(0)), workload.from_format, extents);
  workload.to = workload.from.as(workload.to_format, cli::parse_dtype(types.at(1)));
  workload.offsets = {workload.from.dtype() == dtype::i8 ? 3.0F : 0.0F};
  workload.scales = {workload.from.dtype() == dtype::i8 ? 0.05F : 1.0F};
  if (workload.from.dtype() == dtype::u8) {
    workload.offsets = {123.675F, 116.28F, 103.53F};
    workload.scales = {1 / 58.395F, 1 / 57.12F, 1 / 57.375F};
  } else if (workload.to.dtype() == dtype::u8) {
    workload.offsets = {-2.118F, -2.036F, -1.804F};
    workload.scales = {58.395F, 57.12F, 57.375F};
  }
  return workload;
}

}  // namespace

const char* const default_workloads = RESTRIDE_BENCH_WORKLOADS;

Plan Workload::plan(const Options& options) const {
  if (!converts()) return make_plan(from, to, options);
  const Transform affine = Transform::affine(offsets, scales);
  return make_plan(from, to, swaps_channels ? affine.channels({2, 1, 0}) : affine, options);
}

Workload Workload::reversed() const {
  return {group, name + "_back", to_format, from_format, to, from};
}

std::vector<Workload> load_workloads(const std::string& path) {
  enum Column { group, name, dtype, from, to, shape, also_reversed, column_count };
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<Workload> workloads;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line[0] == '#' || line.rfind("group\t", 0) == 0) continue;
    const std::vector<std::string> row = split(line, '\t');
    if (row.size() != column_count) throw std::runtime_error("not seven columns: " + line);
    const std::vector<std::string> types = split(row[dtype], '>');
    const DType type = cli::parse_dtype(types.at(0));
    const IntList extents = cli::parse_integers("shape", row[shape]);

    Workload workload{row[group], row[name], "", "", {}, {}};
    if (types.size() > 1) {
      workload = converting(workload, types, row[from], row[to], extents);
    } else if (row[from].find("->") != std::string::npos) {
      cli::require(detail::check_rank(extents.size()));
      set_rearranged(workload, {type, detail::letters(extents.size()), extents}, row[from],
                     row[to]);
    } else {
      const Layout source = source_of(type, row[from], extents);
      workload = {row[group], row[name], row[from], row[to], source, source.as(row[to])};
    }
    cli::require(workload.plan().status());
    workloads.push_back(workload);
    if (row[also_reversed] == "yes") {
      workloads.push_back(workload.reversed());
    }
  }
  return workloads;
}

}  // namespace restride::bench
