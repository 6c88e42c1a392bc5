// Writing and reading each format, in memory.
#include "tallynet/formats.hpp"

#include <array>

#include "features.hpp"
#include "numerals.hpp"
#include "workloads.hpp"

namespace tallynet::bench {
namespace {

struct Kind {
  const char* name;
  Format format;
  std::string_view node_tag;  ///< Opens each node of a format that C++ only writes.
};

constexpr std::array kKinds{Kind{"BIF", Format::Bif},
                            Kind{"NET", Format::Net},
                            Kind{"UAI", Format::Uai},
                            Kind{".tnet", Format::Tnet},
                            Kind{"XMLBIF", Format::XmlBif, "<VARIABLE"},
                            Kind{"XDSL", Format::Xdsl, "<cpt "}};

std::size_t occurrences(std::string_view word, std::string_view text) {
  std::size_t count = 0;
  for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1))
    ++count;
  return count;
}

void time_evidence(const Report& report) {
  const int findings = report.size(10, 10'000);
  std::string text;
  append_number(text, findings);
  for (int variable = 0; variable < findings; ++variable) {
    for (const int number : {variable, variable % 2}) append_number(text, number);
  }
  const auto scanned = report.time([&] { return scan_numbers<int>(text); });
  report.measure(
      "read UAI evidence", {"from_chars of its numbers", scanned.seconds}, {text.size(), "bytes"},
      [&] { return parse_evidence(text); },
      [&](const Evidence& read) {
        return std::ssize(read) == findings && read.back().state == scanned.answer.back();
      });
}

}  // namespace

void time_formats(const Report& report) {
  const Network net(random_nodes(report.size(40, 2000), 6, Random(report.seed)));
  const Size size{net.variables().size(), "nodes"};
  const auto bare = report.time([&] {
    std::string text;
    for (const Factor& factor : net.factors()) {
      for (const double value : factor.values) append_number(text, value);
    }
    return text;
  });
  const Baseline printing{"to_chars of its numbers", bare.seconds};
  const Baseline scanning{"from_chars of its numbers",
                          report.time([&] { return scan_numbers<double>(bare.answer); }).seconds};
  for (const Kind& kind : kKinds) {
    const auto written = report.time([&] {
      std::string text;
      print_model(net, kind.format, [&](std::string_view piece) { text += piece; }, one_thread);
      return text;
    });
    bool right = false;
    if (kind.node_tag.empty()) {
      const auto read =
          report.time([&] { return parse_model(written.answer, kind.format, "", one_thread); });
      right = same_tables(read.answer, net);
      report.row(std::string("read ") + kind.name, read.seconds, scanning, size, right);
    } else {
      right = occurrences(kind.node_tag, written.answer) == size.amount;
    }
    report.row(std::string("write ") + kind.name, written.seconds, printing, size, right);
  }
  time_evidence(report);
}

}  // namespace tallynet::bench
