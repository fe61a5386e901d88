// oneDNN's layers, with their input and output held to one layout. Weights are as it likes them.
#include "layouts/consumers.hpp"

#ifdef RESTRIDE_BENCH_ONEDNN

#include <oneapi/dnnl/dnnl.hpp>
#include <optional>
#if DNNL_CPU_RUNTIME == DNNL_RUNTIME_OMP
#include <omp.h>
#endif

namespace restride::bench {
namespace {

using Memory = dnnl::memory;
using Tag = Memory::format_tag;
using Type = Memory::data_type;
using Arguments = std::unordered_map<int, Memory>;

const Memory::dims ones = {1, 1};
constexpr auto inference = dnnl::prop_kind::forward_inference;

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

std::optional<Memory::desc> describe(const Layout& layout) {
  constexpr std::pair<const char*, Tag> tags[] = {
      {"NCHW", Tag::nchw},      {"NHWC", Tag::nhwc},     {"CHWN", Tag::chwn},
      {"NCHW4c", Tag::nChw4c},  {"NCHW8c", Tag::nChw8c}, {"NCHW16c", Tag::nChw16c},
      {"NCHW32c", Tag::aBcd32b}};
  constexpr std::pair<DType, Type> types[] = {{dtype::f32, Type::f32},
                                              {dtype::f16, Type::f16},
                                              {dtype::bf16, Type::bf16},
                                              {dtype::u8, Type::u8},
                                              {dtype::i8, Type::s8}};
  for (const auto& [format, tag] : tags) {
    if (!layout.matches(format) || layout.as(format).size_bytes() != layout.size_bytes()) continue;
    for (const auto& [own, type] : types) {
      if (own == layout.dtype())
        return Memory::desc(Memory::dims{layout.extent('N'), layout.extent('C'), layout.extent('H'),
                                         layout.extent('W')},
                            type, tag);
    }
  }
  return std::nullopt;
}

// oneDNN 3 takes the engine first, where oneDNN 2 takes a descriptor of the rest.
template <class Layer, class... Rest>
typename Layer::primitive_desc plan_layer(const Rest&... rest) {
#if DNNL_VERSION_MAJOR >= 3
  return {engine(), rest..., dnnl::primitive_attr(), /*allow_empty=*/true};
#else
  return {typename Layer::desc(rest...), engine(), /*allow_empty=*/true};
#endif
}

// `plan(tensor)` gives a primitive descriptor, and `add_weights(planned, arguments)` what else it
// needs.
template <class Layer, class PlanLayer, class AddWeights>
Prepared prepare(const ConstView& tensor, void* result, [[maybe_unused]] int threads,
                 PlanLayer plan, AddWeights add_weights) {
#if DNNL_CPU_RUNTIME == DNNL_RUNTIME_OMP
  omp_set_num_threads(threads);
#endif
  const std::optional<Memory::desc> described = describe(tensor.layout());
  if (!described) return {{}, "oneDNN has no such layout or dtype"};
  const typename Layer::primitive_desc planned = plan(*described);
  if (!planned) return {{}, "oneDNN has no kernel"};
  std::string kernel = planned.impl_info_str();
  if (DNNL_CPU_RUNTIME != DNNL_RUNTIME_OMP) kernel += ", on oneDNN's own threads";
  // That is hundreds of times slower, and would take minutes to time.
  if (kernel.rfind("ref", 0) == 0) return {{}, "oneDNN has only reference code"};
  Arguments arguments{
      {DNNL_ARG_SRC, Memory(*described, engine(), const_cast<void*>(tensor.data()))},
      {DNNL_ARG_DST, Memory(*described, engine(), result)}};
  add_weights(planned, arguments);
  return {[arguments, layer = Layer(planned), stream = dnnl::stream(engine())]() mutable {
            layer.execute(stream, arguments);
            stream.wait();
          },
          kernel};
}

Prepared prepare_filter(const ConstView& tensor, void* result, int threads,
                        const Memory::dims& shape, Tag plain_tag) {
  using Layer = dnnl::convolution_forward;
  const DType own = tensor.layout().dtype();
  const Type type = own.bytes == 1       ? Type::s8
                    : own == dtype::f16  ? Type::f16
                    : own == dtype::bf16 ? Type::bf16
                                         : Type::f32;
  const auto plan = [&](const Memory::desc& data) {
    return plan_layer<Layer>(inference, dnnl::algorithm::convolution_direct, data,
                             Memory::desc(shape, type, Tag::any), data, ones, ones, ones);
  };
  return prepare<Layer>(
      tensor, result, threads, plan,
      [&](const Layer::primitive_desc& planned, Arguments& arguments) {
        Memory plain({shape, Type::f32, plain_tag}, engine());
        auto* values = static_cast<float*>(plain.get_data_handle());
        for (std::size_t i = 0; i < plain.get_desc().get_size() / sizeof(float); ++i)
          values[i] = static_cast<float>(i * 7 % 3) - 1;
        Memory& weights = arguments[DNNL_ARG_WEIGHTS] = Memory(planned.weights_desc(), engine());
        dnnl::stream stream(engine());
        dnnl::reorder(plain, weights).execute(stream, plain, weights);
        stream.wait();
      });
}

}  // namespace

Prepared prepare_convolution(const ConstView& tensor, void* result, int threads) {
  const int64_t channels = tensor.layout().extent('C');
  if (channels > 2048) return {{}, "its weights would be over 150 MB"};
  return prepare_filter(tensor, result, threads, {channels, channels, 3, 3}, Tag::oihw);
}

Prepared prepare_depthwise(const ConstView& tensor, void* result, int threads) {
  return prepare_filter(tensor, result, threads, {tensor.layout().extent('C'), 1, 1, 3, 3},
                        Tag::goihw);
}

Prepared prepare_pooling(const ConstView& tensor, void* result, int threads) {
  using Layer = dnnl::pooling_forward;
  const auto plan = [](const Memory::desc& data) {
    const Memory::dims window = {3, 3};
#if DNNL_VERSION_MAJOR >= 3
    return plan_layer<Layer>(inference, dnnl::algorithm::pooling_max, data, data, ones, window,
                             Memory::dims{0, 0}, ones, ones);
#else
    return plan_layer<Layer>(inference, dnnl::algorithm::pooling_max, data, data, ones, window,
                             ones, ones);
#endif
  };
  return prepare<Layer>(tensor, result, threads, plan,
                        [](const auto& /*planned*/, Arguments& /*arguments*/) {});
}

}  // namespace restride::bench

#else

namespace restride::bench {

Prepared prepare_convolution(const ConstView& /*tensor*/, void* /*result*/, int /*threads*/) {
  return {{}, "built without oneDNN"};
}
Prepared prepare_depthwise(const ConstView& tensor, void* result, int threads) {
  return prepare_convolution(tensor, result, threads);
}
Prepared prepare_pooling(const ConstView& tensor, void* result, int threads) {
  return prepare_convolution(tensor, result, threads);
}

}  // namespace restride::bench

#endif
