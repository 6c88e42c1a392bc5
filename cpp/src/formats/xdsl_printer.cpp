// GeNIe's XDSL, with its noisy-MAX, deterministic, decision, utility and temporal nodes.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "formats/entry_order.hpp"
#include "formats/genie.hpp"
#include "formats/identifiers.hpp"
#include "formats/listing.hpp"
#include "formats/note_text.hpp"
#include "formats/printer.hpp"
#include "formats/two_slices.hpp"
#include "formats/xml.hpp"
#include "support/indices.hpp"

namespace tallynet::formats {
namespace {

/// The last state in which a parent brings nothing, or -1. GeNIe needs one for each parent.
int idle_state(const Contribution& input) {
  for (int state = input.states(); state-- > 0;) {
    bool idle = true;
    input.for_each_amount(state, [&](int amount, double) { idle = idle && amount == 0; });
    if (idle) return state;
  }
  return -1;
}

enum class Form : std::uint8_t { Table, FallingMax, RisingMax };

/// Whether a factor is a noisy-MAX, and which way its states run.
Form form_of(const Factor& factor, int states) {
  const Gate* const gate = factor.gate.get();
  if (gate == nullptr || is_decision(factor) || gate->combine != Combine::Max) return Form::Table;
  if (std::ssize(gate->state_of_total) != states) return Form::Table;
  for (const auto& input : gate->inputs) {
    if (idle_state(*input) < 0) return Form::Table;
  }
  std::vector<int> rising = indices_below(states);
  if (std::ranges::equal(gate->state_of_total, rising)) return Form::RisingMax;
  std::ranges::reverse(rising);
  return std::ranges::equal(gate->state_of_total, rising) ? Form::FallingMax : Form::Table;
}

class XdslPrinter {
 public:
  /// For a temporal network, `model` is the first step and `steps` has the later ones; else it is
  /// null.
  XdslPrinter(const Model& model, const Steps* steps, bool gates, Printer& out)
      : model_(model),
        steps_(steps),
        gates_(gates),
        out_(out),
        nodes_(list_nodes(model)),
        ids_(to_identifiers(nodes_)),
        forms_(nodes_.size(), Form::Table) {
    for (std::size_t node = 0; gates && node < model.variables().size(); ++node) {
      forms_[node] = form_of(model.factors()[node], nodes_[node].states.size());
    }
    require_small_gates(model, "XDSL", [&](int node) { return forms_[node] != Form::Table; });
  }

  void print() {
    Notes own = model_.notes("");
    const std::string id = take_network_id(own, "Network");
    out_ << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<smile id=\"" << id << '"'
         << genie_attributes(own, "smile", {{"version", "1.0"}, {"numsamples", "10000"}}) << ">\n";
    if (const std::string text = properties(own); !text.empty()) {
      out_ << "<properties>\n" << text << "</properties>\n";
    }
    out_ << "<nodes>\n";
    std::vector<int> order = topological_order(model_);  // GeNIe needs parents first.
    while (order.size() < nodes_.size()) order.push_back(static_cast<int>(order.size()));
    reordered_ = !std::ranges::is_sorted(order);
    for (const int node : order) {
      if (nodes_[node].type == NodeType::Decision) {
        open("decision", node);
        close("decision", node);
      } else {
        forms_[node] == Form::Table ? table(node) : noisy_max(node);
      }
    }
    out_ << "</nodes>\n";
    if (steps_ != nullptr) later_steps(own);
    print_genie(model_.notes(""), nodes_, ids_, order, steps_ != nullptr, out_);
    out_ << "</smile>\n";
  }

 private:
  static std::string property(std::string_view id, const std::string& value) {
    return "  <property id=\"" + std::string(id) + "\">" + xml_text(value) + "</property>\n";
  }

  static std::string properties(const Notes& notes) {
    std::string text;
    for (const auto& [key, value] : notes.properties) {
      if (!is_genie_note(key)) text += property(to_identifier(key), value);
    }
    return text;
  }

  [[nodiscard]] Axis axis(int node) const {
    return {nodes_[node].states.size(), forms_[node] == Form::RisingMax};
  }

  void parents(std::span<const int> listed) {
    const char* before = "  <parents>";
    for (const int parent : listed) out_ << std::exchange(before, " ") << ids_[parent];
    if (!listed.empty()) out_ << "</parents>\n";
  }

  void open(const char* tag, int node) {
    const ListedNode& own = nodes_[node];
    states_ = own.type == NodeType::Utility ? std::vector<std::string>() : own.states.names();
    if (axis(node).reversed) std::ranges::reverse(states_);
    state_ids_ = to_identifiers(states_);
    out_ << '<' << tag << " id=\"" << ids_[node] << '"' << genie_attributes(own.notes, "node")
         << (steps_ != nullptr && steps_->changes[node] ? " dynamic=\"plate\">\n" : ">\n");
    for (const std::string& id : state_ids_) out_ << "  <state id=\"" << id << "\" />\n";
    parents(own.parents);
  }

