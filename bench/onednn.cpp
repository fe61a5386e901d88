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

// Through the C interface, which spares each call the building of an argument map.
void add_route(Routes& routes, const Job& job, const dnnl::memory::desc& from,
               const dnnl::memory::desc& to) {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const dnnl::memory src(from, engine, const_cast<std::uint8_t*>(job.src));
  const dnnl::memory dst(to, engine, job.dst);
  const dnnl::reorder::primitive_desc planned(src, dst, {}, /*allow_empty=*/true);
  if (!planned) return;
  routes.emplace_back([src, dst, reorder = dnnl::reorder(planned), stream = dnnl::stream(engine)] {
    const dnnl_exec_arg_t arguments[] = {{DNNL_ARG_FROM, src.get()}, {DNNL_ARG_TO, dst.get()}};
    dnnl_primitive_execute(reorder.get(), stream.get(), 2, arguments);
  });
}

void add_tagged_route(Routes& routes, const Job& job, Type type) {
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
  add_route(routes, job, {dims, type, tags.at(workload.from_format)},
            {dims, type, tags.at(workload.to_format)});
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
  // A reorder cannot swap channels or subtract a mean for each, and its API for scales differs by
  // version.
  if (job.workload.converts()) return {};
  omp_set_num_threads(job.threads);
  const auto permutation = as_permutation(job.workload);
  Routes result;
  for (const Encoding& encoding : encodings(job.workload.to.dtype())) {
    if (encoding.count == 1) add_tagged_route(result, job, encoding.type);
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
