// image.h. Each struct is filled by position once, so that the order of its fields is held too.
#include <restride/image.h>
#include <string.h>

#include "counting.h"

static const uint8_t pixels[] = {1, 2, 3, 0, 4, 5, 6};
static const restride_frame picture = {
    .format = RESTRIDE_PIXELS_GREY, .height = 2, .width = 3, .planes = {{pixels, 7, 4, 0}}};

static restride_layout batch_of(int64_t channels, int64_t height, int64_t width) {
  return (restride_layout){
      .dtype = RESTRIDE_U8, .format = "NCHW", .rank = 4, .extents = {1, channels, height, width}};
}

static void backwards(void* pool, int32_t parts, void (*task)(const void* context, int32_t part),
                      const void* context) {
  (void)pool;
  while (parts > 0) task(context, --parts);
}

static void check_constants(void) {
  EXPECT_COUNTING(0, RESTRIDE_PIXELS_RGB, RESTRIDE_PIXELS_BGR, RESTRIDE_PIXELS_RGBA,
                  RESTRIDE_PIXELS_BGRA, RESTRIDE_PIXELS_ARGB, RESTRIDE_PIXELS_GREY,
                  RESTRIDE_PIXELS_NV12, RESTRIDE_PIXELS_NV21, RESTRIDE_PIXELS_P010,
                  RESTRIDE_PIXELS_YUV420, RESTRIDE_PIXELS_YUV420P10, RESTRIDE_PIXELS_I420,
                  RESTRIDE_PIXELS_YV12, RESTRIDE_PIXELS_YUYV, RESTRIDE_PIXELS_UYVY);
  EXPECT_COUNTING(5, RESTRIDE_PIXELS_GRAY);
  EXPECT_COUNTING(0, RESTRIDE_BT601, RESTRIDE_BT709, RESTRIDE_BT2020);
  EXPECT_COUNTING(0, RESTRIDE_FIT_NONE, RESTRIDE_FIT_STRETCH, RESTRIDE_FIT_LETTERBOX,
                  RESTRIDE_FIT_SHORT_SIDE, RESTRIDE_FIT_COVER);
  EXPECT_COUNTING(1, RESTRIDE_PILLOW_BILINEAR, RESTRIDE_PILLOW_BICUBIC, RESTRIDE_PILLOW_LANCZOS,
                  RESTRIDE_PILLOW_BOX, RESTRIDE_PILLOW_NEAREST, RESTRIDE_OPENCV_LINEAR,
                  RESTRIDE_OPENCV_NEAREST, RESTRIDE_OPENCV_CUBIC);
  EXPECT_COUNTING(0, RESTRIDE_ALPHA_USUAL, RESTRIDE_ALPHA_PREMULTIPLIED,
                  RESTRIDE_ALPHA_INDEPENDENT);
  EXPECT_COUNTING(0, RESTRIDE_BORDER_PIXEL, RESTRIDE_BORDER_VALUE, RESTRIDE_BORDER_EDGE,
                  RESTRIDE_BORDER_REFLECT, RESTRIDE_BORDER_WRAP);
  // A program that was compiled then passes structs of these sizes.
  EXPECT(sizeof(void*) != 8 || (sizeof(restride_plane) == 32 && sizeof(restride_frame) == 192 &&
                                sizeof(restride_packing) == 128 && sizeof(restride_mapping) == 72 &&
                                sizeof(restride_executor) == 32));
}

