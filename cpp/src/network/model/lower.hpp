// From the node kinds that users declare to the table or gate that a network keeps.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tallynet/network.hpp"

namespace tallynet {

Node lower(const Model& model, std::string name, Declaration declaration);
UtilityTable lower_utility(const Model& model, std::string name, Declaration declaration);

/// Whether this is a Count or a Sum that has a state for each total.
bool states_are_totals(const NodeKind& kind);

/// A node that is being lowered, with the steps that all kinds share. Its errors name the node.
class NodeDraft {
 public:
  NodeDraft(const Model& model, std::string name, const std::optional<States>& states,
            std::string on);

  [[noreturn]] void refuse(const std::string& fault) const;

  /// Adds the next parent.
  const Variable& add_parent(const std::string& name);
  /// The state in which a parent counts.
  [[nodiscard]] int counted_state(const Parent& parent, const Variable& variable) const;

  /// How many states the caller declared; 0 for none.
  [[nodiscard]] int named_states() const;
  /// Gives the node numbered states, or checks that the caller named this many.
  void set_states(int count);
  /// Gives the node two states, and returns the one in which it is on.
  int set_two_states();
  /// Marks the state that the caller said is on, once the states are known.
  void set_on();

  void check_probability(double value, const char* what) const;
  /// Checks and normalises a table of distributions. Returns its width, which is worked out if
  /// `width` is 0.
  int check_rows(std::vector<double>& values, std::size_t rows, int width,
                 const std::string& what) const;

  Node node;

 private:
  const Model& model_;
  bool has_states_;
  std::string on_;
};

// The kinds whose gates add, in lower_sums.cpp.
void lower_kind(NodeDraft& draft, Count kind);
void lower_kind(NodeDraft& draft, Exactly kind);
void lower_kind(NodeDraft& draft, AtLeast kind);
void lower_kind(NodeDraft& draft, Sum kind);

/// The states' names as whole numbers, or nothing if one is not.
std::vector<int> whole_numbers(const States& states);

/// The value of each state of a Sum's parent, before its weight (see Term). `counted` is the state
/// named beside the parent, or -1. Empty if the states have no values.
std::vector<int> unit_values(const States& states, int counted);

/// Links that always fire, which make a noisy gate a plain one.
std::vector<Link> certain_links(const Parents& parents);

void reverse_rows(std::vector<double>& rows, int width);

/// P(amount 0) and P(amount 1). Both are given, so that neither is lost to 1 - x.
using Chances = std::array<double, 2>;

/// Adds an input with amounts 0 and 1 to a gate. If it equals the last input, the two share their
/// memory.
void add_binary_input(Gate& gate, int states, int counted, Chances if_counted, Chances otherwise);

}  // namespace tallynet
