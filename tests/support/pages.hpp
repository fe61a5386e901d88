// Pages of memory, straight from the system. WebAssembly cannot protect any, so there a stray read
// goes unseen, and a stray write shows only in the bytes that it changes.
#pragma once

#if defined(_WIN32)
#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN  // Or `small` becomes a macro.
#include <windows.h>
#elif !defined(__wasm__)
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <cstdint>
#include <cstdlib>

namespace restride::test {

// Each system has page_bytes(), unmap_pages(), protect_pages(), and map_pages(), which gives pages
// that can be read and written, or null. They take no memory until they are touched.
#if defined(_WIN32)

enum class Access : DWORD { none = PAGE_NOACCESS, read = PAGE_READONLY };

inline std::size_t page_bytes() { return 4096; }
inline std::uint8_t* map_pages(std::size_t bytes) {
  return static_cast<std::uint8_t*>(
      VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}
inline void unmap_pages(void* first, std::size_t /*bytes*/) { VirtualFree(first, 0, MEM_RELEASE); }
inline void protect_pages(void* first, std::size_t bytes, Access access) {
  DWORD before = 0;
  if (!VirtualProtect(first, bytes, static_cast<DWORD>(access), &before)) std::abort();
}

#elif defined(__wasm__)

enum class Access { none, read };

inline std::size_t page_bytes() { return 4096; }
inline std::uint8_t* map_pages(std::size_t bytes) {
  return static_cast<std::uint8_t*>(std::aligned_alloc(page_bytes(), bytes));
}
inline void unmap_pages(void* first, std::size_t /*bytes*/) { std::free(first); }
inline void protect_pages(void* /*first*/, std::size_t /*bytes*/, Access /*access*/) {}

#else

enum class Access { none = PROT_NONE, read = PROT_READ };

inline std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }
inline std::uint8_t* map_pages(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return pages != MAP_FAILED ? static_cast<std::uint8_t*>(pages) : nullptr;
}
inline void unmap_pages(void* first, std::size_t bytes) { munmap(first, bytes); }
inline void protect_pages(void* first, std::size_t bytes, Access access) {
  if (mprotect(first, bytes, static_cast<int>(access)) != 0) std::abort();
}

#endif

}  // namespace restride::test
