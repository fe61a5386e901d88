// The subcommands that turn one file into another. Each says which tensors it takes, and plans one.
#include "cli/arguments.hpp"
#include "cli/errors.hpp"
#include "cli/file_conversion.hpp"

namespace restride::cli {
namespace {

Format with_pitches(const std::string& format, const std::string& option,
                    const std::vector<std::string>& pitches) {
  Format result = parse_format(format);
  for (const auto& [axis, bytes] : parse_sizes(pitches, option)) {
    if (axis.size() != 1) throw UsageError(option + " takes an axis's letter, as in H=2048");
    result = result.pitch(axis[0], bytes);
  }
  return result;
}

Layout by_position(const Subject& subject) {
  return positional_layout(subject.array).on(subject.device);
}

}  // namespace

void convert_command(const Request& request) {
  const Format from_format = with_pitches(request.from, "--input-pitch", request.input_pitches);
  const Format to_format = with_pitches(request.to, "--output-pitch", request.output_pitches);
  const Sizes sizes = parse_sizes(request.sizes);
  if (!sizes.empty() && !request.input_shape.empty())
    throw UsageError(
        "--input-shape has the logical extents already, so there is no need for --size");
  // Anything wrong with the format itself is left for the plan to say.
  const auto fits = [&](const NpyHeader& array) {
    return array.shape.size() <= max_rank &&
           layout_of_physical_shape(array.dtype, from_format, array.shape).status().code() !=
               StatusCode::mismatch;
  };
  const auto plan = [&](const Subject& subject) {
    const NpyHeader& array = subject.array;
    const Layout from = (subject.is_raw ? Layout(array.dtype, from_format, array.shape)
                                        : layout_of_file(array, from_format, sizes))
                            .on(subject.device);
    const Layout to = from.as(to_format, subject.result_dtype);
    require(to.status());
    return Planned{make_plan(from, to, Transform::cast(), subject.options), from, to,
                   request.raw_output ? shape_of(to) : physical_shape(to, to_format)};
  };
  convert_file(request, {fits, "the rank of " + request.from, plan});
}

void permute_command(const Request& request) {
  const Shape axes = parse_integers("--axes", request.axes);
  const auto fits = [&](const NpyHeader& array) { return array.shape.size() == axes.size(); };
  const auto plan = [&](const Subject& subject) {
    const Layout from = by_position(subject);
    require(make_plan(1, from.extents(), axes).status());
    std::string names;
    for (const int64_t axis : axes)
      names += from.axis_name(static_cast<int>(axis < 0 ? axis + from.rank() : axis));
    const Layout to = from.as(names, subject.result_dtype);
    return Planned{make_plan(from, to, Transform::cast(), subject.options), from, to, shape_of(to)};
  };
  convert_file(request, {fits, "rank " + std::to_string(axes.size()), plan});
}

void rearrange_command(const Request& request) {
  const Sizes given = parse_sizes(request.sizes);
  AxisSizes sizes;
  for (const auto& [name, size] : given) sizes.push_back({name, size});
  const auto fits = [&](const NpyHeader& array) {
    const Layout plain(array.dtype, positional_axes(array.shape.size()), array.shape);
    return plain.ok() &&
           rearranged(plain, request.pattern, sizes).status().code() != StatusCode::mismatch;
  };
  const auto plan = [&](const Subject& subject) {
    const Layout from = by_position(subject);
    const Layout to =
        rearranged(from.as(axis_names(from), subject.result_dtype), request.pattern, sizes);
    require(to.status());
    return Planned{make_plan(from, to, request.pattern, sizes, Transform::cast(), subject.options),
                   from, to, shape_of(to)};
  };
  convert_file(request, {fits, "a shape that the pattern fits", plan});
}

}  // namespace restride::cli
