#include "manifest.hpp"

#include <regex>

#include "cli/errors.hpp"

namespace restride::images {
namespace {

// The bytes of the well-formed UTF-8 character that `text` starts with, or 0. It is
// zero-terminated.
std::size_t character_bytes(const unsigned char* text) {
  const unsigned lead = text[0];
  const std::size_t bytes = lead < 0x80   ? 1
                            : lead < 0xC2 ? 0
                            : lead < 0xE0 ? 2
                            : lead < 0xF0 ? 3
                            : lead < 0xF5 ? 4
                                          : 0;
  for (std::size_t i = 1; i < bytes; ++i) {
    const unsigned low = i == 1 && lead == 0xE0 ? 0xA0 : i == 1 && lead == 0xF0 ? 0x90 : 0x80;
    const unsigned high = i == 1 && lead == 0xED ? 0x9F : i == 1 && lead == 0xF4 ? 0x8F : 0xBF;
    if (text[i] < low || text[i] > high) return 0;
  }
  return bytes;
}

// A byte that is not UTF-8 becomes a lone surrogate, which is how Python names such files.
std::string json_string(const char* path) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string json = "\"";
  for (const auto* at = reinterpret_cast<const unsigned char*>(path); *at != 0;) {
    const std::size_t bytes = character_bytes(at);
    if (bytes == 0 || *at < ' ' || *at == '"' || *at == '\\') {
      json += std::string(bytes == 0 ? "\\udc" : "\\u00") + hex[*at / 16] + hex[*at % 16];
      ++at;
    } else {
      json.append(at, at + bytes);
      at += bytes;
    }
  }
  return json + "\"";
}

// A line with a further field holds the user's work, so it must have exactly the form of ours.
bool is_manifest_line(std::string_view line) {
  static const std::regex after_file(
      R"(", "row": (null|\d+, "size": \[\d+, \d+\], "scaled": \[\d+, \d+\], )"
      R"("offset": \[-?\d+, -?\d+\])\}\r?)");
  constexpr std::string_view before_file = R"({"file": ")";
  constexpr std::size_t most_bytes_after_file = 200;  // std::regex recurses for each character.
  if (line.substr(0, before_file.size()) != before_file) return false;
  // A quote in a file's name is written as a number, so the next one ends the name.
  line.remove_prefix(std::min(line.find('"', before_file.size()), line.size()));
  return line.size() <= most_bytes_after_file &&
         std::regex_match(line.begin(), line.end(), after_file);
}

bool is_manifest(const std::string& path) {
  const cli::InputFile file(path);
  for (std::string_view rest = file.bytes(); !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (!is_manifest_line(line)) return false;
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return true;
}

}  // namespace

std::string choose_manifest_path(const std::string& batch_path, const std::string& given) {
  namespace fs = std::filesystem;
  const fs::path path =
      given.empty() ? fs::path(batch_path).replace_extension(".jsonl") : fs::path(given);
  if (path.extension() != ".jsonl")
    throw cli::UsageError("--manifest " + given + ": the manifest must end in .jsonl");
  std::error_code error;
  if (fs::exists(path, error) && !is_manifest(path)) {
    throw cli::Failure(path.string() +
                       " is not a manifest, and would be replaced; --manifest names another file");
  }
  return path;
}

std::string manifest_line(const char* path, const Record& record) {
  const std::string file = "{\"file\": " + json_string(path);
  if (record.row < 0) return file + ", \"row\": null}\n";
  const auto pair = [](int64_t first, int64_t second) {
    return "[" + std::to_string(first) + ", " + std::to_string(second) + "]";
  };
  return file + ", \"row\": " + std::to_string(record.row) +
         ", \"size\": " + pair(record.size.height, record.size.width) +
         ", \"scaled\": " + pair(record.scaled.height, record.scaled.width) +
         ", \"offset\": " + pair(record.top, record.left) + "}\n";
}

}  // namespace restride::images
