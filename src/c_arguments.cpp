#include "c_arguments.hpp"

#include <cstdio>

#include "restride/detail/element/dtype_table.hpp"
#include "restride/view.hpp"

namespace restride::detail {
namespace {

// The format's own layout tells which axis is which.
Layout with_rules(const Layout& plain, Format format, const restride_layout& given) {
  bool has_rules = false;
  for (int i = 0; plain.ok() && i < given.rank; ++i) {
    const char axis = plain.axis_name(i);
    if (given.pad_multiples[i] != 0) format = format.pad(axis, given.pad_multiples[i]);
    if (given.pitches_bytes[i] != 0) format = format.pitch(axis, given.pitches_bytes[i]);
    has_rules = has_rules || given.pad_multiples[i] != 0 || given.pitches_bytes[i] != 0;
  }
  return has_rules ? plain.as(format) : plain;
}

Status read_block_scales(const restride_transform& given, int kind, char axis,
                         Transform& transform) {
  const auto* blocks = static_cast<const restride_block_scales*>(given.reserved);
  if (blocks == nullptr) return is_null("pointer to the restride_block_scales");
  RESTRIDE_TRY(check_reserved(blocks->reserved));
  const bool has_zero_points =
      blocks->zero_points != nullptr || blocks->zero_points_layout != nullptr;
  if ((kind != RESTRIDE_QUANTISE && kind != RESTRIDE_DEQUANTISE) || given.scale_count != 0 ||
      given.offset_count > (has_zero_points ? 0 : 1)) {
    return fail(StatusCode::invalid_argument,
                "RESTRIDE_BY_BLOCKS is for quantising or dequantising, with no list of scales, and "
                "with one offset or a tensor of zero points");
  }
  const ConstView scales(blocks->scales, layout_of(blocks->scales_layout));
  RESTRIDE_TRY(check_side(scales.layout(), "scales"));
  BlockScales all(scales, axis, blocks->block);
  if (given.offset_count == 1) all = all.with_zero_point(given.offsets[0]);
  if (has_zero_points) {
    const ConstView zero_points(blocks->zero_points, layout_of(blocks->zero_points_layout));
    RESTRIDE_TRY(check_side(zero_points.layout(), "zero points"));
    all = all.with_zero_points(zero_points);
  }
  transform = kind == RESTRIDE_QUANTISE ? Transform::quantise(all) : Transform::dequantise(all);
  return {};
}

}  // namespace

restride_code report(const Status& status, restride_error* error) {
  if (!status.ok() && error != nullptr)
    std::snprintf(error->message, sizeof error->message, "%s", status.message());
  return static_cast<restride_code>(status.code());
}

Status is_null(const char* what) {
  return fail(StatusCode::invalid_argument, "the {} is null", {what});
}

Status unknown(const char* what, int value) {
  return fail(StatusCode::invalid_argument, "there is no {} with the number {}", {what, value});
}

Status check_count(const char* what, int count, int most) {
  if (count >= 0 && count <= most) return {};
  return fail(count < 0 ? StatusCode::invalid_argument : StatusCode::unsupported,
              "the {} is {}; it must be from 0 to {}", {what, count, most});
}

Status check_reserved(const void* reserved) {
  if (reserved == nullptr) return {};
  return fail(StatusCode::unsupported,
              "a reserved field is set, which only a later release can read");
}

Status read_dtype(restride_dtype given, DType& type) {
  const NamedDType* named = find_dtype([&](const NamedDType& row) { return row.c_code == given; });
  if (given >= 0 && named == nullptr) return unknown("dtype", given);
  type = named != nullptr ? named->dtype : dtype::opaque(-int64_t{given});
  return {};
}

Status read_device(const restride_device& given, Device& device) {
  if (given.backend != nullptr) {
    Access::state(device) = {Device::Kind::cuda, given.index,
                             static_cast<const DeviceBackend*>(given.backend)};
  } else if (given.index != 0) {
    return fail(StatusCode::invalid_argument,
                "the device has only an index; use restride_cuda_device()");
  }
  return {};
}

Stream stream_of(const restride_stream& given) {
  return Stream(given.handle)
      .with_device_workspace(given.device_workspace, given.device_workspace_bytes)
      .with_host_workspace(given.host_workspace, given.host_workspace_bytes);
}

Layout layout_of(const restride_layout* given) {
  if (given == nullptr || given->format == nullptr)
    return Layout(is_null(given == nullptr ? "layout" : "format"));
  if (const Status rank = check_count("rank", given->rank); !rank.ok()) return Layout(rank);
  if (given->reserved != nullptr) return Layout(check_reserved(given->reserved));
  DType type = dtype::u8;
  if (const Status read = read_dtype(given->dtype, type); !read.ok()) return Layout(read);
  Device device = Device::cpu();
  if (const Status read = read_device(given->device, device); !read.ok()) return Layout(read);
  const Format format(given->format, given->block);
  const Layout dense =
      with_rules(Layout(type, format, IntList(given->extents, given->rank)), format, *given)
          .on(device);
  if (!given->has_byte_strides) return dense;
  const IntList strides(given->byte_strides, given->rank);
  return has_4_bits(type) ? dense.with_strides(strides) : dense.with_byte_strides(strides);
}

Status read_options(const restride_options& given, const Layout& to, Options& options) {
  RESTRIDE_TRY(check_reserved(given.reserved));
  if (given.stores < 0 || given.stores > RESTRIDE_STORES_STREAMING)
    return unknown("kind of stores", given.stores);
  options.stores = static_cast<Stores>(given.stores);
  if (given.keeps_padding) options.padding = Padding::keep();
  if (given.padding_value == nullptr || !to.ok()) return {};
  if (given.keeps_padding)
    return fail(StatusCode::invalid_argument, "padding cannot both be kept and have a value");
  auto& padding = Access::state(options.padding);
  const int64_t bytes = to.dtype().bytes;
  if (!is_power_of_two(bytes) || to_size(bytes) > sizeof padding.bytes) {
    return fail(StatusCode::unsupported, "a padding value has 1, 2, 4, 8 or 16 bytes, not {}",
                {bytes});
  }
  padding.has_value = true;
  padding.dtype = to.dtype();
  std::memcpy(padding.bytes, given.padding_value, to_size(bytes));
  return {};
}

Status check_list(const char* what, const void* list, int64_t count) {
  if (count >= 0 && (count == 0) == (list == nullptr)) return {};
  return fail(StatusCode::invalid_argument, "the {} are {}, but their count is {}",
              {what, list == nullptr ? "null" : "given", count});
}

Status read_values(const char* what, const double* numbers, int64_t count, Values& values) {
  RESTRIDE_TRY(check_list(what, numbers, count));
  if (count != 0) values = Values(numbers, count);
  return {};
}

Status read_transform(const restride_transform& given, Transform& transform) {
  Values offsets = 0;
  Values scales = 1;
  RESTRIDE_TRY(read_values("offsets", given.offsets, given.offset_count, offsets));
  RESTRIDE_TRY(read_values("scales", given.scales, given.scale_count, scales));
  RESTRIDE_TRY(check_count("length of the channel map", given.channel_count));
  RESTRIDE_TRY(check_list("channels", given.channels, given.channel_count));
  const bool has_blocks = (given.kind & RESTRIDE_BY_BLOCKS) != 0;
  if (!has_blocks) RESTRIDE_TRY(check_reserved(given.reserved));
  const int kind = given.kind & ~(RESTRIDE_NO_SATURATION | RESTRIDE_BY_BLOCKS);
  if (kind == RESTRIDE_CAST && (given.offsets != nullptr || given.scales != nullptr))
    return fail(StatusCode::invalid_argument,
                "a cast takes no constants; set the transform's kind");
  if ((kind == RESTRIDE_NORMALISE || kind == RESTRIDE_DENORMALISE) &&
      given.units != RESTRIDE_UNITS_ZERO_TO_ONE && given.units != RESTRIDE_UNITS_PIXELS) {
    return fail(StatusCode::invalid_argument,
                "a mean needs its units: RESTRIDE_UNITS_ZERO_TO_ONE or RESTRIDE_UNITS_PIXELS");
  }
  const Units units = given.units == RESTRIDE_UNITS_PIXELS ? Units::pixels : Units::zero_to_one;
  const char axis = given.axis != 0 ? given.axis : 'C';
  switch (kind) {
    case RESTRIDE_CAST: Access::state(transform).axis = upper_case(axis); break;
    case RESTRIDE_AFFINE: transform = Transform::affine(offsets, scales, axis); break;
    case RESTRIDE_NORMALISE: transform = Transform::normalise(offsets, scales, units, axis); break;
    case RESTRIDE_DENORMALISE:
      transform = Transform::denormalise(offsets, scales, units, axis);
      break;
    case RESTRIDE_QUANTISE: transform = Transform::quantise(scales, offsets, axis); break;
    case RESTRIDE_DEQUANTISE: transform = Transform::dequantise(scales, offsets, axis); break;
    default: return unknown("kind of transform", given.kind);
  }
  if (has_blocks) RESTRIDE_TRY(read_block_scales(given, kind, axis, transform));
  transform = transform.saturate((given.kind & RESTRIDE_NO_SATURATION) == 0);
  if (given.exact) transform = transform.exact();
  if (given.channel_count != 0)
    transform = transform.channels(IntList(given.channels, given.channel_count), given.constant);
  return {};
}

}  // namespace restride::detail
