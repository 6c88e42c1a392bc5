#include "tallynet/evidence.hpp"

#include "network/model/messages.hpp"
#include "support/indices.hpp"
#include "tallynet/errors.hpp"

namespace tallynet {

Evidence observe(const Model& model, const std::vector<Observation>& observations) {
  Evidence evidence;
  evidence.reserve(observations.size());
  for (const auto& [name, state, likelihood] : observations) {
    const int variable = model.index(name);
    evidence.push_back(
        {variable, likelihood.empty() ? model.state(variable, state) : -1, likelihood});
  }
  return evidence;
}

Finding in_states(const Model& model, int variable, const std::vector<int>& states) {
  check_index<EvidenceError>("variable", variable, model.variables().size());
  const auto& [name, all] = model.variables()[variable];
  if (states.empty()) throw EvidenceError("the set of states for " + in_quotes(name) + " is empty");
  for (const int state : states) check_index<EvidenceError>("state", state, all.size());
  if (states.size() == 1) return {variable, states[0], {}};
  std::vector<double> weights(all.size());
  for (const int state : states) weights[state] = 1;
  return {variable, -1, weights};
}

std::vector<int> states_in(const Variable& variable, const Interval& interval) {
  const StateIntervals intervals(variable.states);
  if (const int state = intervals.holding(interval); state >= 0) return {state};
  const std::string text = (interval.has_low ? "[" : "(") + number_text(interval.low) + ", " +
                           number_text(interval.high) + (interval.has_high ? "]" : ")");
  if (const int cut = intervals.cut_by(interval); cut >= 0) {
    throw EvidenceError(text + " covers only a part of the state " +
                        in_quotes(variable.states[cut]) + " of " + in_quotes(variable.name) +
                        "; give whole states, or weigh them with a likelihood");
  }
  std::vector<int> states = intervals.within(interval);
  if (states.empty()) throw EvidenceError(unknown_state(text, variable));
  return states;
}

std::vector<int> indices(const Model& model, const std::vector<std::string>& names) {
  std::vector<int> variables;
  variables.reserve(names.size());
  for (const std::string& name : names) variables.push_back(model.index(name));
  return variables;
}

}  // namespace tallynet