// Neighbours of one type have different values, or a swap of them would not show.
static void check_the_order_of_fields(void) {
  const restride_plane plane = {pixels, 1, 2, 3};
  EXPECT(plane.data == pixels && plane.size_bytes == 1 && plane.row_stride_bytes == 2 &&
         plane.pixel_stride_bytes == 3);

  const restride_frame frame = {
      1, 2, 3, 4, {plane, plane, plane}, 5, true, false, 6, 7, 8, 9, 10, true, {NULL, 11}, NULL};
  EXPECT(frame.format == 1 && frame.dtype == 2 && frame.height == 3 && frame.width == 4 &&
         frame.planes[2].data == pixels && frame.matrix == 5 && frame.is_full_range);
  EXPECT(!frame.has_box && frame.box_top == 6 && frame.box_left == 7 && frame.box_height == 8 &&
         frame.box_width == 9);
  EXPECT(frame.quarter_turns == 10 && frame.is_mirrored && frame.device.index == 11 &&
         frame.reserved == NULL);

  const double fill = 0;
  const restride_packing packing = {1,    2, 3, 4, 5,     true, false,          true, 6,
                                    true, 7, 8, 9, &fill, 10,   {.stores = 11}, NULL};
  EXPECT(packing.pixel_format == 1 && packing.fit == 2 && packing.filter == 3 &&
         packing.height == 4 && packing.width == 5);
  EXPECT(packing.never_enlarges && !packing.has_pillow_13_order && packing.rounds_crop_down &&
         packing.alpha == 6 && packing.has_corner && packing.top == 7 && packing.left == 8);
  EXPECT(packing.border == 9 && packing.fill == &fill && packing.fill_count == 10 &&
         packing.options.stores == 11 && packing.reserved == NULL);

  const restride_mapping mapping = {1, 2, 3, 4, 5, 6, 7, 8, true};
  EXPECT(mapping.scaled_height == 1 && mapping.scaled_width == 2 && mapping.top == 3 &&
         mapping.left == 4 && mapping.x_scale == 5 && mapping.x_offset == 6 &&
         mapping.y_scale == 7 && mapping.y_offset == 8 && mapping.swaps_axes);

  int pool = 0;
  const restride_executor executor = {2, backwards, &pool, NULL};
  EXPECT(executor.threads == 2 && executor.parallel_for == backwards && executor.pool == &pool &&
         executor.stream == NULL);
}

static void check_a_box(void) {
  // The box 5 6 is turned on end and doubled, to 4 x 2. Its first row is cropped off.
  restride_frame frame = picture;
  frame.has_box = true;
  frame.box_top = frame.box_left = frame.box_height = 1;
  frame.box_width = 2;
  frame.quarter_turns = 1;
  const double fill = 7;
  const restride_packing packing = {.pixel_format = RESTRIDE_PIXELS_GREY,
                                    .fit = RESTRIDE_FIT_STRETCH,
                                    .filter = RESTRIDE_OPENCV_NEAREST,
                                    .height = 4,
                                    .width = 2,
                                    .has_corner = true,
                                    .top = -1,
                                    .left = 1,
                                    .fill = &fill,
                                    .fill_count = 1};
  const restride_layout batch = batch_of(1, 2, 3);
  uint8_t result[6] = {0};
  restride_mapping mapping = {0};
  EXPECT(restride_pack(&frame, 1, result, &batch, &packing, NULL, &mapping, NULL) == RESTRIDE_OK);
  EXPECT(memcmp(result, (const uint8_t[]){7, 5, 5, 7, 6, 6}, 6) == 0);
  EXPECT(mapping.scaled_height == 4 && mapping.top == -1 && mapping.swaps_axes &&
         mapping.x_offset == 1.5 && mapping.y_scale == -0.5);
  EXPECT(restride_frames_device_workspace_bytes(&picture, 1) >= 6);
}

static void check_yuv_with_the_defaults(void) {
  const uint8_t black_and_white[] = {16, 235, 128, 128};
  const restride_frame frame = {.format = RESTRIDE_PIXELS_NV12,
                                .height = 1,
                                .width = 2,
                                .planes = {{.data = black_and_white, .size_bytes = 4}}};
  const restride_layout batch = batch_of(3, 1, 2);
  uint8_t result[6] = {0};
  EXPECT(restride_pack(&frame, 1, result, &batch, NULL, NULL, NULL, NULL) == RESTRIDE_OK);
  EXPECT(memcmp(result, (const uint8_t[]){0, 255, 0, 255, 0, 255}, 6) == 0);
}

static void check_plans(void) {
  const restride_packing packing = {.pixel_format = RESTRIDE_PIXELS_GREY,
                                    .fit = RESTRIDE_FIT_STRETCH,
                                    .filter = RESTRIDE_PILLOW_BOX};
  const restride_layout batch = batch_of(1, 2, 1);
  const restride_executor executor = {.threads = 2, .parallel_for = backwards};
  restride_pack_plan* plan = NULL;
  restride_error error = {{0}};
  restride_mapping mapping = {0};
  uint8_t means[2] = {0};
  EXPECT(restride_pack_plan_create(&picture, &batch, &packing, 2, &plan, &error) == RESTRIDE_OK);
  EXPECT(restride_pack_plan_run(plan, &picture, 1, means, &executor, &mapping, &error) ==
         RESTRIDE_OK);
  EXPECT(means[0] == 2 && means[1] == 5 && mapping.x_scale == 3);
  restride_pack_plan_destroy(plan);
  restride_pack_plan_destroy(NULL);
}

int main(void) {
  check_constants();
  check_the_order_of_fields();
  check_a_box();
  check_yuv_with_the_defaults();
  check_plans();
  return failures;
}
