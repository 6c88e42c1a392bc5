// What differs between systems: limits on a process, files, numbers in text, and forks.
#include <doctest/doctest.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <utility>

#include "formats/file_io.hpp"
#include "support/fork_safe_mutex.hpp"
#include "support/machine.hpp"
#include "support/read_double.hpp"
#include "support/system_files.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace {

using tallynet::kUnlimited;

std::filesystem::path scratch_folder() {
  return std::filesystem::temp_directory_path() /
         ("tallynet-machine-" + std::to_string(tallynet::process_id()));
}

/// The free memory and the CPU quota on a machine with 1,024,000 bytes available.
std::pair<double, double> limits(const std::string& membership,
                                 const std::map<std::string, std::string>& cgroup_files) {
  const auto root = scratch_folder();
  const auto write = [&](const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  };
  write("proc/meminfo", "MemTotal: 4000 kB\nMemAvailable: 1000 kB");
  write("proc/self/cgroup", membership);
  for (const auto& [name, text] : cgroup_files) write("sys/fs/cgroup/" + name, text);
  const tallynet::SystemFiles files(root.string());
  const std::pair found(files.free_memory(), files.cpu_quota());
  std::filesystem::remove_all(root);
  return found;
}

}  // namespace

TEST_CASE("the tightest cgroup of version 2 above the process sets its limits") {
  CHECK(limits("0::/slurm/job 7/step", {{"slurm/memory.max", "9000"},
                                        {"slurm/memory.stat", "anon 8500\nfile 400\nshmem 100"},
                                        {"slurm/cpu.max", "800000 100000"},
                                        {"slurm/job 7/memory.max", "5000"},
                                        {"slurm/job 7/cpu.max", "150000 100000"},
                                        {"slurm/job 7/step/memory.max", "max"},
                                        {"slurm/job 7/step/cpu.max", "max 100000"},
                                        {"slurm/job 8/memory.max", "1"}}) == std::pair(400.0, 1.5));
  CHECK(limits("0::/", {{"memory.max", "700"}, {"memory.high", "600"}}).first == 600);
  CHECK(limits("0::/", {{"memory.max", "700"}, {"memory.stat", "anon 900"}}).first == 0);
}

TEST_CASE("cgroups of version 1 have a tree for each controller") {
  CHECK(limits("5:cpuset:/other\n4:memory:/a/b\n2:cpuacct,cpu:/c\n0::/",
               {{"memory/memory.limit_in_bytes", "9223372036854771712"},
                {"memory/a/b/memory.limit_in_bytes", "512"},
                {"memory/a/b/memory.stat", "rss 1\ntotal_cache 300\ntotal_rss 12"},
                {"cpu/cpu.cfs_quota_us", "-1"},
                {"cpu/cpu.cfs_period_us", "100000"},
                {"cpu/other/cpu.cfs_quota_us", "1000"},
                {"cpu/other/cpu.cfs_period_us", "100000"},
                {"cpu/c/cpu.cfs_quota_us", "25000"},
                {"cpu/c/cpu.cfs_period_us", "50000"}}) == std::pair(500.0, 0.5));
}

TEST_CASE("a container sees its own cgroup at the top of the tree") {
  const std::map<std::string, std::string> files = {{"memory/memory.limit_in_bytes", "800"},
                                                    {"memory/inner/memory.limit_in_bytes", "300"}};
  CHECK(limits("4:memory:/docker/abc", files).first == 800);
  CHECK(limits("4:memory:/docker/abc/inner", files).first == 300);
}

TEST_CASE("without cgroups only the machine limits a process") {
  CHECK(limits("", {}) == std::pair(1024000.0, kUnlimited));
}

TEST_CASE("the system tells its cores and its free memory") {
  CHECK(tallynet::usable_cores() >= 1);
  CHECK(tallynet::free_memory() > 1U << 24U);
  CHECK(tallynet::free_memory() < 1ULL << 48U);
}

TEST_CASE("a file named in any script is replaced whole, or not at all") {
  using namespace tallynet::formats;
  const auto folder = scratch_folder();
  std::filesystem::create_directories(folder);
  const std::string name = "síť-網.bif";
  const auto path = folder / path_named(name);
  for (const char* text : {"old", "new\r\n\n\x1a."}) {
    Draft draft(path);
    draft.write(text);
    draft.commit();
  }
  std::filesystem::permissions(path, std::filesystem::perms::owner_read);
  Draft(path).write("abandoned");
  CHECK(read_file(path) == "new\r\n\n\x1a.");
  CHECK(utf8_of(std::filesystem::directory_iterator(folder)->path().filename()) == name);
  CHECK(std::distance(std::filesystem::directory_iterator(folder), {}) == 1);
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  std::filesystem::remove_all(folder);
}

TEST_CASE("every system reads a double alike") {
  const auto check = [](std::string_view text, double expected, int length, std::errc fault = {}) {
    CAPTURE(std::string(text));
    for (const auto read : {tallynet::read_double, tallynet::read_double_with_strtod}) {
      double value = 7;
      const auto [stop, error] = read(text.data(), text.data() + text.size(), value);
      const auto used = stop - text.data();
      const std::errc found = error;
      CHECK(used == length);
      CHECK(found == fault);
      if (fault == std::errc()) CHECK(value == expected);
    }
  };
  check("0.1,2", 0.1, 3);
  check("-.5E+1x", -5, 6);
  check("12.e", 12, 3);
  check("3e-", 3, 1);
  check("0x10", 0, 1);
  check("0e999", 0, 5);
  check("1.5.2", 1.5, 3);
  check("4.9e-324", 4.9e-324, 8);
  check("-Infinity)", -kUnlimited, 9);
  check(std::string_view("1234").substr(0, 2), 12, 2);
  check("1e999", 0, 5, std::errc::result_out_of_range);
  check("1e-999", 0, 6, std::errc::result_out_of_range);
  for (const char* text : {"", " 1", "+1", "-", ".", "e5", "in"}) {
    check(text, 0, 0, std::errc::invalid_argument);
  }
}

#ifndef _WIN32
TEST_CASE("a fork waits for the holder of a lock, so that the child finds it free") {
  tallynet::ForkSafeMutex mutex;
  std::atomic<bool> held = false;
  bool finished = false;
  std::thread holder([&] {
    const std::scoped_lock lock(mutex);
    held = true;
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    finished = true;
  });
  while (!held) std::this_thread::yield();
  const pid_t child = fork();
  if (child == 0) {
    alarm(10);
    const std::scoped_lock lock(mutex);
    _exit(finished ? 0 : 1);
  }
  holder.join();
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
#endif
