// From C: a camera's BGR frames become a model's normalised RGB planes, with one plan for all
// frames.
#include <restride/restride.h>
#include <stdio.h>
#include <stdlib.h>

enum { height = 48, width = 64 };

int main(void) {
  const restride_layout frame = {
      .dtype = RESTRIDE_U8, .format = "HWC", .rank = 3, .extents = {height, width, 3}};
  const restride_layout input = {
      .dtype = RESTRIDE_F32, .format = "NCHW", .rank = 4, .extents = {1, 3, height, width}};
  const double mean[] = {0.485, 0.456, 0.406};
  const double deviation[] = {0.229, 0.224, 0.225};
  const int32_t swapped[] = {2, 1, 0};
  const restride_transform normalise = {.kind = RESTRIDE_NORMALISE,
                                        .offsets = mean,
                                        .offset_count = 3,
                                        .scales = deviation,
                                        .scale_count = 3,
                                        .units = RESTRIDE_UNITS_ZERO_TO_ONE,
                                        .channels = swapped,
                                        .channel_count = 3};
  const restride_options options = {.transform = &normalise};

  static uint8_t pixels[height][width][3];
  static float planes[3][height][width];
  pixels[5][7][2] = 255;  // One red pixel.

  restride_error error;
  restride_plan* plan = NULL;
  restride_code code = restride_plan_create(&frame, &input, &options, &plan, &error);
  if (code == RESTRIDE_OK) code = restride_plan_run(plan, pixels, planes, &error);
  restride_plan_destroy(plan);
  if (code != RESTRIDE_OK) {
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
  }
  printf("restride %s: red is %.3f, %.3f, %.3f\n", restride_version(), planes[0][5][7],
         planes[1][5][7], planes[2][5][7]);
  return EXIT_SUCCESS;
}
