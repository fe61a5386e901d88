#include "png_orientation.hpp"

#include <libexif/exif-data.h>
#include <png.h>

#include <memory>
#include <string>

namespace restride::images {
namespace {

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// A chunk is its length, its name, its data and a checksum. libpng would have to decode the pixels
// to get past them.
std::string_view data_of_chunk(std::string_view chunks, std::string_view name) {
  constexpr std::size_t frame_bytes = 12;
  while (chunks.size() >= frame_bytes) {
    const std::size_t length = png_get_uint_32(bytes_of(chunks));
    if (length > chunks.size() - frame_bytes) break;
    if (chunks.substr(4, 4) == name) return chunks.substr(8, length);
    chunks.remove_prefix(frame_bytes + length);
  }
  return {};
}

}  // namespace

std::optional<int> png_orientation(std::string_view file) {
  constexpr std::string_view signature = "\x89PNG\r\n\x1A\n";
  if (file.substr(0, signature.size()) != signature) return std::nullopt;
  const std::string_view chunk = data_of_chunk(file.substr(signature.size()), "eXIf");
  if (chunk.empty()) return std::nullopt;

  // libexif wants it as a JPEG has it.
  const std::string block = std::string("Exif\0\0", 6).append(chunk);
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(bytes_of(block), static_cast<unsigned>(block.size())),
      exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2)
    return std::nullopt;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return orientation >= 1 && orientation <= 8 ? std::optional(orientation) : std::nullopt;
}

}  // namespace restride::images
