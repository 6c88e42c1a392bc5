// Everything that the core asks of the operating system.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <limits>

namespace tallynet {

/// The cores this process may run on, or fewer if its cgroups have a CPU quota.
int usable_cores();

/// How much of the machine's memory a thread may count on when tasks run side by side.
struct MemoryShare {
  int tasks = 1;  ///< How many divide the free memory equally.
  double most = std::numeric_limits<double>::infinity();  ///< Bytes for one of them.
};

/// This thread's share. The threads of a parallel loop take their caller's.
MemoryShare& memory_share();

/// This thread's share of the bytes that the process could still get, within the limits of the
/// machine, its cgroups and `ulimit -v`.
std::size_t free_memory();

/// The bytes left under `ulimit -v`; infinite if there is no such limit.
double free_address_space();

/// Null if there is no room. `bytes` is a multiple of `alignment`. Use it through aligned.hpp.
void* system_allocate(std::size_t bytes, std::size_t alignment);
void system_free(void* memory);

/// A hint, which the system may ignore.
void ask_for_huge_pages(void* memory, std::size_t bytes);

/// std::fopen, for a name in any script.
std::FILE* open_file(const std::filesystem::path& path, const char* mode);

int descriptor_of(std::FILE* file);

/// Waits until what was written is on the disk. Sets errno if it returns false.
bool flush_to_disk(std::FILE* file);

/// The stack of our own threads. Left to itself, macOS gives a sixteenth of this.
constexpr std::size_t kStackBytes = std::size_t{8} << 20U;

/// Starts a thread that nobody will join. Returns whether that succeeded.
bool start_thread(std::function<void()> work, std::size_t stack_bytes = kStackBytes);

long process_id();

/// Registers two functions for every later fork: `before` runs in the parent, and `after` in both
/// processes. Returns whether that succeeded. Windows has no fork, so there it does nothing.
bool around_fork(void (*before)(), void (*after)()) noexcept;

/// The core that this thread is on, or -1 if that cannot be known.
int current_core();

/// Moves this thread to another of its allowed cores if it is on `core`. Its affinity ends up as it
/// was.
void leave_core(int core);

}  // namespace tallynet
