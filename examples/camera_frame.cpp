// A camera's NV12 frames to a detector's letterboxed f16 input, and the detector's box back to the
// frame. Each frame is one pass, with no allocation.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <restride/restride.hpp>
#include <vector>

namespace {

// As a decoder delivers it: with a gap after each row, and the luma's height rounded up.
constexpr std::int64_t height = 1080;
constexpr std::int64_t width = 1920;
constexpr std::int64_t pitch_bytes = 2048;
constexpr std::int64_t luma_bytes = 1088 * pitch_bytes;
constexpr std::int64_t chroma_bytes = 544 * pitch_bytes;

constexpr std::int64_t side = 640;

// A dark scene with one white thing in it, 300 pixels high and 450 wide.
void film(std::vector<std::uint8_t>& surface, std::int64_t top, std::int64_t left) {
  std::fill_n(surface.begin(), luma_bytes, 16);
  std::fill_n(surface.begin() + luma_bytes, chroma_bytes, 128);
  for (std::int64_t row = top; row < top + 300; ++row)
    std::fill_n(surface.begin() + row * pitch_bytes + left, 450, 235);
}

struct Detection {
  restride::ImagePoint top_left{side, side};
  restride::ImagePoint bottom_right{0, 0};
};

// In place of a model, this finds the box around whatever is white in the first plane.
Detection detect(const std::vector<restride::Float16>& input) {
  constexpr std::uint16_t one_in_f16 = 0x3C00;
  Detection box;
  for (std::size_t i = 0; i < side * side; ++i) {
    if (input[i].bits != one_in_f16) continue;
    const std::size_t row = i / side;
    const restride::ImagePoint at{static_cast<double>(i % side), static_cast<double>(row)};
    box.top_left = {std::min(box.top_left.x, at.x), std::min(box.top_left.y, at.y)};
    box.bottom_right = {std::max(box.bottom_right.x, at.x + 1), at.y + 1};
  }
  return box;
}

}  // namespace

int main() {
  std::vector<std::uint8_t> surface(luma_bytes + chroma_bytes);
  const restride::Frame frame =
      restride::Frame::nv12(height, width, {surface.data(), luma_bytes, pitch_bytes},
                            {surface.data() + luma_bytes, chroma_bytes, pitch_bytes})
          .colours(restride::YuvMatrix::bt709, restride::YuvRange::limited);

  // Ultralytics' preprocessing.
  restride::Packing packing;
  packing.transform = restride::Transform::normalise(0, 1, restride::Units::zero_to_one);
  packing.resize = restride::Resize::letterbox(restride::Filter::opencv_linear);
  packing.fill = 114;

  std::vector<restride::Float16> input(3 * side * side);
  restride::PackPlan plan(frame, {restride::dtype::f16, "NCHW", {1, 3, side, side}}, packing);
  std::vector<char> workspace(static_cast<std::size_t>(plan.workspace_bytes()));
  restride::Status status = plan.lend(workspace.data(), plan.workspace_bytes());

  for (std::int64_t time = 0; status.ok() && time < 3; ++time) {
    film(surface, 150, 300 + 90 * time);
    restride::Mapping mapping{};
    status = plan.run(frame, input.data(), &mapping);

    const Detection box = detect(input);
    const restride::ImagePoint first = mapping.to_frame(box.top_left);
    const restride::ImagePoint last = mapping.to_frame(box.bottom_right);
    std::printf("found from (%.0f, %.0f) to (%.0f, %.0f) in the frame\n", first.x, first.y, last.x,
                last.y);
  }
  if (!status.ok()) std::puts(status.message());
  return status.ok() ? 0 : 1;
}
