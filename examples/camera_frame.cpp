// A camera's BGRA frame to a detector's letterboxed f16 input, in one pass and with no allocation.
#include <cstdint>
#include <cstdio>
#include <restride/restride.hpp>
#include <vector>

int main() {
  // As a driver delivers it: 360 rows of 640 pixels, with a gap after each row.
  constexpr int height = 360;
  constexpr int width = 640;
  constexpr int pitch_bytes = 2688;
  const std::vector<std::uint8_t> frame(std::size_t{height} * pitch_bytes, 200);

  std::vector<restride::Float16> memory(std::size_t{3} * 480 * 640);
  const restride::View input = restride::view(memory.data(), "NCHW", {1, 3, 480, 640});

  restride::Packing packing;
  packing.pixel_format = restride::PixelFormat::rgb;
  packing.transform = restride::Transform::normalise(0, 1, restride::Units::zero_to_one);
  packing.placement = restride::Placement::centre();
  packing.fill = 114;
  restride::Status status = restride::pack(
      restride::image(frame.data(), height, width, restride::PixelFormat::bgra, pitch_bytes), input,
      packing);

  // Reads one column of the first channel back, to show where the frame went.
  std::vector<float> column(480);
  if (status.ok()) {
    status =
        restride::convert(input.crop('C', 0, 1).crop('W', 0, 1),
                          restride::view(column.data(), "H", {480}), restride::Transform::cast());
  }
  if (!status.ok()) {
    std::puts(status.message());
    return 1;
  }
  std::size_t border = 0;
  while (column[border] == column[0]) ++border;
  std::printf("%zu rows of border; the frame is %.3f and the border is %.3f\n", border,
              column[border], column[0]);
}
