// Tallynet's own format. An input or a gate is written once, just before its first use.
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/listing.hpp"
#include "formats/note_text.hpp"
#include "formats/printer.hpp"
#include "formats/tnet.hpp"

namespace tallynet::formats {
namespace {

class TnetPrinter {
 public:
  explicit TnetPrinter(Printer& out) : out_(out) {}

  void variable(const Variable& variable) {
    const auto& [name, states] = variable;
    out_ << "variable " << string_literal(name);
    if (states.numbered()) {
      out_ << ' ' << states.size();
    } else {
      for (int state = 0; state < states.size(); ++state) {
        out_ << (state == 0 ? " (" : " ") << string_literal(states[state]);
      }
      out_ << ')';
    }
    if (states.declared_on() >= 0) out_ << " on " << states.declared_on();
    out_ << '\n';
  }

  void table(const Factor& factor, std::span<const double> entries) {
    list("factor", factor.scope);
    list("", entries);
    out_ << (factor.bernoulli ? " bernoulli\n" : "\n");
  }

  void gate(const Factor& factor) {
    const int number = gate_number(*factor.gate);
    list("factor", factor.scope);
    out_ << " uses " << number << '\n';
  }

  void utility(const UtilityTable& utility) {
    list("utility " + string_literal(utility.name), utility.parents);
    list("", utility.values);
    out_ << '\n';
  }

  void notes(const Model& model, const std::string& name) {
    for (const auto& [key, value] : note_entries(model.notes(name))) {
      out_ << "note " << string_literal(name) << ' ' << string_literal(key) << ' '
           << string_literal(value) << '\n';
    }
  }

 private:
  template <class Items>
  void list(std::string_view before, const Items& items) {
    out_ << before << " (";
    out_.join(items) << ')';
  }

  void contribution(std::string_view keyword, const Contribution& input) {
    list(keyword, input.amounts);
    input.is_mapping() ? list(" maps", input.amount_of_state) : list("", input.probabilities);
    if (input.counted_state >= 0) out_ << " counts " << input.counted_state;
    if (input.shift != 0) out_ << " shift " << std::to_string(input.shift);
  }

  int input_number(const Contribution& input) {
    const auto [entry, is_new] = inputs_.try_emplace(&input, static_cast<int>(inputs_.size()));
    if (is_new) {
      contribution("input", input);
      out_ << '\n';
    }
    return entry->second;
  }

  int gate_number(const Gate& gate) {
    const auto [entry, is_new] = gates_.try_emplace(&gate, static_cast<int>(gates_.size()));
    if (!is_new) return entry->second;
    std::vector<int> inputs;
    inputs.reserve(gate.inputs.size());
    for (const auto& input : gate.inputs) inputs.push_back(input_number(*input));
    for (const auto& [kind, word] : kGateKinds) {
      if (kind == gate.kind) out_ << "gate " << word;
    }
    list(gate.combine == Combine::Max ? " max" : " sum", inputs);
    contribution(" leak", gate.leak);
    if (gate.output_table.empty()) {
      list(" states", gate.state_of_total);
    } else {
      list(" output", gate.output_table);
    }
    if (!gate.thresholds.empty()) list(" thresholds", gate.thresholds);
    out_ << '\n';
    return entry->second;
  }

  Printer& out_;
  std::unordered_map<const Contribution*, int> inputs_;
  std::unordered_map<const Gate*, int> gates_;
};

}  // namespace

void print_tnet(const Model& model, Printer& out, const WriteOptions& options) {
  if (!options.gates) require_small_gates(model, "A file without gates");
  out << "tnet " << kTnetVersion << (model.is_bayesian() ? " bayesian\n" : " markov\n");
  TnetPrinter printer(out);
  for (const Variable& variable : model.variables()) printer.variable(variable);
  std::vector<double> storage;
  for (int index = 0; index < std::ssize(model.factors()); ++index) {
    const Factor& factor = model.factors()[index];
    if (factor.gate && (options.gates || is_decision(factor))) {
      printer.gate(factor);
    } else {
      printer.table(factor, entries_of(model, index, storage));
    }
  }
  for (const UtilityTable& utility : model.utilities()) printer.utility(utility);
  printer.notes(model, "");
  for (const Variable& variable : model.variables()) printer.notes(model, variable.name);
  for (const UtilityTable& utility : model.utilities()) printer.notes(model, utility.name);
  out << "end\n";
}

}  // namespace tallynet::formats
