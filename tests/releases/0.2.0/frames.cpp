// Boxes, turns and mirrors, the way back from a tensor, batches, and PackPlan.
#include <restride/frame.hpp>
#include <restride/pack_plan.hpp>
#include <restride/restride.hpp>

#include "support.hpp"

namespace {

using namespace restride;

std::uint8_t pixels[] = {1, 2, 3, 4, 5, 6};
const Image picture = image(pixels, 2, 3, PixelFormat::grey);
const Frame frame(picture);
const Packing grey{PixelFormat::grey};

View tensor(std::uint8_t* data, ImageSize size, int64_t rows = 1) {
  return view(data, "NCHW", {rows, 1, size.height, size.width});
}

void check_boxes_and_turns() {
  const auto whole = [](const Frame& part, std::uint8_t* dst) {
    return pack(part, tensor(dst, part.size()), grey);
  };
  EXPECT_GIVES((Bytes{1, 2, 3, 4, 5, 6}), whole(frame.on(Device::cpu()), dst));
  EXPECT_GIVES((Bytes{5, 6}), whole(frame.box(1, 1, 1, 2), dst));
  EXPECT_GIVES((Bytes{3, 2, 1, 6, 5, 4}), whole(frame.mirrored(), dst));
  EXPECT_GIVES((Bytes{4, 1, 5, 2, 6, 3}), whole(frame.turned(1), dst));
  EXPECT_GIVES((Bytes{3, 6, 2, 5, 1, 4}), whole(frame.turned(-1), dst));
  EXPECT_GIVES((Bytes{1, 4, 2, 5, 3, 6}), whole(frame.turned(1).mirrored(), dst));
  EXPECT(frame.turned(1).size().height == 3 && frame.turned(1).size().width == 2);
}

void check_mapping() {
  // The box 5 6 is turned on end and doubled, to 4 x 2. Its first row is cropped off.
  Packing packing = grey;
  packing.resize = Resize::stretch({4, 2}, Filter::opencv_nearest);
  packing.placement = Placement::at(-1, 1);
  Mapping mapping{};
  EXPECT_GIVES((Bytes{0, 5, 5, 0, 6, 6}),
               pack(frame.box(1, 1, 1, 2).turned(1), tensor(dst, {2, 3}), packing, &mapping));
  EXPECT(mapping.scaled.height == 4 && mapping.scaled.width == 2 && mapping.top == -1 &&
         mapping.left == 1 && mapping.swaps_axes);
  EXPECT(mapping.x_scale == 0.5 && mapping.x_offset == 1.5 && mapping.y_scale == -0.5 &&
         mapping.y_offset == 2.5);
  const ImagePoint point = mapping.to_frame(ImagePoint{3, 1});
  EXPECT(point.x == 2 && point.y == 1);
}

void check_batches() {
  const ImageSize size{1, 2};
  const Frame boxes[] = {frame.box(1, 1, 1, 2), frame.box(0, 0, 1, 2)};
  const std::vector<Frame> list(boxes, boxes + 2);
  const Bytes both{5, 6, 1, 2};
  EXPECT_GIVES((Bytes{5, 6}), pack(boxes[0], tensor(dst, size), grey, pool));
  EXPECT_GIVES(both, pack(boxes, 2, tensor(dst, size, 2), grey));
  EXPECT_GIVES(both, pack(boxes, 2, tensor(dst, size, 2), grey, pool));
  EXPECT_GIVES(both, pack(boxes, tensor(dst, size, 2), grey));
  EXPECT_GIVES(both, pack(list, tensor(dst, size, 2), grey, pool));
  EXPECT(device_workspace_bytes(boxes, 2) >= 4);

  Mapping mappings[9] = {};
  EXPECT_GIVES(both, pack(boxes, 2, tensor(dst, size, 2), grey, &mappings[0]));
  EXPECT_GIVES(both, pack(boxes, 2, tensor(dst, size, 2), grey, pool, &mappings[2]));
  EXPECT_GIVES(both, pack(list, tensor(dst, size, 2), grey, &mappings[4]));
  EXPECT_GIVES(both, pack(list, tensor(dst, size, 2), grey, pool, &mappings[6]));
  EXPECT_GIVES((Bytes{5, 6}), pack(boxes[0], tensor(dst, size), grey, pool, &mappings[8]));
  for (int i = 0; i < 9; ++i)
    EXPECT(mappings[i].x_scale == 1 && mappings[i].x_offset == (i % 2 == 0 ? 1 : 0));
}

// The default packing is for RGB, so it gives each grey pixel three times.
void check_containers() {
  const Image first = image(pixels, 1, 1, PixelFormat::grey);
  const Image second = image(pixels + 1, 1, 1, PixelFormat::grey);
  const Layout batch(dtype::u8, "NCHW", {2, 3, 1, 1});
  const Bytes both{1, 1, 1, 2, 2, 2};
  const ConstImage readable[] = {first, second};
  EXPECT_GIVES(both, pack(readable, view(dst, batch)));
  EXPECT_GIVES(both, pack(std::vector<Image>{first, second}, view(dst, batch), Packing(), pool));
  const Frame frames[] = {Frame(first), Frame(second)};
  EXPECT_GIVES(both, pack(frames, view(dst, batch)));
  EXPECT_GIVES(both, pack(frames, 2, view(dst, batch)));
}

void check_pack_plans() {
  Packing packing = grey;
  packing.resize = Resize::stretch(Filter::pillow_box);
  const Frame boxes[] = {frame.box(0, 0, 1, 3), frame.box(1, 0, 1, 3)};
  PackPlan one(frame, Layout(dtype::u8, "CHW", {1, 1, 1}), packing);
  PackPlan two(frame, Layout(dtype::u8, "NCHW", {2, 1, 1, 1}), packing, pool.threads());
  EXPECT(one.ok() && two.status().ok() && one.workspace_bytes() > 0);
  Bytes for_one(static_cast<std::size_t>(one.workspace_bytes()));
  Bytes for_two(static_cast<std::size_t>(two.workspace_bytes()));
  EXPECT(one.lend(for_one.data(), one.workspace_bytes()).ok());
  EXPECT(two.lend(for_two.data(), two.workspace_bytes()).ok());

  Mapping mappings[6] = {};
  EXPECT_GIVES(Bytes{2}, one.run(boxes[0], dst));
  EXPECT_GIVES(Bytes{5}, one.run(boxes[1], dst, pool));
  EXPECT_GIVES(Bytes{2}, one.run(boxes[0], dst, &mappings[0]));
  EXPECT_GIVES(Bytes{5}, one.run(boxes[1], dst, pool, &mappings[1]));
  EXPECT_GIVES((Bytes{2, 5}), two.run(boxes, 2, dst));
  EXPECT_GIVES((Bytes{2, 5}), two.run(boxes, 2, dst, pool));
  EXPECT_GIVES((Bytes{2, 5}), two.run(boxes, 2, dst, &mappings[2]));
  EXPECT_GIVES((Bytes{2, 5}), two.run(boxes, 2, dst, pool, &mappings[4]));
  for (int i = 0; i < 6; ++i) EXPECT(mappings[i].x_scale == 3 && mappings[i].y_offset == i % 2);
}

}  // namespace

int main() {
  check_boxes_and_turns();
  check_mapping();
  check_batches();
  check_containers();
  check_pack_plans();
  return failures;
}
