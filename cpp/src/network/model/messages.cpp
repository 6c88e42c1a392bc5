#include "network/model/messages.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "tallynet/errors.hpp"

namespace tallynet {
namespace {

constexpr int kMostStatesListed = 12;

/// Insertions, deletions, changes and swaps of neighbours, ignoring letter case.
int edit_distance(std::string_view from, std::string_view to) {
  std::array<std::array<int, kLongestName + 1>, 3> rows;
  std::iota(rows[0].begin(), rows[0].begin() + to.size() + 1, 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    auto& row = rows[i % 3];
    const auto& above = rows[(i - 1) % 3];
    const char letter = lower_case(from[i - 1]);
    row[0] = static_cast<int>(i);
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min(
          {above[j] + 1, row[j - 1] + 1, above[j - 1] + (letter == lower_case(to[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && letter == lower_case(to[j - 2]) &&
          lower_case(from[i - 2]) == lower_case(to[j - 1])) {
        row[j] = std::min(row[j], rows[(i - 2) % 3][j - 2] + 1);
      }
    }
  }
  return rows[from.size() % 3][to.size()];
}

}  // namespace

int nearest_name(std::string_view name, int most_edits, int count,
                 const std::function<std::string(int)>& candidate) {
  name = name.substr(0, kLongestName);
  const int length = static_cast<int>(name.size());
  int least = most_edits + 1;
  int nearest = -1;
  for (int i = 0; i < count; ++i) {
    const std::string other = candidate(i).substr(0, kLongestName);
    if (std::abs(static_cast<int>(other.size()) - length) >= least) continue;
    if (const int distance = edit_distance(name, other); distance < least) {
      least = distance;
      nearest = i;
    }
  }
  return nearest;
}

std::string suggestion(std::string_view name, int count,
                       const std::function<std::string(int)>& candidate) {
  const int half = static_cast<int>(std::min(name.size(), kLongestName) / 2);
  const int nearest = nearest_name(name, half, count, candidate);
  return nearest < 0 ? "" : "; did you mean " + in_quotes(candidate(nearest)) + "?";
}

void refuse_size(const std::string& subject, double size, const char* unit, double limit,
                 std::vector<std::string> variables) {
  throw TooLarge(
      subject + " " + number_text(size) + " " + unit + "; the limit is " + number_text(limit), size,
      limit, std::move(variables));
}

std::string unknown_variable(std::string_view name, const std::vector<Variable>& variables) {
  return "unknown variable " + in_quotes(name) +
         suggestion(name, static_cast<int>(variables.size()),
                    [&](int i) { return variables[i].name; });
}

std::string no_variable(std::string_view name, const Model& model) {
  if (model.find_utility(name) < 0) return unknown_variable(name, model.variables());
  return "utility " + in_quotes(name) + " is no variable, and has no states";
}

std::string unknown_state(std::string_view name, const Variable& variable) {
  const States& states = variable.states;
  std::string text = in_quotes(variable.name) + " has no state " + in_quotes(name) + " (it has ";
  for (int state = 0; state < std::min(states.size(), kMostStatesListed); ++state) {
    if (state > 0) text += ", ";
    text += in_quotes(states[state]);
  }
  if (states.size() > kMostStatesListed) text += ", ..., " + in_quotes(states[states.size() - 1]);
  text += ')';
  if (states.numbered()) return text;
  return text + suggestion(name, states.size(), [&](int i) { return states[i]; });
}

}  // namespace tallynet
