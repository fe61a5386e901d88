#include <restride/restride.h>
#include <stdio.h>

#if __has_include(<dlpack/dlpack.h>)
#include <restride/interop/dlpack.h>  // Only to see that it is C.
#endif

int main(void) {
  const restride_layout from = {
      .dtype = RESTRIDE_U8, .format = "NCHW", .rank = 4, .extents = {1, 3, 2, 2}};
  const restride_layout to = {
      .dtype = RESTRIDE_U8, .format = "NHWC", .rank = 4, .extents = {1, 2, 2, 3}};
  char pixels[13] = {0};
  restride_error error;
  const restride_code code = restride_convert("rrrrggggbbbb", &from, pixels, &to, NULL, &error);
  puts(code == RESTRIDE_OK ? pixels : error.message);
  return 0;
}
