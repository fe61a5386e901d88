#include "cli/tensors/safetensors.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "cli/errors.hpp"

namespace restride::cli {
namespace {

using Json = nlohmann::json;

constexpr std::size_t length_bytes = 8;
constexpr std::uint64_t max_header_bytes = 100'000'000;  // The format's own limit.
constexpr const char* metadata_key = "__metadata__";

constexpr std::pair<std::string_view, DType> dtypes[] = {{"BOOL", dtype::boolean},
                                                         {"U8", dtype::u8},
                                                         {"I8", dtype::i8},
                                                         {"U16", dtype::u16},
                                                         {"I16", dtype::i16},
                                                         {"U32", dtype::u32},
                                                         {"I32", dtype::i32},
                                                         {"U64", dtype::u64},
                                                         {"I64", dtype::i64},
                                                         {"F16", dtype::f16},
                                                         {"BF16", dtype::bf16},
                                                         {"F32", dtype::f32},
                                                         {"F64", dtype::f64},
                                                         {"C64", dtype::c64},
                                                         {"F8_E4M3", dtype::f8e4m3fn},
                                                         {"F8_E5M2", dtype::f8e5m2},
                                                         {"F8_E4M3FNUZ", dtype::f8e4m3fnuz},
                                                         {"F8_E5M2FNUZ", dtype::f8e5m2fnuz},
                                                         {"F8_E8M0", dtype::f8e8m0fnu},
                                                         {"F4", dtype::f4e2m1fn}};

// The format's numbers are little-endian.
NpyHeader little_endian(NpyHeader header) {
  if (header.descr[0] == '>') header.descr[0] = '<';
  return header;
}

Shape counts_of(const Json& tensor, const char* key) {
  const auto is_count = [](const Json& item) {
    return item.is_number_unsigned() && item.get<std::uint64_t>() <= INT64_MAX;
  };
  const auto list = tensor.find(key);
  if (list == tensor.end() || !list->is_array() ||
      !std::all_of(list->begin(), list->end(), is_count))
    throw Failure(std::string("has no \"") + key + "\" that is a list of whole numbers from 0 up");
  return list->get<Shape>();
}

struct Placed {
  Entry entry;
  int64_t begin;
};

Placed parse_tensor(const std::string& name, const Json& tensor) {
  const Shape shape = counts_of(tensor, "shape");
  const Shape range = counts_of(tensor, "data_offsets");
  if (range.size() != 2 || range[0] > range[1])
    throw Failure("has data_offsets that are not a beginning and an end");
  const std::string type = tensor.contains("dtype") && tensor["dtype"].is_string()
                               ? tensor["dtype"].get<std::string>()
                               : "";
  if (type.empty()) throw Failure("has no dtype");

  const auto* known = std::find_if(std::begin(dtypes), std::end(dtypes),
                                   [&](const auto& row) { return row.first == type; });
  const bool is_known = known != std::end(dtypes);
  const Entry entry{name, little_endian(npy_header(is_known ? known->second : dtype::u8, shape)),
                    range[1] - range[0], is_known ? "" : type};
  if (is_known && entry.bytes != entry.array.data_bytes()) {
    throw Failure("has " + std::to_string(entry.bytes) + " bytes, which is not the size of " +
                  type + " " + shape_text(shape).substr(0, 100));
  }
  return {entry, range[0]};
}

Json parse_header(std::string_view file, std::uint64_t bytes) {
  if (bytes > max_header_bytes) {
    throw Failure("its header claims " + std::to_string(bytes) + " bytes; the limit is " +
                  std::to_string(max_header_bytes));
  }
  if (bytes > file.size() - length_bytes) throw Failure("it is truncated within its header");
  try {
    return Json::parse(file.substr(length_bytes, static_cast<std::size_t>(bytes)));
  } catch (const Json::exception& error) {
    throw Failure("its header is not JSON: " + std::string(error.what()).substr(0, 200));
  }
}

std::map<std::string, std::string> parse_metadata(const Json& metadata) {
  const auto is_text = [](const Json& value) { return value.is_string(); };
  if (!metadata.is_object() || !std::all_of(metadata.begin(), metadata.end(), is_text))
    throw Failure("its metadata is not a table of strings");
  return metadata.get<std::map<std::string, std::string>>();
}

Json describe(const Entry& entry, int64_t begin) {
  const bool is_integer_pair = entry.array.dtype == dtype::u4 || entry.array.dtype == dtype::i4;
  const NpyHeader array = is_integer_pair ? as_pairs(entry.array) : entry.array;
  const auto* known = std::find_if(std::begin(dtypes), std::end(dtypes),
                                   [&](const auto& row) { return row.second == array.dtype; });
  if (array.dtype == dtype::f4e2m1fn) as_pairs(array);  // Throws unless its rows are whole bytes.
  if (known == std::end(dtypes)) {
    const bool may_be_float = array.is_raw_bytes() && array.dtype.bytes <= 2;
    throw Failure(
        "a .safetensors has no dtype for " + entry.name + ", which is '" + array.descr + "'" +
        (may_be_float ? "; if its bytes are bf16 or an 8-bit float, say so with --input-dtype"
                      : ""));
  }
  if (array.descr[0] == '>')
    throw Failure("a .safetensors can be written only on a little-endian machine");
  return {{"dtype", entry.unknown_kind.empty() ? std::string(known->first) : entry.unknown_kind},
          {"shape", array.shape},
          {"data_offsets", {begin, begin + entry.bytes}}};
}

}  // namespace

// It has no magic number, only the brace that opens its header.
bool looks_like_safetensors(std::string_view file) {
  const std::size_t first = file.find_first_not_of(" \t\r\n", length_bytes);
  return first < file.size() && file[first] == '{' && file.substr(0, 4) != "PK\3\4" &&
         !starts_as_npy(file);
}

FlatContents parse_safetensors(std::string_view file) {
  std::uint64_t header_bytes = 0;
  for (std::size_t i = length_bytes; i-- > 0;)
    header_bytes = header_bytes << 8 | static_cast<unsigned char>(file[i]);
  const Json header = parse_header(file, header_bytes);

  FlatContents flat{{FileKind::safetensors, {}}, {}};
  std::vector<Placed> tensors;
  for (const auto& item : header.items()) {
    if (item.key() == metadata_key) {
      if (!item.value().is_null()) flat.contents.metadata = parse_metadata(item.value());
      continue;
    }
    try {
      tensors.push_back(parse_tensor(item.key(), item.value()));
    } catch (const Failure& failure) {
      throw Failure("its tensor " + item.key().substr(0, 200) + " " + failure.what());
    }
  }
  std::stable_sort(tensors.begin(), tensors.end(), [](const Placed& a, const Placed& b) {
    return std::pair(a.begin, a.entry.bytes) < std::pair(b.begin, b.entry.bytes);
  });

  const auto data_offset = static_cast<int64_t>(length_bytes + header_bytes);
  const int64_t data_bytes = static_cast<int64_t>(file.size()) - data_offset;
  int64_t end = 0;
  for (auto& [entry, begin] : tensors) {
    if (begin < end)
      throw Failure("its tensors " + flat.contents.entries.back().name + " and " + entry.name +
                    " overlap");
    if (begin > end)
      throw Failure("the " + std::to_string(begin - end) + " bytes before its tensor " +
                    entry.name + " belong to none");
    end += entry.bytes;
    if (end > data_bytes) {
      throw Failure("it is truncated: its tensor " + entry.name + " ends at byte " +
                    std::to_string(end) + " of the data, which has " + std::to_string(data_bytes));
    }
    flat.contents.entries.push_back(std::move(entry));
    flat.offsets.push_back(data_offset + begin);
  }
  if (end != data_bytes)
    throw Failure("its last " + std::to_string(data_bytes - end) + " bytes belong to no tensor");
  return flat;
}

FlatPlacement place_safetensors(const Contents& contents) {
  const std::vector<Entry>& entries = contents.entries;
  // With the widest elements first, each tensor is aligned although nothing pads it.
  std::vector<std::size_t> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return entries[a].array.dtype.bytes > entries[b].array.dtype.bytes;
  });

  FlatPlacement placement{"", std::vector<int64_t>(entries.size()), 0};
  Json header = Json::object();
  if (contents.metadata) header[metadata_key] = *contents.metadata;
  for (const std::size_t i : order) {
    if (entries[i].name == metadata_key)
      throw Failure(std::string("no tensor can be called ") + metadata_key);
    header[entries[i].name] = describe(entries[i], placement.offsets[i] = placement.total_bytes);
    placement.total_bytes += entries[i].bytes;
  }
  std::string text = header.dump();
  text.append(-text.size() % length_bytes, ' ');
  for (std::size_t i = 0; i < length_bytes; ++i)
    placement.preamble += static_cast<char>(std::uint64_t{text.size()} >> 8 * i);
  placement.preamble += text;

  const auto data_offset = static_cast<int64_t>(placement.preamble.size());
  for (int64_t& offset : placement.offsets) offset += data_offset;
  placement.total_bytes += data_offset;
  return placement;
}

}  // namespace restride::cli
