// oneDNN's reorder: by its own format tags, and by strides with merged axes.
#include "contenders.hpp"

#ifdef RESTRIDE_BENCH_ONEDNN

#include <omp.h>

#include <map>
#include <oneapi/dnnl/dnnl.hpp>

namespace restride::bench {
namespace {

using Type = dnnl::memory::data_type;
using Tag = dnnl::memory::format_tag;

// A type of the element's size, and how many of it make one element.
struct Encoding {
  Type type;
  int64_t count;
};

// Not every CPU has a fast f16 reorder, so pairs of bytes are offered too.
std::vector<Encoding> encodings(DType dtype) {
  if (dtype.bytes == 1) return {{dtype == dtype::i8 ? Type::s8 : Type::u8, 1}};
  if (dtype.bytes == 2) return {{Type::f16, 1}, {Type::bf16, 1}, {Type::u8, 2}};
  if (dtype.bytes == 4) return {{Type::f32, 1}};
  return {{Type::s32, dtype.bytes / 4}};
}

// For dequantising. Version 3 takes the scale and the zero point as operands.
dnnl::primitive_attr attributes_for(const Workload& workload,
                                    [[maybe_unused]] const dnnl::engine& engine,
                                    [[maybe_unused]] std::map<int, dnnl::memory>& operands) {
  dnnl::primitive_attr attributes;
  if (!workload.converts() || (workload.scales[0] == 1 && workload.offsets[0] == 0))
    return attributes;
  const auto zero_point = static_cast<std::int32_t>(workload.offsets[0]);
#if DNNL_VERSION_MAJOR >= 3
  const auto add_operand = [&](int role, Type type, auto value) {
    const dnnl::memory memory({{1}, type, Tag::a}, engine);
    *static_cast<decltype(value)*>(memory.get_data_handle()) = value;
    operands.emplace(role | DNNL_ARG_SRC, memory);
  };
  attributes.set_scales_mask(DNNL_ARG_SRC, 0);
  attributes.set_zero_points_mask(DNNL_ARG_SRC, 0);
  add_operand(DNNL_ARG_ATTR_SCALES, Type::f32, workload.scales[0]);
  add_operand(DNNL_ARG_ATTR_ZERO_POINTS, Type::s32, zero_point);
#else
  attributes.set_output_scales(0, workload.scales);
  attributes.set_zero_points(DNNL_ARG_SRC, 0, {zero_point});
#endif
  return attributes;
}

// Through the C interface, which spares each call the building of an argument map.
void add_route(Routes& routes, const Job& job, const dnnl::memory::desc& from,
               const dnnl::memory::desc& to) {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const dnnl::memory src(from, engine, const_cast<std::uint8_t*>(job.src));
  const dnnl::memory dst(to, engine, job.dst);
  std::map<int, dnnl::memory> operands{{DNNL_ARG_FROM, src}, {DNNL_ARG_TO, dst}};
  const dnnl::reorder::primitive_desc planned(
      src, dst, attributes_for(job.workload, engine, operands), /*allow_empty=*/true);
  if (!planned) return;
  std::vector<dnnl_exec_arg_t> arguments;
  arguments.reserve(operands.size());
  for (const auto& [role, memory] : operands) arguments.push_back({role, memory.get()});
  routes.emplace_back(
      [operands, arguments, reorder = dnnl::reorder(planned), stream = dnnl::stream(engine)] {
        dnnl_primitive_execute(reorder.get(), stream.get(), static_cast<int>(arguments.size()),
                               arguments.data());
      });
}

void add_tagged_route(Routes& routes, const Job& job, Type from, Type to) {
  static const std::map<std::string, Tag> tags = {
      {"NCHW", Tag::nchw},       {"NHWC", Tag::nhwc},
      {"NCHW8c", Tag::nChw8c},   {"NCHW16c", Tag::nChw16c},
      {"NCHW32c", Tag::aBcd32b}, {"OIHW", Tag::oihw},
      {"HWIO", Tag::hwio},       {"OIHW16i16o", Tag::OIhw16i16o}};
  const Workload& workload = job.workload;
  if (tags.count(workload.from_format) == 0 || tags.count(workload.to_format) == 0) return;
  dnnl::memory::dims dims;
  const bool weights = workload.from_format.find('O') != std::string::npos;
  for (const char axis : std::string(weights ? "OIHW" : "NCHW"))
    dims.push_back(workload.from.extent(axis));
  add_route(routes, job, {dims, from, tags.at(workload.from_format)},
            {dims, to, tags.at(workload.to_format)});
}

void add_strided_route(Routes& routes, const Job& job, Permutation permutation, Encoding encoding) {
  if (encoding.count > 1) {
    permutation.axes.push_back(static_cast<int>(permutation.shape.size()));
    permutation.shape.push_back(encoding.count);
  }
  const std::size_t rank = permutation.shape.size();
  dnnl::memory::dims from_strides(rank);
  dnnl::memory::dims to_strides(rank);
  int64_t from_stride = 1;
  int64_t to_stride = 1;
  for (std::size_t i = rank; i-- > 0;) {
    const auto axis = static_cast<std::size_t>(permutation.axes[i]);
    from_strides[i] = from_stride;
    to_strides[axis] = to_stride;
    from_stride *= permutation.shape[i];
    to_stride *= permutation.shape[axis];
  }
  add_route(routes, job, {permutation.shape, encoding.type, from_strides},
            {permutation.shape, encoding.type, to_strides});
}

Routes onednn_routes(const Job& job) {
  omp_set_num_threads(job.threads);
  const Workload& workload = job.workload;
  Routes result;
  if (workload.converts()) {
    // A reorder cannot swap channels, or subtract a mean for each.
    if (workload.offsets.size() == 1)
      add_tagged_route(result, job, encodings(workload.from.dtype())[0].type,
                       encodings(workload.to.dtype())[0].type);
    return result;
  }
  const auto permutation = as_permutation(workload);
  for (const Encoding& encoding : encodings(job.workload.to.dtype())) {
    if (encoding.count == 1) add_tagged_route(result, job, encoding.type, encoding.type);
    if (permutation) add_strided_route(result, job, *permutation, encoding);
  }
  return result;
}

}  // namespace

Contender onednn_contender() {
  const dnnl_version_t* version = dnnl_version();
  return {"oneDNN",
          detail::text("{}.{}.{}", {version->major, version->minor, version->patch}).chars,
          onednn_routes};
}

}  // namespace restride::bench

#else

restride::bench::Contender restride::bench::onednn_contender() { return {"oneDNN", "", nullptr}; }

#endif
