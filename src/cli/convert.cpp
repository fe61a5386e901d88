// The subcommands that turn one .npy into another. All checks come before the output is opened.
#include <optional>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/gpu.hpp"
#include "cli/native_copy.hpp"
#include "cli/workers.hpp"
#include "restride/cuda.hpp"

namespace restride::cli {
namespace {

// The input, and the dtype that it is to become.
class Conversion {
 public:
  explicit Conversion(const Request& request)
      : request_(request),
        cast_to_(request.dtype.empty() ? std::nullopt : std::optional(parse_dtype(request.dtype))),
        device_(parse_device(request.device)),
        tuning_(load_tuning(request.tuning)),
        input_(request.input) {
    CudaDevice gpu{};
    if (device_ != Device::cpu()) require(query_cuda(device_.index(), gpu));
  }

  Device device() const { return device_; }

  Options options() const {
    Options result;
    result.tuning = &tuning_;
    return result;
  }

  NpyHeader header() const { return cast_to_ ? as_numbers(input_.header()) : input_.header(); }
  DType result_dtype() const { return cast_to_.value_or(input_.header().dtype); }

  // Without a cast, elements are moved as they are, and keep their byte order.
  void write(const Plan& plan, const Shape& shape) const {
    require(plan.status());
    const NpyHeader& source = input_.header();
    const NpyHeader result = cast_to_ ? npy_header(*cast_to_, shape)
                                      : NpyHeader{source.descr, source.dtype, false, shape};
    NpyOutput output(request_.output, result);
    std::optional<NativeCopy> swapped;
    if (cast_to_ && source.foreign_byte_order())
      swapped.emplace(input_, request_.output, request_.threads);
    const void* src = swapped ? swapped->data() : input_.data();
    if (device_ == Device::cpu()) {
      run_in_parallel(plan, src, output.data(), request_.threads);
    } else {
      run_on_gpu(plan, device_, src, source.data_bytes(), output.data(), result.data_bytes());
    }
    output.commit();
  }

 private:
  const Request& request_;
  std::optional<DType> cast_to_;
  Device device_;
  Tuning tuning_;
  NpyInput input_;
};

}  // namespace

void convert_command(const Request& request) {
  const Format from_format = parse_format(request.from);
  const Format to_format = parse_format(request.to);
  const Sizes sizes = parse_sizes(request.sizes);
  const Conversion conversion(request);
  const Layout from =
      layout_of_file(conversion.header(), from_format, sizes).on(conversion.device());
  const Layout to = from.as(to_format, conversion.result_dtype());
  require(to.status());
  conversion.write(make_plan(from, to, Transform::cast(), conversion.options()),
                   physical_shape(to, to_format));
}

void permute_command(const Request& request) {
  const Shape axes = parse_integers("--axes", request.axes);
  const Conversion conversion(request);
  const Layout from = positional_layout(conversion.header()).on(conversion.device());
  require(make_plan(1, from.extents(), axes).status());
  std::string names;
  for (const int64_t axis : axes)
    names += from.axis_name(static_cast<int>(axis < 0 ? axis + from.rank() : axis));
  const Layout to = from.as(names, conversion.result_dtype());
  conversion.write(make_plan(from, to, Transform::cast(), conversion.options()), shape_of(to));
}

void rearrange_command(const Request& request) {
  const Sizes given = parse_sizes(request.sizes);
  AxisSizes sizes;
  for (const auto& [name, size] : given) sizes.push_back({name, size});
  const Conversion conversion(request);
  const Layout from = positional_layout(conversion.header()).on(conversion.device());
  const Layout to =
      rearranged(from.as(axis_names(from), conversion.result_dtype()), request.pattern, sizes);
  require(to.status());
  conversion.write(
      make_plan(from, to, request.pattern, sizes, Transform::cast(), conversion.options()),
      shape_of(to));
}

}  // namespace restride::cli
