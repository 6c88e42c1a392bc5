// A libFuzzer target for the parsers; see README.md beside it. The first byte picks the parser
// and its options.
//
// A parser may only throw tallynet's errors. Whatever it accepts must survive being written and
// read again, in every format that agrees to hold it.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "formats/node_list.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/formats.hpp"

namespace {

using namespace tallynet;

constexpr std::array kParsed{Format::Bif,  Format::Net, Format::Uai,
                             Format::Tnet, Format::Dne, Format::Dsc};

std::string text_of(const Model& model, Format format) {
  std::string text;
  print_model(model, format, [&](std::string_view piece) { text += piece; });
  return text;
}

bool is_small(const Model& model) {
  double total = 0;
  for (const Variable& variable : model.variables()) total += variable.states.size();
  for (const Factor& factor : model.factors()) {
    double entries = 1;
    for (const int variable : factor.scope) entries *= model.variables()[variable].states.size();
    total += entries;
  }
  return total < 1e4;
}

void check_round_trips(const Model& model) {
  if (!is_small(model)) return;
  for (const Format format :
       {Format::Bif, Format::Net, Format::Uai, Format::Tnet, Format::XmlBif, Format::Xdsl}) {
    std::string text;
    try {
      text = text_of(model, format);
    } catch (const ModelError&) {
      if (format == Format::Tnet) std::abort();
      continue;
    }
    if (format == Format::XmlBif || format == Format::Xdsl) continue;
    const Model again = parse_model(text, format, "", {}, {EntryOrder::Standard});
    if (format == Format::Tnet && text_of(again, format) != text) std::abort();
    if (again.variables().size() != model.variables().size()) std::abort();
    for (std::size_t at = 0; format != Format::Uai && at < model.variables().size(); ++at) {
      const Variable& before = model.variables()[at];
      const Variable& after = again.variables()[at];
      if (before.name != after.name || before.states.names() != after.states.names()) std::abort();
    }
  }
}

/// "strengths;parameters" of a noisy-MAX node, as the XDSL reader passes them on.
Model noisy_max(std::string_view text) {
  formats::NodeList nodes;
  nodes.declare("a", formats::NodeType::Chance, {"x", "y", "z"}, true);
  nodes.declare("b", formats::NodeType::Chance, {"x", "y"}, false);
  nodes.parse_table(0, {}, "0.25 0.25 0.5", EntryOrder::Standard);
  const std::size_t middle = text.find(';');
  nodes.set_noisy_max(1, {0}, text.substr(0, middle), text.substr(middle + 1));
  return nodes.finish();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const std::string_view text(reinterpret_cast<const char*>(data) + 1, size - 1);
  const std::size_t parser = data[0] % (kParsed.size() + 2);
  const ReadOptions options{static_cast<EntryOrder>(data[0] / 8 % 4), data[0] >= 128};
  Model model = Network();
  try {
    if (parser < kParsed.size()) {
      model = parse_model(text, kParsed[parser], "", {}, options);
    } else if (parser == kParsed.size()) {
      model = noisy_max(text);
    } else {
      parse_evidence(text);
      parse_query(text);
    }
  } catch (const Error&) {
    return 0;
  }
  check_round_trips(model);
  return 0;
}
