// Finds DLPack's header. libtorch ships its own copy under another name, with the same guard.
#pragma once

#if !defined(DLPACK_DLPACK_H_) && defined(__has_include)
#if !__has_include(<dlpack/dlpack.h>) && __has_include(<ATen/dlpack.h>)
#include <ATen/dlpack.h>
#endif
#endif

#ifndef DLPACK_DLPACK_H_
#include <dlpack/dlpack.h>
#endif
