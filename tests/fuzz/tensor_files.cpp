// Any bytes as a .safetensors or an .npz. One that is accepted must hold every tensor that it
// lists.
#include "cli/tensors/tensor_file.hpp"
#include "fuzz/targets.hpp"

namespace restride::fuzz {
namespace {

std::string little_endian(std::uint64_t number, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(number >> 8 * i);
  return text;
}

// Sound JSON with numbers that may lie, which random bytes would seldom be.
std::string plausible_header(Input& input) {
  std::string header;
  int64_t end = 0;
  for (int tensors = input.ConsumeIntegralInRange(1, 3); tensors > 0; --tensors) {
    const auto number = [&] { return std::to_string(any_number(input)); };
    const std::string begin = input.ConsumeBool() ? std::to_string(end) : number();
    end = any_number(input);
    header += std::string(header.empty() ? "{" : ",") + "\"t" + number() + R"(":{"dtype":")" +
              input.PickValueInArray({"U8", "F32", "F4", "F6_E2M3"}) + R"(","shape":[)" + number() +
              "," + number() + R"(],"data_offsets":[)" + begin + "," + std::to_string(end) + "]}";
  }
  return header + "}";
}

// A zip archive of one stored member, whose stated size may lie.
std::string zipped(const std::string& member, std::uint64_t stated_bytes) {
  const std::string fields = std::string("\x14\0\0\0\0\0\0\0\0\0\0\0\0\0", 14) +
                             little_endian(member.size(), 4) + little_endian(stated_bytes, 4) +
                             little_endian(5, 4);
  const std::string local = "PK\3\4" + fields + "a.npy" + member;
  const std::string central =
      std::string("PK\1\2\x14\0", 6) + fields + std::string(14, '\0') + "a.npy";
  return local + central + "PK\5\6" + little_endian(0, 4) + little_endian(0x10001, 4) +
         little_endian(central.size(), 4) + little_endian(local.size(), 4) + little_endian(0, 2);
}

std::string any_file(Input& input) {
  const int kind = input.ConsumeIntegralInRange(0, 3);
  if (kind == 0) return input.ConsumeRemainingBytesAsString();
  const std::string data(input.ConsumeIntegralInRange<std::size_t>(0, 40), 'x');
  const std::uint64_t lie = input.ConsumeBool() ? 0 : static_cast<std::uint64_t>(any_number(input));
  const std::string header =
      kind == 1 ? plausible_header(input) : input.ConsumeRemainingBytesAsString();
  if (kind != 3) return little_endian(header.size() + lie, 8) + header + data;
  const std::string member =
      std::string("\x93NUMPY\x01") + '\0' + little_endian(header.size(), 2) + header + data;
  return zipped(member, member.size() + lie);
}

}  // namespace

void tensor_files(Input& input) {
  const std::string text = any_file(input);
  const std::vector<char> file(text.begin(), text.end());  // With nothing after its last byte.
  try {
    const auto reader =
        cli::read_tensors({file.data(), file.size()}, "tensor", {1 << 16, "unused"});
    reader->read_each([&](std::size_t index, const char* bytes) {
      const cli::Entry& entry = reader->contents.entries.at(index);
      require(!entry.unknown_kind.empty() || entry.bytes == entry.array.data_bytes(),
              "a tensor has its shape's bytes");
      const std::vector<char> copy(bytes, bytes + entry.bytes);  // The sanitizer watches this read.
      require(static_cast<int64_t>(copy.size()) <= 1 << 16, "no tensor is over the limit");
    });
  } catch (const cli::Failure& failure) {
    require(*failure.what() != '\0', "a failure has a message");
  }
}

}  // namespace restride::fuzz
