// The subcommands that turn one .npy into another. All checks come before the output is opened.
#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/workers.hpp"

namespace restride::cli {
namespace {

// Elements are moved as they are, so the output keeps the input's dtype and byte order.
void write_result(const Request& request, const NpyInput& input, const Plan& plan,
                  const Shape& shape) {
  require(plan.status());
  NpyOutput output(request.output, {input.header().descr, input.header().dtype, false, shape});
  run_in_parallel(plan, input.data(), output.data(), request.threads);
  output.commit();
}

Shape shape_of(const Layout& layout) {
  const IntList extents = layout.extents();
  return {extents.begin(), extents.end()};
}

}  // namespace

void convert_command(const Request& request) {
  const Format from_format = parse_format(request.from);
  const Format to_format = parse_format(request.to);
  const Sizes sizes = parse_sizes(request.sizes);
  const NpyInput input(request.input);
  const Layout from = layout_of_file(input.header(), from_format, sizes);
  const Layout to = from.as(to_format);
  require(to.status());
  write_result(request, input, make_plan(from, to), physical_shape(to, to_format));
}

void permute_command(const Request& request) {
  const Shape axes = parse_integers("--axes", request.axes);
  const NpyInput input(request.input);
  const Layout from = positional_layout(input.header());
  detail::Text names{};
  require(detail::permuted_names(from.extents(), axes, names));
  const Layout to = from.as(names.chars);
  write_result(request, input, make_plan(from, to), shape_of(to));
}

void rearrange_command(const Request& request) {
  const Sizes given = parse_sizes(request.sizes);
  AxisSizes sizes;
  for (const auto& [name, size] : given) sizes.push_back({name, size});
  const NpyInput input(request.input);
  const Layout from = positional_layout(input.header());
  const Layout to = rearranged(from, request.pattern, sizes);
  require(to.status());
  write_result(request, input, make_plan(from, to, request.pattern, sizes), shape_of(to));
}

}  // namespace restride::cli
