// The fuzzers. Each takes any bytes, and aborts if a promise is broken.
#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <restride/restride.hpp>

namespace restride::fuzz {

// Text comes from the front of the input, and numbers from its end.
using Input = FuzzedDataProvider;

void formats(Input& input);
void patterns(Input& input);
void npy(Input& input);
void tensor_files(Input& input);
void tuning(Input& input);
void layouts(Input& input);

void require(bool holds, const std::string& promise);

// Whether it succeeded. A failure must have something to say.
bool accepted(const Status& status);

// Mostly small, and sometimes where arithmetic overflows.
int64_t any_number(Input& input);
IntList any_numbers(Input& input, int count);

// Small enough to allocate and to visit on every input.
bool is_small(const Layout& layout);

}  // namespace restride::fuzz
