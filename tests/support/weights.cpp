#include "support/weights.hpp"

#include <algorithm>

#include "support/number_model.hpp"
#include "support/random_tensor.hpp"

namespace restride::test {
namespace {

using Kind = WeightCase::Kind;
using Coordinates = std::map<char, int64_t>;

constexpr float fp4_sizes[] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};

bool is_packed(DType type) { return dtype::bits(type) == 4; }
bool is_integral(DType type) { return is_whole(type) || type == dtype::i4 || type == dtype::u4; }
int64_t floor_half(int64_t halves) { return (halves - (halves & 1)) / 2; }

std::size_t index_of(const StoredTensor& tensor, int64_t offset) {
  return static_cast<std::size_t>((is_packed(tensor.dtype) ? floor_half(offset) : offset) -
                                  tensor.first_byte);
}

int half_at(const StoredTensor& tensor, const Bytes& bytes, int64_t offset) {
  return bytes[index_of(tensor, offset)] >> (offset & 1) * 4 & 15;
}

void put_half(const StoredTensor& tensor, Bytes& bytes, int64_t offset, int bits) {
  std::uint8_t& byte = bytes[index_of(tensor, offset)];
  byte = static_cast<std::uint8_t>((offset & 1) != 0 ? (byte & 0x0F) | bits << 4
                                                     : (byte & 0xF0) | bits);
}

float value_at(const StoredTensor& tensor, int64_t offset) {
  const std::uint8_t* address = &tensor.bytes[index_of(tensor, offset)];
  if (tensor.dtype == dtype::f8e8m0fnu)
    return *address == 255 ? NAN : std::ldexp(1.0F, *address - 127);
  if (!is_packed(tensor.dtype)) return static_cast<float>(decode(tensor.dtype, address));
  const int bits = half_at(tensor, tensor.bytes, offset);
  if (tensor.dtype == dtype::f4e2m1fn) return bits < 8 ? fp4_sizes[bits] : -fp4_sizes[bits - 8];
  return static_cast<float>(tensor.dtype == dtype::i4 && bits >= 8 ? bits - 16 : bits);
}

int half_of(DType type, float value, float zero_point) {
  if (type != dtype::f4e2m1fn) {
    const float lowest = type == dtype::i4 ? -8 : 0;
    if (std::isnan(value)) return 0;
    return static_cast<int>(std::clamp(std::rint(value) + zero_point, lowest, lowest + 15)) & 15;
  }
  if (std::isnan(value)) return 8;
  int nearest = 0;
  for (; nearest < 7; ++nearest) {
    const float middle = (fp4_sizes[nearest] + fp4_sizes[nearest + 1]) / 2;
    if (std::fabs(value) < middle || (std::fabs(value) == middle && nearest % 2 == 0)) break;
  }
  return nearest | (std::signbit(value) ? 8 : 0);
}

void put(const StoredTensor& tensor, Bytes& bytes, int64_t offset, float value,
         float zero_point = 0) {
  if (is_packed(tensor.dtype))
    return put_half(tensor, bytes, offset, half_of(tensor.dtype, value, zero_point));
  encode(tensor.dtype, value, &bytes[index_of(tensor, offset)], zero_point);
}

// An axis that has one element has it for every coordinate.
int64_t offset_at(const TensorModel& model, const Coordinates& at, char blocked = 0,
                  int64_t block = 1) {
  int64_t offset = 0;
  for (const auto& [name, axis] : model.axes) {
    const int64_t index =
        axis.elements.size() == 1 ? 0 : at.at(name) / (name == blocked ? block : 1);
    offset += axis.elements[static_cast<std::size_t>(index)];
  }
  return offset;
}

// Random bits are mostly huge or tiny floats, which would all saturate or vanish.
void make_moderate(StoredTensor& tensor, Random& random, float reach) {
  if (tensor.dtype.bytes == 1 || is_whole(tensor.dtype)) return;
  for_each_slot(tensor.model, [&](int64_t offset) {
    if (random.one_in(50)) return;
    put(tensor, tensor.bytes, offset, reach * static_cast<float>(random.between(-64, 64)) / 64);
  });
}

DType random_packed(Random& random) { return random.pick({dtype::u4, dtype::i4, dtype::f4e2m1fn}); }

DType random_whole_bytes(Random& random) {
  return random.pick({dtype::f32, dtype::f32, dtype::f16, dtype::bf16, dtype::u8, dtype::i8,
                      dtype::i16, dtype::u16, dtype::f8e4m3fn, dtype::f8e5m2});
}

std::pair<DType, DType> random_dtypes(Random& random, Kind kind, bool has_blocks) {
  const DType packed = random_packed(random);
  if (kind == Kind::move) return {packed, packed};
  const DType narrow = has_blocks && random.one_in(2)
                           ? random.pick({dtype::u8, dtype::i8, dtype::i16, dtype::f8e4m3fn})
                           : packed;
  const DType other = random.one_in(8) ? random_packed(random) : random_whole_bytes(random);
  if (kind == Kind::quantise || (kind != Kind::dequantise && random.one_in(2)))
    return {other, narrow};
  return {narrow, other == dtype::u16 && random.one_in(2) ? dtype::i32 : other};
}

// Even extents let most 4-bit destinations be written, and multiples of 8 reach the widest
// accesses.
Extents random_weight_extents(Random& random) {
  Extents extents =
      random_extents(random, random.between(1, 3), random.pick({300, 3'000, 3'000, 40'000}));
  const auto multiple = random.pick<int64_t>({1, 2, 2, 8, 8});
  for (auto& [name, extent] : extents) extent = (extent + multiple - 1) / multiple * multiple;
  return extents;
}

StoredTensor random_constants(Random& random, Extents extents, char axis, int64_t block,
                              DType type) {
  extents[axis] = (extents[axis] + block - 1) / block;
  const char dropped = random.pick({'A', 'B', 'C', 'Y', 'Z'});
  if (dropped != axis && extents.count(dropped) != 0) {
    extents[dropped] = 1;
    if (random.one_in(2)) extents.erase(dropped);
  }
  return {
      random_tensor(random, extents, type.bytes, {random.one_in(4), false}, random.one_in(2), true),
      type, random};
}

}  // namespace

StoredTensor::StoredTensor(TensorModel shape, DType type, Random& random)
    : model(std::move(shape)), dtype(type) {
  detail::Access::state(model.layout).geometry.dtype = type;
  const auto [begin, end] = model.span();
  first_byte = is_packed(type) ? floor_half(begin) : begin;
  bytes.resize(
      static_cast<std::size_t>((is_packed(type) ? floor_half(end + 1) : end) - first_byte));
  random.fill(bytes.data(), bytes.size());
}

WeightCase random_weight_case(Random& random) {
  const Kind kind =
      random.pick({Kind::move, Kind::move, Kind::cast, Kind::affine, Kind::dequantise,
                   Kind::dequantise, Kind::dequantise, Kind::quantise, Kind::quantise});
  const bool has_blocks = kind >= Kind::dequantise && !random.one_in(4);
  const auto [from, to] = random_dtypes(random, kind, has_blocks);
  const Extents extents = random_weight_extents(random);
  const auto tensor = [&](DType type, bool is_source) {
    const Features features{random.one_in(4), random.one_in(3)};
    return StoredTensor(
        random_tensor(random, extents, type.bytes, features, random.one_in(3), is_source), type,
        random);
  };
  WeightCase made{kind,
                  tensor(from, true),
                  tensor(to, false),
                  'A',
                  1,
                  {},
                  {},
                  {},
                  {},
                  has_blocks || random.one_in(2),
                  {}};
  make_moderate(made.src, random, 20);
  made.axis = static_cast<char>('A' + random.index(extents.size()));
  if (!random.one_in(4)) made.padding = random.one_in(2) ? 0 : 3;

  const bool can_shift = kind != Kind::quantise || is_integral(to);
  const auto list = [&](bool may_vary, auto draw) {
    std::vector<float> values(
        may_vary && random.one_in(2) ? static_cast<std::size_t>(extents.at(made.axis)) : 1);
    std::generate(values.begin(), values.end(), draw);
    return values;
  };
  made.factors = list(true, [&] { return static_cast<float>(random.between(1, 40)) / 10; });
  made.shifts =
      list(!has_blocks, [&] { return static_cast<float>(can_shift ? random.between(0, 7) : 0); });
  if (!has_blocks) return made;

  made.block = random.pick<int64_t>({32, 32, 16, 2, 1, 6, 5, 128});
  const DType scale =
      random.pick({dtype::f32, dtype::f16, dtype::bf16, dtype::f8e8m0fnu, dtype::f8e4m3fn});
  made.scales = random_constants(random, extents, made.axis, made.block, scale);
  make_moderate(*made.scales, random, 4);
  if (can_shift && random.one_in(2)) {
    const DType zero_point = random.pick({dtype::u4, dtype::i4, dtype::u8, dtype::i8,
                                          kind == Kind::quantise ? dtype::i16 : dtype::f16});
    made.zero_points = random_constants(random, extents, made.axis, made.block, zero_point);
  }
  return made;
}

WeightCase usual_weight_case(Random& random, Kind kind, DType from, DType to, int64_t pitch) {
  Extents extents{{'A', 32 * random.between(1, pitch != 0 ? 9 : 3)},
                  {'B', 32 * random.between(1, pitch != 0 ? 9 : 3)}};
  const auto matrix = [&](DType type, char outer, char inner, int64_t row_pitch) {
    const int64_t gap = row_pitch == 0 ? 0 : row_pitch - extents[inner] * type.bytes;
    return StoredTensor(
        TensorModel(type.bytes, std::vector<TermModel>{{outer, 0, 1, gap}, {inner}}, extents), type,
        random);
  };
  // A GPU has no kernel of its own for quantising with a transpose.
  const bool turns =
      kind == Kind::move || (random.one_in(2) && (kind != Kind::quantise || pitch != 0));
  WeightCase made{kind,
                  matrix(from, 'A', 'B', pitch),
                  turns ? matrix(to, 'B', 'A', pitch) : matrix(to, 'A', 'B', pitch),
                  random.pick({'A', 'B'}),
                  32,
                  {},
                  {},
                  {1},
                  {to == dtype::f4e2m1fn ? 0.0F : 3.0F},
                  true,
                  0};
  make_moderate(made.src, random, 20);
  if (kind == Kind::move) return made;
  extents[made.axis] /= made.block;
  made.scales = matrix(random.pick({dtype::f16, dtype::f32}), 'A', 'B', 0);
  make_moderate(*made.scales, random, 4);
  if (kind == Kind::dequantise && random.one_in(2))
    made.zero_points = matrix(dtype::u4, 'A', 'B', 0);
  return made;
}

Plan WeightCase::plan(Device device, Options options, const std::uint8_t* scale_bytes,
                      const std::uint8_t* zero_point_bytes) const {
  options.padding = padding ? Padding::value(*padding) : Padding::keep();
  const Layout from = src.model.layout.on(device);
  const Layout to = dst.model.layout.on(device);
  if (kind == Kind::move) return make_plan(from, to, options);
  if (kind == Kind::cast) return make_plan(from, to, Transform::cast(), options);
  if (!scales) {
    const Transform listed = kind == Kind::affine ? Transform::affine(shifts, factors, axis)
                             : kind == Kind::quantise
                                 ? Transform::quantise(factors, shifts, axis)
                                 : Transform::dequantise(factors, shifts, axis);
    return make_plan(from, to, is_exact ? listed.exact() : listed, options);
  }
  const auto view_of = [&](const StoredTensor& tensor, const std::uint8_t* copy) {
    return view(tensor.pointer(copy), tensor.model.layout.on(device));
  };
  BlockScales blocks =
      BlockScales(view_of(*scales, scale_bytes), axis, block).with_zero_point(shifts[0]);
  if (zero_points) blocks = blocks.with_zero_points(view_of(*zero_points, zero_point_bytes));
  return make_plan(
      from, to,
      kind == Kind::quantise ? Transform::quantise(blocks) : Transform::dequantise(blocks),
      options);
}

bool WeightCase::must_be_accepted() const {
  if (!is_packed(dst.dtype)) return true;
  const auto is_plain = [](const TensorModel& model) {
    const std::string& history = model.history;
    return history.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos;
  };
  const auto is_even = [](const auto& each) { return each.second.elements.size() % 2 == 0; };
  return is_plain(src.model) && is_plain(dst.model) && (block == 1 || block % 2 == 0) &&
         std::all_of(dst.model.axes.begin(), dst.model.axes.end(), is_even);
}

std::string WeightCase::fault_of(const Bytes& result) const {
  Bytes expected = dst.bytes;
  const int64_t halves = detail::geometry_of(dst.model.layout).size_bytes;
  if (padding) {
    const auto pad = [&](int64_t offset) {
      put(dst, expected, offset, static_cast<float>(*padding));
    };
    for_each_slot(dst.model, pad);
    // The half byte that an odd number of elements leaves at the end is nobody else's.
    if (is_packed(dst.dtype) && halves % 2 != 0 && dst.model.span().second == halves &&
        half_at(dst, result, halves) != half_at(dst, dst.bytes, halves))
      pad(halves);
  }

  Coordinates at;
  for (const auto& named : dst.model.axes) at[named.first] = 0;
  const auto constant = [&](const std::optional<StoredTensor>& tensor,
                            const std::vector<float>& list) {
    if (tensor) return value_at(*tensor, offset_at(tensor->model, at, axis, block));
    return list[list.size() == 1 ? 0 : static_cast<std::size_t>(at[axis])];
  };
  for (int64_t left = dst.model.layout.element_count(); left > 0; --left) {
    const int64_t offset = offset_at(dst.model, at);
    const float x = value_at(src, offset_at(src.model, at));
    const float factor = constant(scales, factors);
    const float shift = constant(zero_points, shifts);
    if (kind == Kind::quantise) {
      put(dst, expected, offset, is_exact ? x / factor : x * static_cast<float>(1.0 / factor),
          shift);
    } else {
      put(dst, expected, offset, kind <= Kind::cast ? x : (x - shift) * factor);
    }
    // Any NaN will do for another.
    const std::size_t index = index_of(dst, offset);
    if (!is_packed(dst.dtype) && same_number(dst.dtype, &expected[index], &result[index]))
      std::memcpy(&expected[index], &result[index], static_cast<std::size_t>(dst.dtype.bytes));
    for (auto& [name, coordinate] : at) {
      if (++coordinate < dst.model.extent(name)) break;
      coordinate = 0;
    }
  }
  const auto [wanted, got] = std::mismatch(expected.begin(), expected.end(), result.begin());
  if (wanted == expected.end()) return {};
  return "byte " + std::to_string(wanted - expected.begin()) + " is " + std::to_string(*got) +
         ", not " + std::to_string(*wanted) + ": " + description();
}

std::string WeightCase::description() const {
  const auto text = [](const StoredTensor& tensor) {
    return dtype::name(tensor.dtype) + " " + tensor.model.history;
  };
  return "kind " + std::to_string(static_cast<int>(kind)) + ", " + text(src) + " to " + text(dst) +
         ", along " + axis + " by " + std::to_string(block) +
         (scales ? ", scales " + text(*scales) : "") +
         (zero_points ? ", zero points " + text(*zero_points) : "");
}

}  // namespace restride::test
