// The model and evidence files of the UAI inference competitions.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "formats/limits.hpp"
#include "formats/parsers.hpp"
#include "formats/scanner.hpp"
#include "formats/uai_orders.hpp"
#include "model/messages.hpp"
#include "tallynet/errors.hpp"
#include "tallynet/formats.hpp"
#include "tallynet/network.hpp"

namespace tallynet {
namespace formats {
namespace {

constexpr Syntax kSyntax("", "", '#');

/// A count of things that the rest of the file lists, so that it is safe to allocate for them.
std::size_t listed_count(Scanner& in, const char* what) {
  const std::uint64_t count = in.count(what);
  if (count > in.rest().size() / 2) {
    in.fail(std::string(what) + " is " + std::to_string(count) +
            ", more than the rest of the file holds; is it truncated?");
  }
  return count;
}

void read_table(Scanner& in, const std::vector<Variable>& variables, std::size_t number,
                Factor& factor, UaiWriterSigns& signs) {
  double needed = 1;
  for (const int variable : factor.scope) needed *= variables[variable].states.size();
  if (needed > kMostEntries) refuse_table(in.where() + ": table " + std::to_string(number), needed);
  const std::size_t entries = listed_count(in, "the number of entries");
  if (static_cast<double>(entries) != needed) {
    in.fail("table " + std::to_string(number) + " declares " + std::to_string(entries) +
            " entries but needs " + number_text(needed));
  }
  signs.after_entry_count(factor);
  factor.values.resize(entries);
  for (double& value : factor.values) value = in.number();
  signs.after_table();
}

/// Each table belongs to the last variable of its scope; tables come in any order.
Network to_network(std::vector<Variable> variables, std::vector<Factor> factors) {
  std::vector<Node> nodes(variables.size());
  for (Factor& factor : factors) {
    const int child = factor.scope.back();
    if (!nodes[child].table.empty()) {
      throw ModelError("variable " + std::to_string(child) + " is the last of two scopes");
    }
    factor.scope.pop_back();
    nodes[child] = {std::move(variables[child].name), variables[child].states,
                    std::move(factor.scope), std::move(factor.values)};
  }
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (nodes[node].table.empty()) {
      throw ModelError("variable " + std::to_string(node) + " has no table");
    }
  }
  return Network(std::move(nodes), Rows::Keep);
}

}  // namespace

Model parse_uai(std::string_view text, std::string_view file, const Control& control) {
  Scanner in(text, file, kSyntax, control);
  const bool bayesian = in.accept("bayes");
  if (!bayesian && !in.accept("markov")) in.fail_expecting("BAYES or MARKOV");
  UaiWriterSigns signs(in, bayesian);
  const std::size_t count = listed_count(in, "the number of variables");
  signs.after_variable_count();
  std::vector<Variable> variables;
  while (variables.size() < count) {
    const int states = in.index("the number of states");
    if (states == 0) in.fail("variable " + std::to_string(variables.size()) + " has no states");
    variables.push_back({std::to_string(variables.size()), States(states)});
  }
  std::vector<Factor> factors;
  for (std::size_t left = listed_count(in, "the number of tables"); left > 0; --left) {
    std::vector<int>& scope = factors.emplace_back().scope;
    scope.resize(listed_count(in, "the size of a scope"));
    for (int& variable : scope) variable = in.index("a variable's number", variables.size());
    if (bayesian && scope.empty()) in.fail("a table of a BAYES file has no variables");
    signs.after_scope();
  }
  for (std::size_t number = 0; number < factors.size(); ++number) {
    read_table(in, variables, number, factors[number], signs);
  }
  in.expect_end();
  signs.restore_order(variables, factors);
  if (bayesian) return to_network(std::move(variables), std::move(factors));
  return MarkovNetwork(std::move(variables), std::move(factors));
}

}  // namespace formats

Evidence parse_evidence(std::string_view text, std::string_view file) {
  const Control control;
  formats::Scanner in(text, file, formats::kSyntax, control);
  std::vector<int> numbers{in.index("the number of findings")};
  while (in.peek() != formats::Scanner::kEnd) numbers.push_back(in.index("a whole number"));

  // A count and its pairs make an odd length, so an even one starts with the number of samples.
  const std::size_t first = numbers.size() % 2 == 0 ? 2 : 1;
  if ((first == 2 && numbers[0] != 1) ||
      numbers.size() - first != 2 * static_cast<std::size_t>(numbers[first - 1])) {
    throw FormatError(
        "expected a count and that many pairs of variable and state; the file is truncated or "
        "holds several samples",
        in.file(), 0);
  }
  Evidence evidence;
  std::vector<int> observed;
  for (std::size_t at = first; at < numbers.size(); at += 2) {
    evidence.push_back({numbers[at], numbers[at + 1]});
    observed.push_back(numbers[at]);
  }
  std::sort(observed.begin(), observed.end());
  if (const auto twice = std::adjacent_find(observed.begin(), observed.end());
      twice != observed.end()) {
    throw FormatError("variable " + std::to_string(*twice) + " is observed twice", in.file(), 0);
  }
  return evidence;
}

}  // namespace tallynet
