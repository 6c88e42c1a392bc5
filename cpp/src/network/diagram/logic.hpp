// A request on a model as a circuit whose first output is the evidence.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "network/diagram/evaluate.hpp"
#include "network/reduce/request.hpp"
#include "tallynet/model.hpp"

namespace tallynet::diagram {

/// How the probabilities of a circuit answer a request.
struct Answers {
  /// A probability that adds to the marginal of a gate, or to a derivative by a gate's numbers.
  struct Term {
    std::size_t pair = 0;
    Literal side = 0;  ///< Which of the pair's two chances.
    int variable = 0;
    int part = 0;  ///< Of the factor, as in model/parameter_layout.hpp.
    std::size_t entry = 0;
  };

  /// The model's variable for each event. Most are roots. A gate whose observed state changes from
  /// run to run also gets an event, which holds that state; the evidence says that the two agree.
  std::vector<int> variables;
  std::vector<OutputPair> pairs;
  std::vector<Term> terms;
};

struct Logic {
  Circuit circuit;
  Answers answers;
};

/// A two-state variable with a table and no parents.
bool is_event(const Model& model, int variable);

/// Empty unless the model is Bayesian and each node that matters is an event or deterministic.
std::optional<Logic> find_logic(const Model& model, const engine::Request& request, Effort& effort);

}  // namespace tallynet::diagram
