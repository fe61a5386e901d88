// For the programs in C, which hold the value of each constant.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "../0.1.0/expect.h"

static bool counts_from(int first, const int* values, size_t bytes) {
  for (size_t i = 0; i < bytes / sizeof *values; ++i) {
    if (values[i] != first + (int)i) return false;
  }
  return true;
}

#define EXPECT_COUNTING(first, ...) \
  EXPECT(counts_from(first, (const int[]){__VA_ARGS__}, sizeof((const int[]){__VA_ARGS__})))
