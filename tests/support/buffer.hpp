// Memory for tests: random bytes between two pages that fault.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "support/pages.hpp"

namespace restride::test {

using Bytes = std::vector<std::uint8_t>;

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}
  // Each choice takes two bytes from the script's end, for as long as it lasts.
  explicit Random(Bytes script) : state_(1), script_(std::move(script)) {}

  // Not a standard distribution, whose results differ between standard libraries.
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(next() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(int n) { return between(1, n) == 1; }
  std::size_t index(std::size_t size) { return static_cast<std::size_t>(next() % size); }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[index(choices.size())];
  }

  template <class Container>
  void shuffle(Container& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[index(i)]);
  }

  void fill(void* data, std::size_t size) {
    auto* bytes = static_cast<char*>(data);
    for (; size >= 8; size -= 8, bytes += 8) {
      const std::uint64_t word = next_word();
      std::memcpy(bytes, &word, 8);
    }
    for (; size != 0; --size) *bytes++ = static_cast<char>(next_word());
  }

 private:
  // SplitMix64. Most tests are built without optimisation, where a standard engine is slow.
  std::uint64_t next_word() {
    std::uint64_t bits = state_ += 0x9E37'79B9'7F4A'7C15;
    bits = (bits ^ bits >> 30) * 0xBF58'476D'1CE4'E5B9;
    bits = (bits ^ bits >> 27) * 0x94D0'49BB'1331'11EB;
    return bits ^ bits >> 31;
  }

  std::uint64_t next() {
    if (script_.size() < 2) return next_word();
    const std::uint64_t choice = script_.end()[-2] + script_.back() * 256U;
    script_.resize(script_.size() - 2);
    return choice;
  }

  std::uint64_t state_;
  Bytes script_;
};

template <class T = std::uint8_t>
std::vector<T> random_values(std::int64_t count, std::uint64_t seed = 1) {
  std::vector<T> values(static_cast<std::size_t>(count));
  Random(seed).fill(values.data(), values.size() * sizeof(T));
  return values;
}

// The rest of the buffer's pages hold random bytes too, so a stray write shows in pages().
class GuardedBuffer {
 public:
  static constexpr std::int64_t at_end = -1;

  // `offset` bytes after the first guard page, or right before the second.
  GuardedBuffer(std::int64_t bytes, std::int64_t offset, Random& random) {
    const auto wanted = static_cast<std::size_t>(bytes + std::max<std::int64_t>(offset, 0));
    usable_ = (wanted / page_bytes() + 1) * page_bytes();
    std::uint8_t* const mapping = map_pages(usable_ + 2 * page_bytes());
    if (mapping == nullptr) throw std::runtime_error("there is no memory for a buffer");
    first_ = mapping + page_bytes();
    for (std::uint8_t* guard : {mapping, first_ + usable_})
      protect_pages(guard, page_bytes(), Access::none);
    random.fill(first_, usable_);
    offset_ = offset == at_end ? static_cast<std::int64_t>(usable_) - bytes : offset;
  }
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer& operator=(const GuardedBuffer&) = delete;
  ~GuardedBuffer() { unmap_pages(first_ - page_bytes(), usable_ + 2 * page_bytes()); }

  std::uint8_t* data() const { return first_ + offset_; }
  std::int64_t offset() const { return offset_; }
  Bytes pages() const { return {first_, first_ + usable_}; }
  void forbid_writes() const { protect_pages(first_, usable_, Access::read); }

 private:
  std::uint8_t* first_;
  std::size_t usable_;
  std::int64_t offset_;
};

}  // namespace restride::test
