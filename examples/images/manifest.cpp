#include "manifest.hpp"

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

}  // namespace

std::string manifest_line(const char* path, const Record& record) {
  const std::string file = "{\"file\": " + json_string(path);
  if (record.row < 0) return file + ", \"row\": null}\n";
  const auto pair = [](int64_t first, int64_t second) {
    return "[" + std::to_string(first) + ", " + std::to_string(second) + "]";
  };
  return file + ", \"row\": " + std::to_string(record.row) +
         ", \"size\": " + pair(record.height, record.width) +
         ", \"scaled\": " + pair(record.scaled_height, record.scaled_width) +
         ", \"offset\": " + pair(record.top, record.left) + "}\n";
}

}  // namespace restride::images