  /// Beside the notes, properties carry what GeNIe's rules made us change.
  void close(const char* tag, int node) {
    out_ << properties(nodes_[node].notes);
    if (nodes_[node].name != ids_[node]) out_ << property(kNameAttribute, nodes_[node].name);
    for (std::size_t state = 0; state < states_.size(); ++state) {
      if (states_[state] == state_ids_[state]) continue;
      out_ << property("tallynet_state_" + state_ids_[state], states_[state]);
    }
    if (axis(node).reversed) out_ << property("tallynet_reversed", "true");
    if (reordered_) out_ << property("tallynet_position", std::to_string(node));
    out_ << "</" << tag << ">\n";
  }

  void numbers(const char* tag, const std::vector<double>& entries) {
    out_ << "  <" << tag << '>';
    out_.join(entries) << "</" << tag << ">\n";
  }

  void table(int node) {
    const ListedNode& own = nodes_[node];
    const bool utility = own.type == NodeType::Utility;
    std::vector<double> entries =
        utility ? model_.utilities()[own.index].values : model_.table(node);
    std::vector<Axis> axes;
    axes.reserve(own.parents.size() + 1);
    for (const int parent : own.parents) axes.push_back(axis(parent));
    axes.push_back(axis(node));
    reverse_axes(entries, axes);
    const auto is_certain = [](double entry) { return entry == 0 || entry == 1; };
    const bool deterministic = gates_ && !utility && model_.factors()[node].gate &&
                               std::ranges::all_of(entries, is_certain);
    const char* const tag = utility ? "utility" : deterministic ? "deterministic" : "cpt";
    open(tag, node);
    if (deterministic) {
      const char* before = "  <resultingstates>";
      for (std::size_t at = 0; at < entries.size(); ++at) {
        if (entries[at] == 1) out_ << std::exchange(before, " ") << state_ids_[at % states_.size()];
      }
      out_ << "</resultingstates>\n";
    } else {
      numbers(utility ? "utilities" : "probabilities", entries);
    }
    close(tag, node);
  }

  void later_steps(const Notes& own) {
    out_ << "<dynamic" << genie_attributes(own, "dynamic", {{"numslices", "10"}}) << ">\n";
    for (const LaterTable& later : steps_->later) {
      out_ << "<cpt id=\"" << ids_[later.node] << "\" order=\"1\">\n";
      parents(later.remembered);
      numbers("probabilities", later.table);
      out_ << "</cpt>\n";
    }
    out_ << "</dynamic>\n";
  }

  /// Each parent's rows come in the order that <strengths> lists, which ends with its idle state.
  void noisy_max(int node) {
    const Gate& gate = *model_.factors()[node].gate;
    const int width = axis(node).size;
    std::vector<int> strengths;
    std::vector<double> rows;
    const auto add_row = [&](const Contribution& input, int state) {
      rows.resize(rows.size() + width);
      input.for_each_amount(state, [&](int amount, double probability) {
        rows[rows.size() - 1 - std::min(amount, width - 1)] += probability;
      });
    };
    for (std::size_t at = 0; at < gate.inputs.size(); ++at) {
      const Contribution& input = *gate.inputs[at];
      const Axis parent = axis(parents_of(model_, node)[at]);
      const auto add_state = [&](int state) {
        strengths.push_back(parent.reversed ? parent.size - 1 - state : state);
        add_row(input, state);
      };
      const int idle = idle_state(input);
      for (int state = 0; state < parent.size; ++state) {
        if (state != idle) add_state(state);
      }
      add_state(idle);
    }
    add_row(gate.leak, 0);
    open("noisymax", node);
    out_ << "  <strengths>";
    out_.join(strengths) << "</strengths>\n";
    numbers("parameters", rows);
    close("noisymax", node);
  }

  const Model& model_;
  const Steps* steps_;
  bool gates_;
  Printer& out_;
  std::vector<ListedNode> nodes_;
  std::vector<std::string> ids_;
  std::vector<Form> forms_;
  bool reordered_ = false;
  std::vector<std::string> states_, state_ids_;  ///< Of the open node, in the file's order.
};

}  // namespace

void print_xdsl(const Model& model, Printer& out, const WriteOptions& options) {
  require_bayesian(model, "XDSL");
  if (const std::optional<Steps> steps = split_steps(model)) {
    // A node's later table must be of the same kind as its first, so both are plain tables.
    XdslPrinter(steps->first, &*steps, false, out).print();
  } else {
    XdslPrinter(model, nullptr, options.gates, out).print();
  }
}

}  // namespace tallynet::formats
