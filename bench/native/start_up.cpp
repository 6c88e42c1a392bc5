// From starting a process to its first answer.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <string>

#include "features.hpp"
#include "tallynet/evidence.hpp"
#include "tallynet/network.hpp"

namespace tallynet::bench {
namespace {

bool succeeds(std::string program) {
  std::string option = kFirstAnswerOption;
  const std::array<char*, 3> words{program.data(), option.data(), nullptr};
  pid_t child = 0;
  int status = 0;
  return posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ) == 0 &&
         waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

bool gives_first_answer() {
  Network net;
  for (const char* name : {"a", "b"}) net.add(name, Bernoulli{0.5});
  net.add("either", Or{{"a", "b"}});
  return near(infer(net, observe(net, {{"either", "1"}}))[0][1], 2.0 / 3);
}

void time_start_up(const Report& report) {
  if (report.large || report.scale > 1) return;
  const auto empty = report.time([] { return succeeds("true"); });
  report.measure(
      "start up and answer", {"starting `true`", empty.seconds}, {1, "process"},
      [] { return succeeds("/proc/self/exe"); }, [&](bool right) { return right && empty.answer; });
}

}  // namespace tallynet::bench
