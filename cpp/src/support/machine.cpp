#include "support/machine.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <thread>
#include <utility>

#include "support/system_files.hpp"

#ifdef _WIN32
#define NOMINMAX 1
#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <malloc.h>
#include <process.h>
#include <windows.h>
#else
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

#ifdef __APPLE__
#include <mach/mach.h>
#endif

namespace tallynet {
namespace {

/// 0 until it is looked up, and again after a fork, since a child is often given other cores.
std::atomic<int> known_cores = 0;
[[maybe_unused]] const bool kForgetsCores = around_fork(nullptr, [] { known_cores = 0; });

int allowed_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

#ifdef _WIN32
double available_memory() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  if (GlobalMemoryStatusEx(&status) == 0) return kUnlimited;
  // The second is what this process may still commit.
  return static_cast<double>(std::min(status.ullAvailPhys, status.ullAvailPageFile));
}
#else
double page_bytes() { return static_cast<double>(sysconf(_SC_PAGESIZE)); }

double available_memory() {
#ifdef __APPLE__
  vm_statistics64_data_t pages{};
  mach_msg_type_number_t size = HOST_VM_INFO64_COUNT;
  const mach_port_t host = mach_host_self();
  const kern_return_t outcome =
      host_statistics64(host, HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&pages), &size);
  mach_port_deallocate(mach_task_self(), host);
  if (outcome == KERN_SUCCESS) return page_bytes() * (pages.free_count + pages.inactive_count);
#endif
  const double installed = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * page_bytes();
  return std::min(installed, SystemFiles().free_memory());
}
#endif

using Work = std::function<void()>;

/// The body of a thread, which owns its argument. Each system wants its own type of result.
template <class Result>
Result run_work(void* work) {
  (*std::unique_ptr<Work>(static_cast<Work*>(work)))();
  return {};
}

}  // namespace

int usable_cores() {
  int cores = known_cores;
  if (cores == 0) {
    const double quota = std::ceil(SystemFiles().cpu_quota());
    known_cores = cores = std::max(1, static_cast<int>(std::min<double>(allowed_cores(), quota)));
  }
  return cores;
}

MemoryShare& memory_share() {
  thread_local MemoryShare share;
  return share;
}

std::size_t free_memory() {
  const double bytes = std::min(available_memory(), free_address_space());
  return static_cast<std::size_t>(std::min(bytes / memory_share().tasks, memory_share().most));
}

#ifdef _WIN32
double free_address_space() { return kUnlimited; }

void* system_allocate(std::size_t bytes, std::size_t alignment) {
  // Huge pages need a privilege here, and the padding would count as memory in use.
  return _aligned_malloc(bytes, std::min<std::size_t>(alignment, 4096));
}

void system_free(void* memory) { _aligned_free(memory); }

std::FILE* open_file(const std::filesystem::path& path, const char* mode) {
  return _wfopen(path.c_str(), std::filesystem::path(mode).c_str());
}

int descriptor_of(std::FILE* file) { return _fileno(file); }

bool flush_to_disk(std::FILE* file) {
  return std::fflush(file) == 0 && _commit(_fileno(file)) == 0;
}

bool start_thread(Work work, std::size_t stack_bytes) {
  auto* const owned = new Work(std::move(work));
  const auto thread = _beginthreadex(nullptr, stack_bytes, run_work<unsigned>, owned,
                                     STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  if (thread == 0) {
    delete owned;
    return false;
  }
  CloseHandle(reinterpret_cast<HANDLE>(thread));
  return true;
}

long process_id() { return _getpid(); }

bool around_fork(void (* /*before*/)(), void (* /*after*/)()) noexcept { return true; }
#else
double free_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  const double used = SystemFiles().mapped_pages() * page_bytes();
  return std::max(static_cast<double>(limit.rlim_cur) - used, 0.0);
}

void* system_allocate(std::size_t bytes, std::size_t alignment) {
  return std::aligned_alloc(alignment, bytes);
}

void system_free(void* memory) { std::free(memory); }

std::FILE* open_file(const std::filesystem::path& path, const char* mode) {
  return std::fopen(path.c_str(), mode);
}

int descriptor_of(std::FILE* file) { return fileno(file); }

bool flush_to_disk(std::FILE* file) { return std::fflush(file) == 0 && fsync(fileno(file)) == 0; }

bool start_thread(Work work, std::size_t stack_bytes) {
  auto* const owned = new Work(std::move(work));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, run_work<void*>, owned) == 0;
  pthread_attr_destroy(&attributes);
  if (!started) delete owned;
  return started;
}

long process_id() { return getpid(); }

bool around_fork(void (*before)(), void (*after)()) noexcept {
  return pthread_atfork(before, after, after) == 0;
}
#endif

#ifdef __linux__
void ask_for_huge_pages(void* memory, std::size_t bytes) { madvise(memory, bytes, MADV_HUGEPAGE); }

int current_core() { return sched_getcpu(); }

void leave_core(int core) {
  cpu_set_t allowed;
  if (core < 0 || current_core() != core || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(core, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0)
    sched_setaffinity(0, sizeof allowed, &allowed);
}
#else
void ask_for_huge_pages(void* /*memory*/, std::size_t /*bytes*/) {}

int current_core() { return -1; }

void leave_core(int /*core*/) {}
#endif

}  // namespace tallynet
