// tallynet_bench: times the library and checks its answers. It needs no files.
#include <array>
#include <charconv>
#include <cstdio>
#include <exception>
#include <limits>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "features.hpp"
#include "kernels.hpp"
#include "stages.hpp"
#include "tallynet/formats.hpp"
#include "timing.hpp"

namespace tallynet::bench {
namespace {

constexpr const char* kUsage = R"(usage: tallynet_bench [MODEL [EVIDENCE]] [OPTION...]

Times each main call on one thread, on a small and a large seeded input, beside a baseline. Then
it times all marginals stage by stage, and each kind of large step. Given a model file (.bif,
.net, .uai or .tnet; not gzipped) and perhaps a UAI evidence file, it times only its stages.

  --only PART  one of queries, modelling, learning, reliability, dynamic, tensors, stages and
               kernels, or any piece of those names
  --scale N    multiplies the inputs' size, up to 100; the last two parts have only scale 1
  --seed N     picks the inputs
  --threads N  for the stages' last column, the gain from threads; default: every core
  --quick      small inputs only, each timed briefly
)";

using Part = std::pair<std::string_view, void (*)(const Report&)>;
constexpr std::array kFeatures{
    Part{"queries", time_queries},   Part{"modelling", time_modelling},
    Part{"learning", time_learning}, Part{"reliability", time_reliability},
    Part{"dynamic", time_dynamic},   Part{"tensors", time_tensors}};

struct Arguments {
  std::vector<std::string> files;
  std::string_view only;
  int scale = 1;
  int seed = 0;
  int threads = 0;
  bool quick = false;
  bool help = false;

  [[nodiscard]] bool wants(std::string_view part) const {
    return part.find(only) != std::string_view::npos;
  }
};

int whole_number(std::string_view option, std::string_view text, int least,
                 int most = std::numeric_limits<int>::max()) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size() && value >= least && value <= most)
    return value;
  throw std::invalid_argument(std::string(option) + " needs a whole number from " +
                              std::to_string(least) + " to " + std::to_string(most) + ", not '" +
                              std::string(text) + "'");
}

Arguments parse(const std::vector<std::string_view>& words) {
  Arguments arguments;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string_view word = words[i];
    const auto value = [&] {
      if (++i == words.size()) throw std::invalid_argument(std::string(word) + " needs a value");
      return words[i];
    };
    if (word == "--only") {
      arguments.only = value();
    } else if (word == "--scale") {
      arguments.scale = whole_number(word, value(), 1, 100);
    } else if (word == "--seed") {
      arguments.seed = whole_number(word, value(), 0);
    } else if (word == "--threads") {
      arguments.threads = whole_number(word, value(), 1);
    } else if (word == "--quick") {
      arguments.quick = true;
    } else if (word == "--help" || word == "-h") {
      arguments.help = true;
    } else if (word.starts_with('-') || arguments.files.size() == 2) {
      throw std::invalid_argument("unexpected '" + std::string(word) + "' (see --help)");
    } else {
      arguments.files.emplace_back(word);
    }
  }
  return arguments;
}

Workload read_workload(const std::vector<std::string>& files) {
  Stopwatch watch;
  Workload workload{std::filesystem::path(files[0]).filename().string(), read_model(files[0])};
  if (files.size() > 1) workload.evidence = read_evidence(files[1]);
  std::printf("read in %.3f ms\n", 1e3 * watch.lap());
  return workload;
}

/// Returns whether any was wanted, as does `time_engine`.
bool time_features(const Arguments& arguments) {
  bool begun = false;
  for (const auto& [name, time_part] : kFeatures) {
    if (!arguments.wants(name)) continue;
    if (!std::exchange(begun, true)) print_report_header();
    for (const bool large : {false, true}) {
      if (large && arguments.quick) break;
      time_part({static_cast<std::uint64_t>(arguments.seed), arguments.scale, large,
                 arguments.quick ? 0 : 0.03});
    }
  }
  return begun;
}

bool time_engine(const Arguments& arguments) {
  const bool seeded = arguments.files.empty();
  std::vector<Workload> workloads;
  if (!seeded) {
    workloads.push_back(read_workload(arguments.files));
  } else if (arguments.scale == 1 && arguments.wants("stages")) {
    workloads = make_workloads(arguments.seed, arguments.quick);
  }
  const bool kernels = seeded && arguments.scale == 1 && arguments.wants("kernels");
  if (workloads.empty() && !kernels) return false;

  const Limits limits = measure_limits(arguments.threads, arguments.quick);
  std::printf(
      "\n%s kernels; on one thread Eigen does %.1f G multiply-adds a second, and a copy moves %.1f "
      "GB\n",
      std::string(instruction_set()).c_str(), limits.multiply_adds / 1e9, limits.bytes / 1e9);
  std::printf("independent products on all threads gain %.2fx\n\n", limits.threads_gain);
  if (!workloads.empty()) print_stage_header();
  for (const Workload& workload : workloads) {
    time_stages(workload, arguments.threads, arguments.quick ? 0 : 0.1, limits.multiply_adds);
  }
  if (kernels) {
    std::printf("\n");
    time_kernels(limits, arguments.quick);
  }
  return true;
}

void run(const Arguments& arguments) {
  const bool features = arguments.files.empty() && time_features(arguments);
  const bool any = time_engine(arguments) || features;
  if (!any) throw std::invalid_argument("no such part at this scale (see --help)");
  std::puts("\nevery answer passed its check");
}

}  // namespace
}  // namespace tallynet::bench

int main(int argc, char** argv) {
  using namespace tallynet::bench;
  try {
    const Arguments arguments = parse({argv + 1, argv + argc});
    if (arguments.help) {
      std::fputs(kUsage, stdout);
    } else {
      run(arguments);
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tallynet_bench: %s\n", error.what());
    return 1;
  }
}
