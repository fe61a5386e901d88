// What restride.h adds. New structs are filled by position, so that their order is held too.
#include <restride/restride.h>
#include <string.h>

#include "counting.h"

static restride_layout row_of(restride_dtype dtype, int64_t width) {
  return (restride_layout){.dtype = dtype, .format = "W", .rank = 1, .extents = {width}};
}

static void check_constants(void) {
  EXPECT_COUNTING(32, RESTRIDE_F8E4M3FN, RESTRIDE_F8E5M2, RESTRIDE_F8E3M4, RESTRIDE_F8E4M3,
                  RESTRIDE_F8E4M3B11FNUZ, RESTRIDE_F8E4M3FNUZ, RESTRIDE_F8E5M2FNUZ,
                  RESTRIDE_F8E8M0FNU);
  EXPECT_COUNTING(48, RESTRIDE_I4, RESTRIDE_U4, RESTRIDE_F4E2M1FN);
  EXPECT_COUNTING(2, RESTRIDE_NORMALIZE, RESTRIDE_DENORMALIZE, RESTRIDE_QUANTIZE,
                  RESTRIDE_DEQUANTIZE);
  EXPECT(RESTRIDE_NO_SATURATION == 0x100 && RESTRIDE_BY_BLOCKS == 0x200);
  EXPECT(sizeof(void*) != 8 || sizeof(restride_block_scales) == 48);
  // DLPack's code 2 is a float, and 1 an unsigned integer.
  EXPECT(restride_dlpack_dtype(2, 32, 1) == RESTRIDE_F32 &&
         restride_dlpack_dtype(1, 4, 1) == RESTRIDE_U4);
  EXPECT(restride_dlpack_dtype(2, 32, 3) == RESTRIDE_OPAQUE(12) &&
         restride_dlpack_dtype(1, 3, 1) == 0);
}

static void check_8_bit_floats(void) {
  const float numbers[] = {1, 1e6F};
  uint8_t bits[2] = {0};
  const restride_layout from = row_of(RESTRIDE_F32, 2);
  const restride_layout to = row_of(RESTRIDE_F8E5M2, 2);
  restride_transform cast = {.kind = RESTRIDE_CAST};
  const restride_options options = {.transform = &cast};
  EXPECT(restride_convert(numbers, &from, bits, &to, &options, NULL) == RESTRIDE_OK &&
         bits[0] == 0x3C && bits[1] == 0x7B);
  cast.kind += RESTRIDE_NO_SATURATION;
  EXPECT(restride_convert(numbers, &from, bits, &to, &options, NULL) == RESTRIDE_OK &&
         bits[0] == 0x3C && bits[1] == 0x7C);
}

static void check_block_scales(void) {
  const uint8_t packed[] = {0x32, 0x76};
  const float scales[] = {2, 10};
  const uint8_t zero_points[] = {1, 4};
  const restride_layout scales_layout = row_of(RESTRIDE_F32, 2);
  const restride_layout zero_points_layout = row_of(RESTRIDE_U8, 2);
  const restride_block_scales blocks = {
      2, scales, &scales_layout, zero_points, &zero_points_layout, NULL};
  EXPECT(blocks.block == 2 && blocks.scales == scales && blocks.scales_layout == &scales_layout &&
         blocks.zero_points == zero_points && blocks.zero_points_layout == &zero_points_layout &&
         blocks.reserved == NULL);

  const restride_transform transform = {
      .kind = RESTRIDE_DEQUANTISE + RESTRIDE_BY_BLOCKS, .axis = 'W', .reserved = &blocks};
  const restride_options options = {.transform = &transform};
  const restride_layout from = row_of(RESTRIDE_U4, 4);
  const restride_layout to = row_of(RESTRIDE_F32, 4);
  float weights[4] = {0};
  EXPECT(restride_convert(packed, &from, weights, &to, &options, NULL) == RESTRIDE_OK);
  EXPECT(weights[0] == 2 && weights[1] == 4 && weights[2] == 20 && weights[3] == 30);
}

static void check_a_chain_on_many_buffers(void) {
  const double two = 2;
  const double four = 4;
  const restride_transform chain[] = {
      {.kind = RESTRIDE_AFFINE,
       .offsets = &two,
       .offset_count = 1,
       .scales = &four,
       .scale_count = 1},
      {.kind = RESTRIDE_QUANTISE, .scales = &two, .scale_count = 1}};
  const restride_layout pair = row_of(RESTRIDE_U8, 2);
  restride_plan* plan = NULL;
  EXPECT(restride_plan_create_chain(&pair, &pair, chain, 2, NULL, &plan, NULL) == RESTRIDE_OK);

  const uint8_t source[] = {3, 4, 5, 6};
  uint8_t result[4] = {0};
  const void* const sources[] = {source, source + 2};
  void* const destinations[] = {result + 2, result};
  EXPECT(restride_plan_run_many(plan, sources, destinations, 2, NULL, NULL) == RESTRIDE_OK);
  EXPECT(memcmp(result, (const uint8_t[]){6, 8, 2, 4}, 4) == 0);
  restride_plan_destroy(plan);
}

static void check_many_axes(void) {
  const int64_t shape[] = {2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3};
  const int64_t axes[] = {12, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0};
  char turned[7] = {0};
  EXPECT(restride_permute("abcdef", turned, 1, 13, shape, axes, NULL) == RESTRIDE_OK &&
         strcmp(turned, "adbecf") == 0);
}

int main(void) {
  check_constants();
  check_8_bit_floats();
  check_block_scales();
  check_a_chain_on_many_buffers();
  check_many_axes();
  return failures;
}
