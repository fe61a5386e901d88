#include "gpu/executor.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "gpu/request_counter.hpp"

namespace restride::test {

using detail::gpu::Operation;

namespace {

constexpr std::size_t granule_bytes = 65536;
std::vector<SimulatedMemory*> live_memories;

// Times count barriers, and go on from one block to the next.
struct SharedByte {
  std::uint8_t value;
  std::uint16_t writer;
  std::uint16_t reader;  // Or `several`.
  std::uint64_t written_at;
  std::uint64_t read_at;
};
constexpr std::uint16_t several = 0xFFFF;

struct {
  Index block = 0;
  Index threads = 0;
  Index thread = 0;
  bool in_phase = false;
  Index at_barrier = 0;  // Threads that have reached one inside the present phase.
  std::uint64_t now = 0;
  std::uint64_t block_start = 0;
  std::vector<SharedByte> shared;
  RequestCounter requests;
} running;

bool lies_in(const std::vector<AddressRange>& ranges, Address address, Index bytes) {
  return ranges.empty() || std::any_of(ranges.begin(), ranges.end(), [&](AddressRange range) {
           return address >= range.begin && address + bytes <= range.end;
         });
}

const char* access_shared(bool is_store, Address offset, std::uint8_t* value, Index bytes) {
  if (offset + bytes > running.shared.size()) return "shared access out of bounds";
  const auto thread = static_cast<std::uint16_t>(running.thread);
  for (Index i = 0; i < bytes; ++i) {
    SharedByte& byte = running.shared[offset + i];
    const bool others_read = byte.read_at == running.now && byte.reader != thread;
    if (byte.written_at == running.now && byte.writer != thread) {
      return is_store ? "race: two threads write one shared byte"
                      : "race: a shared byte is read with no barrier after its write";
    }
    if (is_store) {
      if (others_read) return "race: a shared byte is written with no barrier after its read";
      byte = {value[i], thread, byte.reader, running.now, byte.read_at};
    } else {
      if (byte.written_at < running.block_start) return "race, or a shared byte that nothing wrote";
      byte = {byte.value, byte.writer, others_read ? several : thread, byte.written_at,
              running.now};
      value[i] = byte.value;
    }
  }
  return nullptr;
}

}  // namespace

SimulatedMemory::SimulatedMemory(int64_t bytes)
    : bytes_(static_cast<std::size_t>(bytes)),
      part_bytes_((bytes_ / granule_bytes + 1) * granule_bytes) {
  void* mapping = mmap(nullptr, 3 * part_bytes_, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::runtime_error("mmap failed");
  mapping_ = static_cast<std::uint8_t*>(mapping);
  mprotect(mapping_, part_bytes_, PROT_NONE);
  live_memories.push_back(this);
}

SimulatedMemory::~SimulatedMemory() {
  live_memories.erase(std::find(live_memories.begin(), live_memories.end(), this));
  munmap(mapping_, 3 * part_bytes_);
}

SimulatedMemory* SimulatedMemory::holding(Address address, int64_t bytes) {
  for (SimulatedMemory* memory : live_memories) {
    const Address offset = address - memory->begin();
    if (offset <= memory->bytes_ && static_cast<Address>(bytes) <= memory->bytes_ - offset)
      return memory;
  }
  return nullptr;
}

std::uint8_t* SimulatedMemory::contents(Address address, int64_t bytes) {
  const SimulatedMemory* memory = holding(address, bytes);
  return memory == nullptr ? nullptr
                           : memory->mapping_ + memory->part_bytes_ + (address - memory->begin());
}

void SimulatedMemory::copy_across_bus(void* dst, const void* src, int64_t bytes) {
  const std::uint8_t* device_src = contents(reinterpret_cast<std::uintptr_t>(src), bytes);
  std::uint8_t* device_dst = contents(reinterpret_cast<std::uintptr_t>(dst), bytes);
  if ((device_src == nullptr) == (device_dst == nullptr))
    return KernelExecutor::instance().report("a copy is out of bounds, or does not cross the bus");
  std::memcpy(device_dst != nullptr ? device_dst : dst, device_src != nullptr ? device_src : src,
              static_cast<std::size_t>(bytes));
}

KernelExecutor& KernelExecutor::instance() {
  static KernelExecutor executor;
  return executor;
}

void KernelExecutor::reset() {
  const auto epoch = static_cast<std::uint8_t>(epoch_ % 255 + 1);
  *this = KernelExecutor();
  epoch_ = epoch;
}

void KernelExecutor::report(const std::string& what) {
  if (!fault.empty()) return;
  fault = what + " (block " + std::to_string(running.block) + ", thread " +
          std::to_string(running.thread) + ")";
}

void KernelExecutor::run_grid(Index blocks, Index threads, Index shared_bytes,
                              const std::function<void()>& run_block) {
  if (blocks == 0 || blocks > INT32_MAX) report("a grid of " + std::to_string(blocks) + " blocks");
  if (shared_bytes > 48 * 1024) report("more shared memory than every GPU has");
  running.threads = threads;
  running.shared.resize(shared_bytes);
  for (running.block = 0; running.block < blocks && fault.empty(); ++running.block) {
    if (blocks_at_each_end != 0 && running.block == blocks_at_each_end &&
        blocks > 2 * blocks_at_each_end) {
      running.block = blocks - blocks_at_each_end;
    }
    running.block_start = ++running.now;
    run_block();
  }
}

void KernelExecutor::access_global(bool is_store, Address address, void* value, Index bytes) {
  const SimulatedMemory* memory = SimulatedMemory::holding(address, bytes);
  if (memory == nullptr || !lies_in(is_store ? writable : readable, address, bytes)) {
    return report(is_store ? "stray store" : "stray load");
  }
  std::uint8_t* contents = memory->mapping_ + memory->part_bytes_ + (address - memory->begin());
  auto* values = static_cast<std::uint8_t*>(value);
  for (Index i = 0; i < bytes; ++i) {
    if (!is_store) {
      values[i] = source_byte ? source_byte(address + i) : contents[i];
      continue;
    }
    std::uint8_t& mark = contents[memory->part_bytes_ + i];
    if (mark == epoch_) return report("a byte is written twice");
    mark = epoch_;
    contents[i] = values[i];
    if (on_written_byte) on_written_byte(address + i, values[i]);
  }
  written_bytes += is_store ? bytes : 0;
}

struct Hooks {
  static void access(Operation operation, Address address, void* value, Index bytes) {
    KernelExecutor& executor = KernelExecutor::instance();
    const bool is_store = operation == Operation::store || operation == Operation::store_shared;
    if (!is_store) std::memset(value, 0, bytes);
    if (!running.in_phase) return executor.report("an access outside any phase");
    if (address % bytes != 0)
      return executor.report("misaligned access of " + std::to_string(bytes) + " bytes");
    if (executor.counts_traffic)
      running.requests.add(running.thread, detail::gpu::executor::loop_position, operation, address,
                           bytes);
    if (operation == Operation::load || operation == Operation::store) {
      executor.access_global(is_store, address, value, bytes);
    } else if (const char* fault =
                   access_shared(is_store, address, static_cast<std::uint8_t*>(value), bytes)) {
      executor.report(fault);
    }
  }
};

}  // namespace restride::test

namespace restride::detail::gpu {

using test::running;

std::uint64_t executor::loop_position = 0;

Index executor::thread_count() { return running.threads; }

void executor::begin_thread(Index thread) {
  if (thread % warp_threads == 0)
    running.requests.finish_warp(test::KernelExecutor::instance().traffic);
  running.thread = thread;
  running.in_phase = true;
}

// Threads run one after another, so a barrier inside a phase cannot hold any of them back.
void executor::end_phase() {
  running.requests.finish_warp(test::KernelExecutor::instance().traffic);
  if (running.at_barrier != 0) {
    test::KernelExecutor::instance().report(running.at_barrier % running.threads != 0
                                                ? "divergent barrier"
                                                : "a barrier inside a phase");
  }
  running.at_barrier = 0;
  running.in_phase = false;
}

void executor::access(Operation operation, Address address, void* value, Index bytes) {
  test::Hooks::access(operation, address, value, bytes);
}

Index block_index() { return running.block; }

void barrier() {
  if (running.in_phase) {
    ++running.at_barrier;
  } else {
    ++running.now;
  }
}

}  // namespace restride::detail::gpu
