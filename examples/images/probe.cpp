#include "probe.hpp"

#include <algorithm>
#include <cstdlib>

#include "cli/errors.hpp"

namespace restride::images {
namespace {

using std::int64_t;

// Reads within bounds, or throws.
class Reader {
 public:
  Reader(std::string_view bytes, bool big_endian) : bytes_(bytes), big_endian_(big_endian) {}

  int64_t size() const { return static_cast<int64_t>(bytes_.size()); }

  std::string_view text(int64_t at, int64_t length) const {
    if (at < 0 || length < 0 || at > size() - length) throw cli::Failure("it is truncated");
    return bytes_.substr(static_cast<std::size_t>(at), static_cast<std::size_t>(length));
  }

  int64_t number(int64_t at, int length) const {
    const std::string_view digits = text(at, length);
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < digits.size(); ++i) {
      value =
          value << 8 | static_cast<unsigned char>(digits[big_endian_ ? i : digits.size() - 1 - i]);
    }
    return static_cast<int64_t>(value & (INT64_MAX >> 1));
  }

 private:
  std::string_view bytes_;
  bool big_endian_;
};

bool starts_with(std::string_view bytes, std::string_view prefix) {
  return bytes.substr(0, prefix.size()) == prefix;
}

// A TIFF's first directory. EXIF data has the same form.
Probe read_tiff_directory(std::string_view bytes) {
  enum Tag { width = 256, height = 257, orientation = 274, extra_samples = 338 };
  enum Type { short_type = 3, long8_type = 16 };
  const Reader tiff(bytes, starts_with(bytes, "MM"));
  const bool is_big_tiff = tiff.number(2, 2) == 43;
  const int word = is_big_tiff ? 8 : 4;
  const int64_t directory = tiff.number(word, word);
  const int count_bytes = is_big_tiff ? 8 : 2;
  Probe probe;
  int64_t entry = directory + count_bytes;
  for (int64_t left = tiff.number(directory, count_bytes); left > 0;
       --left, entry += 4 + 2 * word) {
    const int64_t tag = tiff.number(entry, 2);
    const int64_t type = tiff.number(entry + 2, 2);
    const int64_t value = tiff.number(entry + 4 + word, type == short_type   ? 2
                                                        : type == long8_type ? word
                                                                             : 4);
    if (tag == width) probe.width = value;
    if (tag == height) probe.height = value;
    if (tag == extra_samples && type == short_type && value == 2 &&
        tiff.number(entry + 4, word) == 1) {
      probe.straight_alpha_at = entry + 4 + word + (starts_with(bytes, "MM") ? 1 : 0);
    }
    if (tag == orientation && value >= 1 && value <= 8) probe.orientation = static_cast<int>(value);
  }
  return probe;
}

// Damaged metadata is no reason to refuse good pixels.
int read_orientation(std::string_view exif) {
  try {
    return read_tiff_directory(
               exif.substr(starts_with(exif, "Exif") ? std::min<std::size_t>(6, exif.size()) : 0))
        .orientation;
  } catch (const cli::Failure&) {
    return 1;
  }
}

// Walks every marker up to the end of the image. In the coded data, 0xFF is followed by 0 or a
// restart.
Probe probe_jpeg(std::string_view file) {
  enum Marker { first_restart = 0xD0, start_of_image = 0xD8, end_of_image = 0xD9, exif = 0xE1 };
  const Reader jpeg(file, true);
  Probe probe;
  for (int64_t at = 2;;) {
    const std::size_t found = file.find('\xFF', static_cast<std::size_t>(at));
    at = found == std::string_view::npos ? jpeg.size() : static_cast<int64_t>(found) + 1;
    const int64_t marker = jpeg.number(at, 1);
    if (marker == end_of_image) return probe;
    if (marker <= 1 || marker == 0xFF || (marker >= first_restart && marker <= start_of_image))
      continue;
    const std::string_view segment = jpeg.text(at + 3, jpeg.number(at + 1, 2) - 2);
    const bool starts_frame =
        (marker & 0xF0) == 0xC0 && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
    if (starts_frame && probe.width == 0)
      probe = {jpeg.number(at + 4, 2), jpeg.number(at + 6, 2), probe.orientation};
    if (marker == exif && starts_with(segment, "Exif"))
      probe.orientation = read_orientation(segment);
    at += 3 + static_cast<int64_t>(segment.size());
  }
}

Probe probe_png(std::string_view file) {
  const Reader png(file, true);
  Probe probe{png.number(20, 4), png.number(16, 4)};
  for (int64_t at = 8; png.text(at + 4, 8).substr(0, 4) != "IEND"; at += 12 + png.number(at, 4)) {
    if (png.text(at + 4, 4) == "eXIf")
      probe.orientation = read_orientation(png.text(at + 8, png.number(at, 4)));
  }
  return probe;
}

Probe probe_webp(std::string_view file) {
  const Reader webp(file, false);
  const int64_t end = 8 + static_cast<int64_t>(webp.text(8, webp.number(4, 4)).size());
  const std::string_view kind = webp.text(12, 4);
  const int64_t side_mask = 0x3FFF;
  if (kind == "VP8 ") return {webp.number(28, 2) & side_mask, webp.number(26, 2) & side_mask};
  if (kind == "VP8L")
    return {(webp.number(21, 4) >> 14 & side_mask) + 1, (webp.number(21, 4) & side_mask) + 1};
  Probe probe{webp.number(27, 3) + 1, webp.number(24, 3) + 1};
  for (int64_t at = 12; at + 8 <= end; at += 8 + (webp.number(at + 4, 4) + 1) / 2 * 2) {
    if (webp.text(at, 4) == "EXIF")
      probe.orientation = read_orientation(webp.text(at + 8, webp.number(at + 4, 4)));
  }
  return probe;
}

// A negative height means that the rows run from the top.
Probe probe_bmp(std::string_view file) {
  const Reader bmp(file, false);
  if (bmp.number(14, 4) == 12) return {bmp.number(20, 2), bmp.number(18, 2)};
  return {std::abs(int64_t{static_cast<std::int32_t>(bmp.number(22, 4))}), bmp.number(18, 4)};
}

}  // namespace

Probe probe_image(std::string_view file) {
  using namespace std::string_view_literals;
  if (file.empty()) throw cli::Failure("it is empty");
  if (starts_with(file, "\xFF\xD8")) return probe_jpeg(file);
  if (starts_with(file, "\x89PNG")) return probe_png(file);
  if (starts_with(file, "RIFF") && file.find("WEBP") == 8) return probe_webp(file);
  if (starts_with(file, "BM")) return probe_bmp(file);
  for (const std::string_view magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (!starts_with(file, magic)) continue;
    Probe probe = read_tiff_directory(file);
    probe.orientation = 1;  // OpenCV turns a TIFF upright in every mode.
    return probe;
  }
  throw cli::Failure("it is not a JPEG, PNG, BMP, WebP or TIFF image");
}

}  // namespace restride::images
